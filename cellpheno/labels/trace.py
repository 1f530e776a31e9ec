"""Named outlines from the classes of one frame: the way back from `from_outlines`."""

from collections.abc import Iterator
from math import ceil

import cv2
import numpy as np
from skimage.measure import find_contours

from cellpheno import classes
from cellpheno.arrays import Array
from cellpheno.box import box_of
from cellpheno.labels.draw import boundary_of, reach_of
from cellpheno.labels.objects import MADE_OF, inside_and_whole, objects_of
from cellpheno.morphology import contours, dilate, erode, nearest_label, pieces
from cellpheno.overlap import numbers_in


def trace_classes(labels: Array, pixel_size_um: float) -> Iterator[tuple[str, str, list[Array]]]:
    """The kind, name and outlines of each object. Whole coordinates are the centres of pixels.

    A furrow is an open line. The others are closed, and enclose just their object's pixels.
    """
    unlabelled = labels == classes.UNLABELLED
    if unlabelled.any():  # an object goes on beneath them, unless it is seen to end
        nearest = nearest_label(labels, ~unlabelled)
        ended = unlabelled & np.isin(nearest, (classes.WALL, classes.MEMBRANE))
        labels = np.where(ended, np.uint8(classes.UNLABELLED), nearest)
    cells, nuclei = (_objects(labels, kind, pixel_size_um) for kind in MADE_OF)
    # A nucleus may be labelled without its cell.
    cytoplasm = labels == classes.CYTOPLASM
    cells *= np.isin(cells, numbers_in(cells * cytoplasm))
    for kind, stem, image in (
        ("cell", "C", cells),
        ("nucleus", "K", nuclei),
        ("spindle", "spindle", pieces(labels == classes.SPINDLE)),
    ):
        for number, value in enumerate(numbers_in(image), start=1):
            yield kind, f"{stem}{number}", rings(image == value)
    for line in _furrows(labels, cells, pixel_size_um):
        yield "furrow", "furrow", [np.vstack([line, line[:1]])]
    if unlabelled.any():
        yield "unlabelled", "ignore", rings(unlabelled)


def _objects(labels: Array, kind: str, pixel_size_um: float) -> Array:
    """Numbered so that a boundary, drawn again, takes no pixel from an object's inside."""
    objects, inside = objects_of(labels, kind, pixel_size_um), inside_and_whole(labels, kind)[0]
    settled, cross = objects.copy(), cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))
    boundary, reach = (objects > 0) & ~inside, reach_of(pixel_size_um)
    for value in numbers_in(objects):
        box = box_of(core := inside & (objects == value), ceil(reach) + 1)
        near = cv2.dilate(dilate(core[box], reach).view(np.uint8), cross)
        settled[box][near.view(bool) & boundary[box]] = value
    return settled


def rings(mask: Array) -> list[Array]:
    """The outlines of a mask's pieces and holes, which run between its pixels and the others."""
    found = []
    rows, columns = box_of(mask)
    box = np.pad(mask[rows, columns], 1)
    for ring in find_contours(box, 0.5):  # type: ignore[no-untyped-call, unused-ignore]
        points = ring[:-1, ::-1] + (columns.start - 1, rows.start - 1)
        bends = np.roll(points, 1, 0) + np.roll(points, -1, 0) - 2 * points
        found.append(points[bends.any(1)])
    return found


def _furrows(labels: Array, cells: Array, pixel_size_um: float) -> list[Array]:
    """The middle lines of the walls that the cells' outlines would not draw again."""
    wall, reach = labels == classes.WALL, reach_of(pixel_size_um)
    missing = wall & ~boundary_of(cells, pixel_size_um)
    if not missing.any():
        return []
    return contours(
        erode(wall | (labels == classes.OUTSIDE), reach) & wall & dilate(missing, reach)
    )
