"""`cellpheno label`."""

import re
from pathlib import Path
from typing import Annotated, Literal

import typer

from cellpheno.cli import options as o
from cellpheno.errors import UsageError


def label(
    source: o.Input = o.STREAM,
    output: o.Out = o.STREAM,
    rois: Annotated[Path | None, typer.Option(help="ImageJ ROIs: a .roi, .zip or folder.")] = None,
    masks: Annotated[
        Path | None, typer.Option(help="Masks: a TIFF stack, image or folder.")
    ] = None,
    value_map: Annotated[
        str | None, typer.Option("--map", help="The masks' values, as 0=outside,1=nucleus,...")
    ] = None,
    scheme: Annotated[
        Literal["classes", "cells"] | None,
        typer.Option(help="The masks hold our class numbers, or a number a cell and 0 outside."),
    ] = None,
    at: Annotated[
        str | None, typer.Option(help="The masks' frames, as 0,10,25, if not one a frame.")
    ] = None,
    partial: Annotated[
        bool, typer.Option("--partial", help="Leave unlabelled whatever no ROI covers.")
    ] = False,
    target: Annotated[
        Literal["plain", "m1", "m2"],
        typer.Option(help="m1 widens walls and membranes; m2 leaves them out."),
    ] = "plain",
    force: o.Force = False,
) -> None:
    """Add ROIs or masks as /truth, to train on.

    A ROI's name says what it is: cell, C1, AB; nucleus, K1; spindle; ignore. A line is a furrow.
    Walls and membranes are drawn inside the outlines. Other frames stay unlabelled.

    Example: cellpheno label embryo.h5 --rois RoiSet.zip -o labelled.h5
    """
    from cellpheno.labels.masks import OUR_VALUES, parse_map
    from cellpheno.stages.label import Masks
    from cellpheno.stages.label import label as stage
    from cellpheno.store.movie import extending

    if not rois and not masks:
        raise UsageError("label: give --rois, --masks or both")
    if not masks and (value_map or scheme or at):
        raise UsageError("label: --map, --scheme and --at describe --masks, which is missing")
    if masks and bool(value_map) == bool(scheme):
        raise UsageError(f"{masks}: say what its values mean, with either --map or --scheme")
    frames = [int(number) for number in re.findall("[0-9]+", at or "")]
    if at and (not re.fullmatch("[0-9]+( *, *[0-9]+)*", at) or len(set(frames)) < len(frames)):
        raise UsageError(f"--at {at}: list each frame once, such as 0,10,25")
    mapping = parse_map(value_map) if value_map else OUR_VALUES if scheme == "classes" else None
    with extending(source, o.claim_file(output, [source, rois, masks], force), "truth") as movie:
        stage(
            movie,
            rois,
            Masks(masks, mapping, frames or None) if masks else None,
            target,
            partial=partial,
        )
