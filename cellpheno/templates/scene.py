"""What a template is fitted to: one frame's five classes, on the fit's coarse grid."""

from functools import cached_property

import numpy as np
from skimage.morphology import skeletonize

from cellpheno import classes
from cellpheno.arrays import Array
from cellpheno.fit.eggs import LEAST_CELL_UM2
from cellpheno.fit.evidence import PIXEL_UM, PIXEL_UM2
from cellpheno.fit.nuclei import LEAST_AREA_UM2
from cellpheno.fit.spline import edge_map
from cellpheno.morphology import contours, depth, dilate, filled, pieces, smooth

MOST_RIM_UM = 4.0  # the outer wall's thickness is measured within this
CLEAR_UM = 1.5  # a wall parts two cells only this far beyond it
ENVELOPE_UM = 1.5  # a wall this near a nucleus is its envelope, mistaken
FAINT_WALL = 0.2  # a probability; a faint wall is spread over several pixels
LEAST_WALL_UM = 2.5  # a shorter line is a speck


class Scene:
    """From probabilities (class, Y, X) in 255ths. A spindle, if there is that class, is cytoplasm.

    Lists of pixels are x, y rows.
    """

    def __init__(self, probs: Array) -> None:
        p = probs.astype(np.float32) / 255
        self.size: tuple[int, ...] = p.shape[1:]
        self.body = _solid(1 - p[classes.OUTSIDE], LEAST_CELL_UM2)
        self.deep = _beyond_rim(self.body, p[classes.WALL])
        nuclear = p[classes.MEMBRANE] + p[classes.NUCLEUS]
        self.nuclear = _solid(nuclear * self.body, LEAST_AREA_UM2)
        free = self.deep & ~dilate(self.nuclear, ENVELOPE_UM / PIXEL_UM)
        inner = smooth(p[classes.WALL] * free, 0.7) > FAINT_WALL
        self.wall = _without_specks(inner, 3 * LEAST_WALL_UM / PIXEL_UM)
        self.cell_edges = edge_map(np.maximum(1 - p[classes.OUTSIDE], self.deep), p[classes.WALL])
        self.nucleus_edges = edge_map(nuclear, p[classes.MEMBRANE])

    @cached_property
    def rim_pixels(self) -> Array:
        return _outlines(self.body)

    @cached_property
    def wall_pixels(self) -> Array:
        """Along the middle of the walls between cells."""
        return pixels_of(skeletonize(self.wall))  # type: ignore[no-untyped-call, unused-ignore]

    @cached_property
    def envelope_pixels(self) -> Array:
        return _outlines(self.nuclear)

    @cached_property
    def nuclear_pixels(self) -> Array:
        return pixels_of(self.nuclear)

    @cached_property
    def near_wall(self) -> Array:
        """1 on a wall or beside it, and 0 elsewhere."""
        return dilate(self.wall, 1).astype(np.float32)


def pixels_of(mask: Array) -> Array:
    return np.argwhere(mask)[:, ::-1].astype(np.float32)


def _beyond_rim(body: Array, wall: Array) -> Array:
    """The inside of the embryo, clear of its outer wall, which some networks draw 3 µm thick."""
    inside_um = depth(body) * PIXEL_UM
    outer = body & (inside_um <= MOST_RIM_UM)
    thickness_um = MOST_RIM_UM * wall[outer].mean() if outer.any() else 0
    return inside_um > thickness_um + CLEAR_UM


def _outlines(mask: Array) -> Array:
    return np.concatenate([np.empty((0, 2)), *contours(mask)]).astype(np.float32)


def _solid(probability: Array, least_um2: float) -> Array:
    """Where it is over a half, without holes or specks."""
    mask = smooth(probability, 0.7) > 0.5
    return _without_specks(filled(contours(mask), mask.shape), least_um2 / PIXEL_UM2)


def _without_specks(mask: Array, least: float) -> Array:
    found = pieces(mask)
    return mask & (np.bincount(found.ravel()) >= least)[found]
