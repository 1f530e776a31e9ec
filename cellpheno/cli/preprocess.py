"""`cellpheno preprocess`."""

from typing import Annotated

import typer

from cellpheno.cli import options as o
from cellpheno.errors import UsageError
from cellpheno.preprocess.method import Method, Preprocessing


def preprocess(
    source: o.Input = o.STREAM,
    output: o.Out = o.STREAM,
    method: Annotated[
        Method, typer.Option(help="shifted-difference first takes a difference along the shear.")
    ] = Preprocessing.method,
    scale: Annotated[
        float, typer.Option(min=0.05, max=1, callback=o.positive, help="µm a working pixel.")
    ] = Preprocessing.scale_um,
    device: o.Device = "cpu",
    threads: o.Threads = None,
    force: o.Force = False,
) -> None:
    """Crop, rescale and even out the frames, into /image.

    The image covers the embryos' box. Its contrast is set by the yolk, so the lamp, the bit depth
    and the amount of background do not matter. With no pixel size, the scale comes from the egg.
    A volume keeps its grid, and its slices get the same darkest and brightest levels.

    Example: cellpheno preprocess embryo.h5 -o image.h5
    """
    from cellpheno.stages.preprocess import preprocess as stage
    from cellpheno.stages.preprocess import preprocess_volume
    from cellpheno.store.movie import EITHER, extending

    o.use_cpu(device, threads)
    with extending(source, o.claim_file(output, [source], force), "image", EITHER) as movie:
        if not movie.is_volume:
            stage(movie, Preprocessing(method, scale))
        elif Preprocessing(method, scale) == Preprocessing():
            preprocess_volume(movie)
        else:
            raise UsageError("preprocess: --method and --scale are for movies, not for a volume")
