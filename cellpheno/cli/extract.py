"""`cellpheno extract`."""

from pathlib import Path
from typing import Annotated

import typer

from cellpheno.cli import options as o


def extract(
    source: Annotated[
        Path,
        typer.Argument(
            metavar="MOVIE", readable=False, help="A video, a TIFF stack or a folder of frames."
        ),
    ] = o.STREAM,
    output: o.Out = o.STREAM,
    pixel_size: o.PixelSize = None,
    interval: o.Interval = None,
    axes: o.Axes = None,
    channel: o.Channel = None,
    plane: o.Plane = None,
    frames: o.Frames = None,
    position: o.Position = None,
    dataset: o.Dataset = None,
    name: Annotated[
        str | None, typer.Option(help="Its name in tables; by default its stem.")
    ] = None,
    force: o.Force = False,
) -> None:
    """Read a movie into /frames.

    The values stay as they are, and colour becomes grey. The calibration comes from the file
    where it has one. A video's playback rate is never taken for its clock.

    Example: cellpheno extract embryo.mov --pixel-size 0.16 --interval 10 -o embryo.h5
    """
    from cellpheno.formats.batch import stem_of
    from cellpheno.stages.extract import extract as stage
    from cellpheno.store.container import on_disk
    from cellpheno.store.movie import new_movie

    reading = o.reading_of(pixel_size, interval, axes, channel, plane, frames, dataset, position)
    claimed = o.claim_file(output, [source], force)
    with on_disk(source) as path, claimed.open() as file, new_movie(file) as movie:
        stage(movie, path, name or ("movie" if source == o.STREAM else stem_of(source)), reading)
