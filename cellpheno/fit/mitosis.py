"""When a cell is in mitosis, from how much nucleus and how much spindle it holds."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cellpheno import classes
from cellpheno.arrays import Array
from cellpheno.fit.evidence import PIXEL_UM2, View
from cellpheno.fit.series import between, runs, steady

FLICKER_S = 20.0
LEAST_SPINDLE_UM2 = 8.0
FULL_SPINDLE_UM2 = 40.0  # more than a nucleus that has slipped out of focus can pass for
LEAST_NUCLEUS_UM2 = 10.0
FADED = 0.7  # of the nuclei's full area. They grow until breakdown, so any lasting fall is that
LONGEST_FADE_S = 240.0
LEAST_INTACT_S = 50.0  # nuclei that fade sooner after the start may have begun to before it
LEAST_INTERPHASE_S = 300.0  # asters linger in a newborn cell
FURROW_WITHIN_S = 500.0  # of breakdown; the wild type takes about 200


@dataclass(eq=False)
class Mitosis:
    """One attempt of a cell to divide. Times are view indices; None is not seen."""

    cell: int
    start: int  # the first view without an envelope
    end: int  # exclusive: when the spindle has gone, or the cell has
    nebd: int | None
    full: bool  # whether the spindle grew beyond doubt
    furrowed: bool = False
    furrow: int | None = None
    division: int | None = None
    regression: int | None = None

    @property
    def span(self) -> range:
        return range(self.start, self.division or self.end)


def contents(views: Sequence[View], labels: Sequence[Array], cells: Sequence[int]) -> Array:
    """The µm² of nucleus and of spindle in these cells, in each view: (2, views)."""
    areas = np.zeros((2, len(views)))
    chosen = np.isin(np.arange(256), cells)
    for index, (view, image) in enumerate(zip(views, labels, strict=False)):
        inside = np.flatnonzero(chosen[image])
        for row, kind in enumerate((classes.NUCLEUS, classes.SPINDLE)):
            areas[row, index] = view.probs[kind].ravel()[inside].sum() * PIXEL_UM2 / 255
    return areas


def shows_spindle(nucleus_um2: Array, spindle_um2: Array) -> Array:
    dominant: Array = spindle_um2 > np.maximum(nucleus_um2, LEAST_SPINDLE_UM2)
    return dominant


def find_mitoses(cell: int, areas_um2: Array, times_s: Array, life: range) -> list[Mitosis]:
    """The times in a cell's life when its nuclei give way to a spindle. Series cover that life."""
    nucleus, spindle = steady(areas_um2.T, times_s, FLICKER_S).T
    found: list[Mitosis] = []
    free_s = times_s[0] + LEAST_INTERPHASE_S if life.start else -np.inf
    for first, stop in runs(shows_spindle(nucleus, spindle)):
        full = bool(spindle[first:stop].max() >= FULL_SPINDLE_UM2)
        if found and times_s[first] - times_s[found[-1].end - 1 - life.start] <= 4 * FLICKER_S:
            found[-1].end, found[-1].full = life.start + stop, found[-1].full or full
            continue
        if times_s[first] < free_s:
            continue
        before = between(times_s, first, LONGEST_FADE_S, 0)
        before = slice(max(min(before.start, first - 1), 0), first + 1)
        level = nucleus[before].max()
        if level >= LEAST_NUCLEUS_UM2 and nucleus[first:stop].min() < level / 2:
            intact = before.start + np.flatnonzero(nucleus[before] >= FADED * level)[-1]
            nebd = life.start + min(int(intact) + 1, len(life) - 1)
            seen = times_s[nebd - life.start] - times_s[0] >= LEAST_INTACT_S
            start = nebd if seen else life.start
            found.append(Mitosis(cell, start, life.start + stop, nebd if seen else None, full))
        elif full:
            found.append(Mitosis(cell, life.start + first, life.start + stop, None, full))
        if found and found[-1].full:
            free_s = times_s[found[-1].start - life.start] + FURROW_WITHIN_S
    return found
