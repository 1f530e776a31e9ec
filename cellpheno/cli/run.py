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
    float32: o.Float32 = False,
    device: o.Device = "cpu",
    threads: o.Threads = None,
    force: o.Force = False,
) -> None:
    """Take movies from files to tables and a report.

    The folder gets embryos.csv, events.csv, objects.csv, report.html, and NAME.h5 for each movie;
    and genes.csv if the sheet names genes and controls. A movie that cannot be read gets a row
    that says so; the others go on, and the exit status is 1. A rerun does only the movies that
    are missing, or whose file, options or models have changed. To correct a movie, edit it into
    corrected/NAME.h5 of that folder with `label --edit`, and run the batch again.

    Example: cellpheno run movies/*.mov --pixel-size 0.16 --interval 10 -o results
    """
    from cellpheno.formats.batch import find_movies
    from cellpheno.stages.batch import Batch
    from cellpheno.stages.job import Engine
    from cellpheno.stages.workers import in_processes, on_cluster
    from cellpheno.store.models import read_model
    from cellpheno.threads import cores

    reading = o.reading_of(pixel_size, interval, axes, channel, plane, frames, dataset, position)
    point = o.point_of(anterior)
    if output == o.STREAM or output.is_file():
        raise UsageError(f"{output}: is not a folder; give -o a folder for the results")
    if scheduler:  # its workers start in other folders
        movies, output = [path.absolute() for path in movies], output.absolute()
        model, ebm = model and model.absolute(), ebm and ebm.absolute()
    elif device != "cpu":
        o.use_torch(device, threads)
    found = find_movies(movies)
    if point and len(found) > 1:
        raise UsageError("--anterior is a point of one movie; run that movie by itself first")
    digests = (read_model(model, "convnet").digest, read_model(ebm, "ebm").digest)
    count = min(jobs or min(threads or cores(), MOST_DEFAULT_JOBS), len(found))
    each = threads if scheduler else max((threads or cores()) // count, 1)

    batch = Batch(found, output, samples, report=report, force=force)
    work = batch.jobs(reading, point, Engine(model, ebm, digests, float32, device, each))
    with closing(
        on_cluster(work, scheduler) if scheduler else in_processes(work, count)
    ) as outcomes:
        failures = batch.write_tables(outcomes)
    batch.write_summaries(o.DEFAULT_FDR)
    if failures:
        raise typer.Exit(1)
