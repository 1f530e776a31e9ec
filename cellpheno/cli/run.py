"""`cellpheno run`."""

from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from cellpheno.cli import options as o
from cellpheno.errors import UsageError

MOST_DEFAULT_JOBS = 8  # each takes about half a gigabyte


def run(
    movies: Annotated[
        list[Path],
        typer.Argument(metavar="MOVIE...", readable=False, help="Movies, or folders of them."),
    ],
    output: Annotated[Path, typer.Option("--output", "-o", help="The folder for the results.")],
    samples: o.Samples = None,
    pixel_size: o.PixelSize = None,
    interval: o.Interval = None,
    axes: o.Axes = None,
    channel: o.Channel = None,
    plane: o.Plane = None,
    frames: o.Frames = None,
    position: o.Position = None,
    dataset: o.Dataset = None,
    anterior: o.Anterior = None,
    model: o.Network = None,
    ebm: Annotated[Path | None, typer.Option(help="An EBM; by default the bundled one.")] = None,
    report: Annotated[bool, typer.Option(help="Write report.html.")] = True,
    jobs: Annotated[
        int | None,
        typer.Option("--jobs", "-j", min=1, max=256, help="Movies at once; by default one a core."),
    ] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Hand the movies to this Dask scheduler.")
    ] = None,
    device: o.Device = "cpu",
    threads: o.Threads = None,
    force: o.Force = False,
) -> None:
    """Take movies from files to tables and a report.

    The folder gets embryos.csv, events.csv, objects.csv, report.html, and NAME.h5 for each movie;
    and genes.csv if the sheet names genes and controls. A movie that cannot be read gets a row
    that says so; the others go on, and the exit status is 1. A rerun does only the movies that
    are missing, or whose file, options or models have changed.

    Example: cellpheno run movies/*.mov --pixel-size 0.16 --interval 10 -o results
    """
    from cellpheno.formats.batch import find_movies
    from cellpheno.formats.faults import writing
    from cellpheno.formats.samples import read_samples
    from cellpheno.measure.tables import SCHEMAS
    from cellpheno.screen.genes import SCHEMAS as SCREEN_SCHEMAS
    from cellpheno.stages import report as reports
    from cellpheno.stages.batch import reading_for, write_tables
    from cellpheno.stages.job import Engine, Job
    from cellpheno.stages.results import read_results
    from cellpheno.stages.screen import screen
    from cellpheno.stages.workers import in_processes, on_cluster
    from cellpheno.store.models import read_model
    from cellpheno.store.sheets import claim_csv
    from cellpheno.threads import cores

    reading = o.reading_of(pixel_size, interval, axes, channel, plane, frames, dataset, position)
    point = o.point_of(anterior)
    if device != "cpu" and not scheduler:
        o.use_torch(device, threads)
    if output == o.STREAM or output.is_file():
        raise UsageError(f"{output}: is not a folder; give -o a folder for the results")
    found = find_movies(movies)
    if point and len(found) > 1:
        raise UsageError("--anterior is a point of one movie; run that movie by itself")
    sheet = read_samples(samples, found) if samples else {}
    digests = (read_model(model, "convnet").digest, read_model(ebm, "ebm").digest)

    with writing(output):
        output.mkdir(parents=True, exist_ok=True)
    inputs = [
        *(path for path in found.values() if path.parent.resolve() == output.resolve()),
        model,
        ebm,
        samples,
    ]
    screened = any(s.control for s in sheet.values()) and all(s.condition for s in sheet.values())
    schemas = SCHEMAS | ({"genes": SCREEN_SCHEMAS["genes"]} if screened else {})
    sheets = {
        n: claim_csv(output / f"{n}.csv", inputs, [s], force=force) for n, s in schemas.items()
    }
    page = reports.claim_page(output / "report.html", inputs, force=force) if report else None

    def shared(path: Path) -> Path:
        return path.absolute() if scheduler else path

    count = min(jobs or min(threads or cores(), MOST_DEFAULT_JOBS), len(found))
    each = threads if scheduler else max((threads or cores()) // count, 1)
    engine = Engine(model and shared(model), ebm and shared(ebm), digests, device, each)
    batch = []
    for name, path in found.items():
        claimed = o.claim_file(shared(output / f"{name}.h5"), [path, *inputs], force)
        batch.append(
            Job(name, shared(path), claimed, reading_for(reading, sheet.get(name)), point, engine)
        )
    with closing(
        on_cluster(batch, scheduler) if scheduler else in_processes(batch, count)
    ) as outcomes:
        failures = write_tables(outcomes, len(batch), sheets)

    if screened or page:
        results = read_results([output], with_events=True)
        compared = screen(results, samples, o.DEFAULT_FDR) if samples and screened else None
        if compared:
            with sheets["genes"].open() as file:
                file.write(schemas["genes"].header() + schemas["genes"].body(compared["genes"]))
        if page:
            reports.write_report(page, results, compared)
    if failures:
        raise typer.Exit(1)
