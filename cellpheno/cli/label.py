"""`cellpheno label`."""

import re
from pathlib import Path
from typing import Annotated, Literal

import typer

from cellpheno.cli import options as o
from cellpheno.errors import UsageError

VOLUME_SCHEMES = ("inout", "instances")


def label(
    source: o.Input = o.STREAM,
    output: o.Out = o.STREAM,
    edit: Annotated[
        bool, typer.Option("--edit", help="Draw and correct in a browser, at the address printed.")
    ] = False,
    port: Annotated[
        int | None, typer.Option(min=0, max=65535, help="The editor's; by default a free one.")
    ] = None,
    from_fit: Annotated[
        bool, typer.Option("--from-fit", help="Take the fit's outlines, where it is sure of them.")
    ] = False,
    rois: Annotated[Path | None, typer.Option(help="ImageJ ROIs: a .roi, .zip or folder.")] = None,
    masks: Annotated[
        Path | None, typer.Option(help="Masks: a TIFF stack, image or folder.")
    ] = None,
    value_map: Annotated[
        str | None, typer.Option("--map", help="The masks' values, as 0=outside,1=nucleus,...")
    ] = None,
    scheme: Annotated[
        Literal["classes", "cells", "inout", "instances"] | None,
        typer.Option(
            help="The masks hold our class numbers, or a number a cell and 0 outside. For a "
            "volume: 0 for out and anything else for in, or a number an object."
        ),
    ] = None,
    at: Annotated[
        str | None,
        typer.Option(help="The frames of --masks or --from-fit, as 0,10,25, if not all."),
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
    """Draw and correct outlines, or add ROIs or masks as /truth, to train on.

    A ROI's name says what it is: cell, C1, AB; nucleus, K1; spindle; ignore. A line is a furrow.
    Walls and membranes are drawn inside the outlines. Other frames stay unlabelled.
    A volume takes --masks. With instances, voxels where two objects touch become out.

    --edit serves a page on this machine alone, and saves each edit in the output at once. Started
    again, it goes on from them. They reach /truth, /fit and the tables; and a batch's too, if the
    output is corrected/NAME.h5 in its folder and you run the batch again.

    Example: cellpheno label --edit results/embryo.h5 -o results/corrected/embryo.h5

    Example: cellpheno label embryo.h5 --rois RoiSet.zip -o labelled.h5
    """
    from cellpheno.labels.masks import OUR_VALUES, parse_map
    from cellpheno.stages.label import FromFit, Masks
    from cellpheno.stages.label import label as stage
    from cellpheno.stages.volume_label import label_volume
    from cellpheno.store.movie import EITHER, extending

    if edit:
        from cellpheno.stages.edit import edit as serve

        if any((rois, masks, from_fit, value_map, scheme, at, partial, target != "plain")):
            raise UsageError("label --edit: takes only --port and --force; add other labels first")
        serve(source, output, port or 0, force=force)
        return
    if port is not None:
        raise UsageError("label: --port is for --edit")
    if not (rois or masks or from_fit):
        raise UsageError("label: give --rois, --masks, --from-fit or --edit")
    if masks and from_fit:
        raise UsageError("label: give --masks or --from-fit, not both")
    if not masks and (value_map or scheme or (at and not from_fit)):
        raise UsageError("label: --map, --scheme and --at describe --masks, which is missing")
    if masks and bool(value_map) == bool(scheme):
        raise UsageError(f"{masks}: say what its values mean, with either --map or --scheme")
    frames = [int(number) for number in re.findall("[0-9]+", at or "")]
    if at and (not re.fullmatch("[0-9]+( *, *[0-9]+)*", at) or len(set(frames)) < len(frames)):
        raise UsageError(f"--at {at}: list each frame once, such as 0,10,25")
    mapping = parse_map(value_map) if value_map else OUR_VALUES if scheme == "classes" else None
    given = Masks(masks, mapping, frames or None) if masks else None
    claimed = o.claim_file(output, [source, rois, masks], force)
    with extending(source, claimed, "truth", EITHER) as movie:
        if not movie.is_volume and scheme in VOLUME_SCHEMES:
            raise UsageError(f"--scheme {scheme}: is for a volume, from `extract --axes ZYX`")
        if not movie.is_volume:
            stage(
                movie, rois, FromFit(frames or None) if from_fit else given, target, partial=partial
            )
        elif given and scheme in VOLUME_SCHEMES and not (rois or partial or target != "plain"):
            label_volume(movie, given, instances=scheme == "instances")
        else:
            raise UsageError("label: a volume takes --masks, --scheme inout or instances, and --at")
