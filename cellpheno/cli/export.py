"""`cellpheno export`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from cellpheno.cli import options as o

What = Literal["classes", "cells", "nuclei", "objects", "outlines", "overlay", "frames", "truth"]


def export(
    source: o.Input = o.STREAM,
    output: Annotated[
        Path,
        typer.Option(
            "--output",
            "-o",
            readable=False,
            help="Its extension is the format; - is standard output.",
        ),
    ] = o.STREAM,
    what: Annotated[
        What | None,
        typer.Option(
            help="By default classes for a TIFF, outlines for ROIs, and cells for tracks."
        ),
    ] = None,
    force: o.Force = False,
) -> None:
    """Write label images, ROIs, tracks or pictures for other tools.

    .tif and .ome.tif are TYX stacks; in cells and nuclei, each object has the value that the
    objects table gives as its label. .zip is ImageJ's ROIs, which label --rois reads back. .geff
    is a GEFF graph of the lineage, and .ctc, or a name with no extension, a Cell Tracking
    Challenge folder. All these are in the source's pixels.

    .mp4, .mov and .avi show outlines, names, a clock and a bar, and .png is a contact sheet of
    the same. A volume has classes and objects, and its TIFF is ZYX.

    Example: cellpheno export results/embryo.h5 -o RoiSet.zip
    """
    from cellpheno.formats.write import is_our_export
    from cellpheno.stages.correct import reading_settled
    from cellpheno.stages.export import STACKS, exporter_for
    from cellpheno.store.folder import Folder
    from cellpheno.store.movie import EITHER, MOVIE
    from cellpheno.store.output import Output, claim

    exporter = exporter_for(output, what, stream=Output(output).is_stream and not output.is_dir())
    claimed = (
        Folder(output, force)
        if exporter.folder
        else claim(output, [source], is_our_export, force=force)
    )
    kinds = EITHER if exporter.holds == STACKS else MOVIE
    with claimed.named() as path, reading_settled(source, kinds) as movie:
        exporter.write(movie, what or exporter.holds[0], path)
