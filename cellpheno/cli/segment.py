"""`cellpheno segment`."""

from typing import Annotated

import typer

from cellpheno.cli import options as o
from cellpheno.segment.settings import Method, Settings


def _within(value: float) -> float:
    if not 0 < value <= 1:
        raise typer.BadParameter("give a probability above 0, up to 1")
    return value


def segment(
    source: o.Input = o.STREAM,
    output: o.Out = o.STREAM,
    method: Annotated[
        Method, typer.Option(help='components leaves the "out" voxels as 0, and merges nothing.')
    ] = Settings.method,
    threshold: Annotated[
        float,
        typer.Option(
            callback=_within,
            help='The probability of "in" from which pieces merge, or a voxel joins a component. '
            "Raise it against mergers, and lower it against splits.",
        ),
    ] = Settings.threshold,
    seeds: Annotated[
        float, typer.Option(callback=_within, help="The watershed's seeds are at least this sure.")
    ] = Settings.seeds,
    smoothing: Annotated[
        float,
        typer.Option(max=16, callback=o.positive, help="Voxels of blur before the watershed."),
    ] = Settings.smoothing,
    min_size: Annotated[
        int, typer.Option(min=0, help="Smaller objects join a neighbour; components are dropped.")
    ] = Settings.min_size,
    sections: Annotated[
        bool | None,
        typer.Option(help="Segment slices apart, then link them. The default for thick slices."),
    ] = None,
    block: Annotated[
        int,
        typer.Option(
            min=8,
            max=1024,
            help="A block has this many voxels, cubed. It changes no result.",
        ),
    ] = Settings.block,
    device: o.Device = "cpu",
    threads: o.Threads = None,
    force: o.Force = False,
) -> None:
    """Find the objects of a restored volume, into /objects.

    It reads /probs, or else /classes. The watershed gives every voxel to a piece, and then merges
    the pieces that have no membrane between them. A volume of any size goes by blocks, and the
    result is that of the whole.

    Example: cellpheno segment probs.h5 -o neurites.h5
    """
    from cellpheno.stages.segment import segment as stage
    from cellpheno.store.movie import VOLUME, extending

    o.use_cpu(device, threads)
    settings = Settings(method, threshold, seeds, smoothing, min_size, block=block)
    with extending(source, o.claim_file(output, [source], force), "objects", VOLUME) as volume:
        stage(volume, settings, sections)
