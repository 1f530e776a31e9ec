"""`cellpheno extract`."""

from dataclasses import replace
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
    voxel_depth: Annotated[
        float | None,
        typer.Option(callback=o.positive, help="µm between a volume's slices; overrides its own."),
    ] = None,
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
    """Read a movie or a volume into /frames.

    The values stay as they are, and colour becomes grey. The calibration comes from the file
    where it has one. A video's playback rate is never taken for its clock.
    With --axes ZYX and no --plane, the stack is a volume, and --frames chooses its slices.

    Example: cellpheno extract embryo.mov --pixel-size 0.16 --interval 10 -o embryo.h5
    """
    from cellpheno.formats.names import stem_of
    from cellpheno.stages.extract import extract as stage
    from cellpheno.store.input import on_disk
    from cellpheno.store.movie import new_movie

    reading = o.reading_of(pixel_size, interval, axes, channel, plane, frames, dataset, position)
    claimed = o.claim_file(output, [source], force)
    with on_disk(source) as path, claimed.open() as file, new_movie(file) as movie:
        name = name or ("movie" if source == o.STREAM else stem_of(source))
        stage(movie, path, name, replace(reading, voxel_depth_um=voxel_depth), volumes=True)
