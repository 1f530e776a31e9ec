"""Pixel classes from the regions of cells, nuclei and spindles."""

from dataclasses import dataclass

import numpy as np

from cellpheno import classes
from cellpheno.arrays import Array
from cellpheno.box import box_of
from cellpheno.morphology import dilate, seams

# Two pixels of the working grid: thinner lines break when they are resampled.
BOUNDARY_UM = 0.5


@dataclass
class Regions:
    """The objects of one frame, as images of one shape."""

    cells: Array  # a number a cell, 0 outside
    nuclei: Array  # a number a nucleus, 0 elsewhere
    spindles: Array  # mask
    furrows: Array  # mask of the thin lines where a wall is not yet closed

    @classmethod
    def empty(cls, shape: tuple[int, ...]) -> "Regions":
        return cls(*np.zeros((2, *shape), np.int32), *np.zeros((2, *shape), bool))


def reach_of(pixel_size_um: float) -> float:
    """How many pixels a boundary spreads from the line of pixels at its edge."""
    return max(BOUNDARY_UM / pixel_size_um - 0.9, 0)


def boundary_of(objects: Array, pixel_size_um: float, lines: Array | None = None) -> Array:
    """The pixels of numbered objects within `BOUNDARY_UM` of their edges, or of further lines."""
    inside, boundary = objects > 0, np.zeros(objects.shape, bool)
    box = box_of(inside, margin=1)
    edges = seams(objects[box]) if lines is None else seams(objects[box]) | lines[box]
    boundary[box] = inside[box] & dilate(inside[box] & edges, reach_of(pixel_size_um))
    return boundary


def draw_classes(regions: Regions, pixel_size_um: float) -> Array:
    """Classes with each boundary `BOUNDARY_UM` thick, inside its object.

    A wall between two cells is thus twice as thick, and so is an open furrow.
    """
    drawn = np.full(regions.cells.shape, classes.OUTSIDE, np.uint8)
    drawn[regions.cells > 0] = classes.CYTOPLASM
    drawn[regions.spindles] = classes.SPINDLE
    drawn[regions.nuclei > 0] = classes.NUCLEUS
    drawn[boundary_of(regions.nuclei, pixel_size_um)] = classes.MEMBRANE
    drawn[boundary_of(regions.cells, pixel_size_um, regions.furrows)] = classes.WALL
    return drawn
