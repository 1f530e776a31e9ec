"""`cellpheno run`."""

from pathlib import Path
from typing import Annotated

import typer

from cellpheno.cli import options as o
from cellpheno.errors import UsageError


def run(
    movies: Annotated[
        list[Path],
        typer.Argument(metavar="MOVIE...", readable=False, help="Movies, or folders of them."),
    ],
    output: Annotated[Path, typer.Option("--output", "-o", help="The folder for the results.")],
    pixel_size: o.PixelSize = None,
    interval: o.Interval = None,
    axes: o.Axes = None,
    channel: o.Channel = None,
    plane: o.Plane = None,
    frames: o.Frames = None,
    anterior: o.Anterior = None,
    model: Annotated[
        Path | None, typer.Option(help="A network; by default the bundled one.")
    ] = None,
    ebm: Annotated[Path | None, typer.Option(help="An EBM; by default the bundled one.")] = None,
    device: o.Device = "cpu",
    threads: o.Threads = None,
    force: o.Force = False,
) -> None:
    """Take movies from files to tables.

    The folder gets embryos.csv, events.csv, objects.csv, and NAME.h5 for each movie. A movie
    that cannot be read gets a row that says so; the others go on, and the exit status is 1.

    Example: cellpheno run movies/*.mov --pixel-size 0.16 --interval 10 -o results
    """
    from cellpheno.formats.batch import find_movies
    from cellpheno.formats.faults import writing
    from cellpheno.measure.tables import SCHEMAS
    from cellpheno.stages.batch import run_batch
    from cellpheno.stages.pipeline import Job, Pipeline
    from cellpheno.store.models import read_model
    from cellpheno.store.sheets import claim_csv

    reading = o.reading_of(pixel_size, interval, axes, channel, plane, frames)
    point, where = o.point_of(anterior), o.use_torch(device, threads)
    if output == o.STREAM or output.is_file():
        raise UsageError(f"{output}: is not a folder; give -o a folder for the results")
    found = find_movies(movies)
    if point and len(found) > 1:
        raise UsageError("--anterior is a point of one movie; run that movie by itself")
    pipeline = Pipeline(read_model(model, "convnet"), read_model(ebm, "ebm"), where)
    with writing(output):
        output.mkdir(parents=True, exist_ok=True)
    inputs = [*(path for path in found.values() if path.parent.samefile(output)), model, ebm]
    sheets = {
        name: claim_csv(output / f"{name}.csv", inputs, [schema], force=force)
        for name, schema in SCHEMAS.items()
    }
    jobs = [
        Job(name, path, o.claim_file(output / f"{name}.h5", [path, *inputs], force), reading, point)
        for name, path in found.items()
    ]
    if run_batch(jobs, pipeline, sheets):
        raise typer.Exit(1)
