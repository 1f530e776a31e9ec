"""What the fit looks at: class probabilities on a coarse grid, in a window that follows an egg."""

from dataclasses import dataclass, field, replace
from functools import reduce

import cv2
import numpy as np

from cellpheno import classes
from cellpheno.arrays import Array, Stack, window
from cellpheno.grid import Grid
from cellpheno.labels.decide import likeliest, with_all_classes
from cellpheno.morphology import filled

# Averaged probabilities place an edge to a fraction of a pixel, so a finer grid only costs time.
PIXEL_UM = 0.5
PIXEL_UM2 = PIXEL_UM**2
WALL_ODDS = 4.0  # a faint wall is spread over about four times its width
CUTTING = 2.0  # no wall runs through a nucleus or a spindle
KEPT_BYTES = 2**25
_LEVELS = np.arange(256, dtype=np.float32) / 255
_LINE = WALL_ODDS * _LEVELS / (1 + (WALL_ODDS - 1) * _LEVELS)


def coarse_grid(grid: Grid) -> Grid:
    return replace(grid, step=grid.step * PIXEL_UM / grid.scale_um, scale_um=PIXEL_UM)


def coarsen(image: Array, scale_um: float) -> Array:
    factor = scale_um / PIXEL_UM
    return cv2.resize(image, None, fx=factor, fy=factor, interpolation=cv2.INTER_AREA)


def combine(probs: Array | None, labels: Array | None, scale_um: float) -> Array:
    """Coarse probabilities (class, Y, X) in 255ths, from either input or both.

    Where the clean-up overruled the network, the two classes trade probabilities. Elsewhere the
    network's doubt is kept, since a faint wall is never the likeliest class.
    """
    if probs is None:
        assert labels is not None
        probs = (labels == np.arange(classes.COUNT)[:, None, None]) * np.uint8(255)
    elif labels is not None:
        probs = with_all_classes(probs)
        highest = probs.max(0)
        overruled = np.zeros(labels.shape, bool)
        for index, plane in enumerate(probs):
            overruled |= (labels == index) & (plane < highest)
        y, x = np.divmod(np.flatnonzero(overruled), labels.shape[1])
        own, told = likeliest(probs[:, y, x]), labels[y, x]
        probs = probs.copy()
        probs[own, y, x], probs[told, y, x] = probs[told, y, x], probs[own, y, x]
    return np.stack([coarsen(plane, scale_um) for plane in with_all_classes(probs)])


@dataclass
class Window:
    """The part of the field that holds one embryo, wherever it has drifted to."""

    evidence: Stack
    territory: Array  # mask; what lies beyond it is another embryo's
    _kept: dict[int, Array] = field(default_factory=dict)

    def probs(self, frame: int, corner: Array) -> Array:
        """(class, Y, X) in 255ths. The fit goes through the frames many times, so some are kept."""
        if frame not in self._kept:
            probs = window(self.evidence[frame], corner, self.territory.shape)
            own = self.territory & (probs.max(0) > 0)
            probs *= own
            probs[classes.OUTSIDE] |= ~own * np.uint8(255)
            if len(self._kept) * probs.nbytes > KEPT_BYTES:
                self._kept.popitem()
            self._kept[frame] = probs
        return self._kept[frame]


@dataclass
class View:
    """One embryo in one frame. Its images are read when they are needed."""

    frame: int
    time_s: float
    corner: Array  # x, y of the window in the coarse grid
    window: Window
    outlines: list[Array]  # the contours of its cells, taken together
    cut: bool  # whether they reach the edge of the image
    confidence: float  # the mean probability of the likeliest group of classes, over the cells

    @property
    def probs(self) -> Array:
        return self.window.probs(self.frame, self.corner)

    @property
    def body(self) -> Array:
        return filled(self.outlines, self.window.territory.shape)

    def p(self, *indices: int) -> Array:
        """The probability of any of these classes."""
        probs = self.probs
        return cv2.LUT(reduce(cv2.add, (probs[index] for index in indices)), _LEVELS)

    def line(self) -> Array:
        """How likely a wall is to run here or hereabouts."""
        return cv2.LUT(self.probs[classes.WALL], _LINE)

    def wall(self) -> Array:
        """What a border gains by running here: a line within a pixel, less what it would cut."""
        near = cv2.dilate(self.line(), np.ones((3, 3), np.uint8))
        gain: Array = near - CUTTING * self.p(classes.NUCLEUS, classes.SPINDLE) ** 2
        return gain
