"""Classes from the named outlines of one frame."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil

import numpy as np

from cellpheno import classes
from cellpheno.arrays import Array
from cellpheno.box import box_of
from cellpheno.errors import ContentError
from cellpheno.labels.draw import Regions, draw_classes
from cellpheno.morphology import dilate, erode, nearest_label

# By any word of the name, and in this order, so that "AB nucleus" is a nucleus.
KINDS = {
    "unlabelled": r"ignore|unlabell?ed",
    "spindle": r"spindle\d*",
    "nucleus": r"k\d+|(pro)?nuc(leus|lei)?\d*|(fe)?male",
    "cell": r"c\d+|cell\d*|p[0-4]|ab[aplr]*|ems|ms|e",
}
SMALLEST_CELL_UM2 = 120.0  # P2 has about 200, and the largest nucleus about 80
SLIP_UM = 0.5  # outlines of neighbouring cells may miss each other by twice this
RIM_UM = 1.0  # a network's wall may be this far from an outline that it follows


@dataclass
class Outline:
    name: str
    mask: Array
    closed: bool  # a line is a wall or a furrow


def kind_by_name(name: str) -> str | None:
    words = re.findall(r"[a-z0-9]+", name.lower())
    return next((k for k, form in KINDS.items() if any(re.fullmatch(form, w) for w in words)), None)


def from_outlines(
    outlines: Sequence[Outline], pixel_size_um: float, *, partial: bool, under: Array | None = None
) -> Array:
    """Draw a frame, over the classes `under` it if it has a mask as well.

    What no outline covers is outside, unless the frame is `partial` or has no cell.
    """
    regions = Regions.empty(outlines[0].mask.shape)
    ignored = np.zeros_like(regions.furrows)
    for number, outline in enumerate(outlines, start=1):
        match _kind(outline, outlines, pixel_size_um):
            case "cell":
                regions.cells[outline.mask] = number
            case "nucleus":
                regions.nuclei[outline.mask] = number
            case "spindle":
                regions.spindles |= outline.mask
            case "furrow":
                regions.furrows |= outline.mask
            case _:
                ignored |= outline.mask
    outlined, slip = regions.cells > 0, SLIP_UM / pixel_size_um
    body, box = outlined.copy(), box_of(outlined, ceil(slip) + 1)
    body[box] |= erode(dilate(outlined[box], slip), slip + 1)
    if under is not None:
        body = np.where(under == classes.UNLABELLED, body, under != classes.OUTSIDE)
    box = box_of(body | outlined, margin=1)
    regions.cells[box] = np.maximum(nearest_label(regions.cells[box], outlined[box]), 1) * body[box]
    truth = draw_classes(regions, pixel_size_um)
    if under is not None:
        undrawn = truth == classes.CYTOPLASM
        undrawn &= ~(outlined & (under == classes.UNLABELLED))
        undrawn |= (truth == classes.OUTSIDE) & (partial or not outlined.any())
        truth[undrawn] = under[undrawn]
    elif partial or not outlined.any():
        truth[truth == classes.OUTSIDE] = classes.UNLABELLED
    truth[ignored] = classes.UNLABELLED
    return truth


def without_furrows(truth: Array, seen: Array, pixel_size_um: float) -> Array:
    """Leave unlabelled the walls that a network has `seen` within a cell.

    A closed outline cannot show an open furrow, which must not be taught as cytoplasm.
    """
    inner = truth == classes.CYTOPLASM
    deep = (seen == classes.WALL) & inner & ~dilate(truth == classes.WALL, RIM_UM / pixel_size_um)
    return np.where(
        inner & dilate(deep, RIM_UM / pixel_size_um), np.uint8(classes.UNLABELLED), truth
    )


def _kind(outline: Outline, outlines: Sequence[Outline], pixel_size_um: float) -> str:
    """By its name; failing that, an area within another is a nucleus, and a large one a cell."""
    if not outline.closed:
        return "furrow"
    if kind := kind_by_name(outline.name):
        return kind
    area = np.count_nonzero(outline.mask)
    large = area * pixel_size_um**2 >= SMALLEST_CELL_UM2
    within = any(
        np.count_nonzero(other.mask) > area and other.mask[outline.mask].mean() > 0.9
        for other in outlines
    )
    if large == within:
        raise ContentError(
            f"cannot tell what the ROI {outline.name} is; "
            "put cell, nucleus, spindle or ignore in its name"
        )
    return "cell" if large else "nucleus"
