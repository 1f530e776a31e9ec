"""Pixel classes from the regions of cells, nuclei and spindles."""

from dataclasses import dataclass

import numpy as np

from cellpheno import classes
from cellpheno.arrays import Array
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


def draw_classes(regions: Regions, pixel_size_um: float) -> Array:
    """Classes with each boundary `BOUNDARY_UM` thick, inside its object.

    A wall between two cells is thus twice as thick, and so is an open furrow.
    """
    reach = reach_of(pixel_size_um)
    cell, nucleus = regions.cells > 0, regions.nuclei > 0
    drawn = np.where(cell, classes.CYTOPLASM, classes.OUTSIDE).astype(np.uint8)
    drawn[regions.spindles] = classes.SPINDLE
    drawn[nucleus] = classes.NUCLEUS
    drawn[nucleus & dilate(nucleus & seams(regions.nuclei), reach)] = classes.MEMBRANE
    drawn[cell & dilate(cell & (seams(regions.cells) | regions.furrows), reach)] = classes.WALL
    return drawn
