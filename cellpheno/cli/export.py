"""`cellpheno export`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from cellpheno.cli import options as o
from cellpheno.errors import UsageError

TIFF, VIDEO = (".tif", ".tiff"), (".mp4", ".mov", ".avi")


def export(
    source: o.Input = o.STREAM,
    output: Annotated[
        Path,
        typer.Option("--output", "-o", help="A .tif, .mp4, .mov or .avi; - is standard output."),
    ] = o.STREAM,
    what: Annotated[
        Literal["classes", "cells", "nuclei", "objects", "overlay", "frames", "truth"] | None,
        typer.Option(help="By default overlay for a video, and classes for a TIFF."),
    ] = None,
    force: o.Force = False,
) -> None:
    """Write label images as TIFF, or an overlay movie.

    A TIFF is TYX, in the source's pixels. In cells and nuclei, each object has the value that
    the objects table gives as its label. The overlay shows outlines, names, a clock and a bar.
    A volume has classes and objects, and its TIFF is ZYX.

    Example: cellpheno export results/embryo.h5 -o overlay.mp4
    """
    from cellpheno.formats.write import is_our_export
    from cellpheno.stages.export import export_overlay, export_tiff
    from cellpheno.stages.volume_export import export_volume
    from cellpheno.store.movie import EITHER, reading_movie
    from cellpheno.store.output import claim

    suffix = output.suffix.lower()
    what = what or ("overlay" if suffix in VIDEO else "classes")
    suffixes = VIDEO if what == "overlay" else TIFF
    claimed = claim(output, [source], is_our_export, force=force)
    if suffix not in suffixes and not claimed.is_stream:
        raise UsageError(f"{output}: --what {what} is written as {', '.join(suffixes)}")
    with claimed.named() as path, reading_movie(source, EITHER) as movie:
        if movie.is_volume:
            export_volume(movie, what, path)
        elif what == "objects":
            raise UsageError("--what objects: is for a volume; a movie has cells and nuclei")
        elif what == "overlay":
            export_overlay(movie, path, suffix if suffix in VIDEO else VIDEO[0])
        else:
            export_tiff(movie, what, path)
