"""How well a fitted template explains a frame (thesis, appendix B, which leaves the measure open).

The misfit is a length: of the boundaries that only the template has, or only the frame.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cellpheno import polygon
from cellpheno.arrays import Array
from cellpheno.fit.evidence import PIXEL_UM, PIXEL_UM2
from cellpheno.fit.partition import contacts, on_body
from cellpheno.morphology import dilate, seams
from cellpheno.templates.scene import Scene
from cellpheno.templates.shapes import Shape, numbered, of_kind

# A wall pays for itself if this share of it shows. The thesis's network misses over half.
BREAK_EVEN = 0.25
NEAR_UM = 1.0  # a boundary explains the pixels this near it
# So much area that is wrongly covered, or left out, counts as a µm of boundary. Nuclei count for
# little, lest two of them suggest a wall that is not there.
CELL_UM2, NUCLEUS_UM2 = 8.0, 16.0
COLLAPSED_UM = 30.0  # the price of a cell that has shrunk away
LEAST_RADIUS_UM = 3.5  # twice a cell's area over its perimeter; P2 has about 6


@dataclass(frozen=True)
class Fit:
    shapes: list[Shape]
    misfit_um: float
    fitness: float  # 1 less the misfit's share of all the frame's boundaries; at least 0
    stray_wall_um: float  # of the frame's walls, that which the template has not
    wall_um: float  # the length of the template's walls between cells
    unseen_wall: float  # the share of the template's walls that the frame has not


def assess(shapes: Sequence[Shape], scene: Scene) -> Fit:
    cells = of_kind(shapes, "cell")
    covered = numbered(cells, scene.size)
    labels = partition(cells, scene)
    length, support = (table.sum() / 2 for table in contacts(labels * scene.deep, scene.near_wall))
    x, y = scene.wall_pixels.astype(int).T
    explained = dilate(seams(labels) & scene.deep, NEAR_UM / PIXEL_UM)
    stray_um = np.count_nonzero(~explained[y, x]) * PIXEL_UM
    nuclei = numbered([each for each in of_kind(shapes, "nucleus") if each.seen], scene.size)
    overlap = max(sum(polygon.area(cell.outline) for cell in cells) - np.count_nonzero(covered), 0)
    misfit_um = float(
        BREAK_EVEN * (length - support)
        + (1 - BREAK_EVEN) * stray_um
        + (_differing(covered > 0, scene.body) + overlap) * PIXEL_UM2 / CELL_UM2
        + _differing(nuclei > 0, scene.nuclear) * PIXEL_UM2 / NUCLEUS_UM2
        + COLLAPSED_UM * sum(map(collapsed, cells))
    )
    boundaries_um = (len(scene.rim_pixels) + len(x) + len(scene.envelope_pixels)) * PIXEL_UM
    fitness = max(1 - misfit_um / boundaries_um, 0) if boundaries_um else 0
    unseen = 1 - support / length if length else 0
    return Fit(list(shapes), misfit_um, fitness, stray_um, length, unseen)


def partition(cells: Sequence[Shape], scene: Scene) -> Array:
    """The embryo's pixels, each with the number of the cell that it is in, or nearest to."""
    return on_body(numbered(cells, scene.size), scene.body)


def collapsed(cell: Shape) -> bool:
    perimeter = np.hypot(*(cell.outline - np.roll(cell.outline, 1, 0)).T).sum()
    return bool(2 * polygon.area(cell.outline) * PIXEL_UM <= LEAST_RADIUS_UM * perimeter)


def _differing(drawn: Array, found: Array) -> int:
    """The pixels in one mask only, less a pixel's slack for the drawn one's outline."""
    return int(np.count_nonzero((drawn ^ found) & ~seams(drawn)))
