"""When a cell is in mitosis, from how much nucleus and how much spindle it holds."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from cellpheno import classes
from cellpheno.arrays import Array
from cellpheno.fit.evidence import PIXEL_UM2, View
from cellpheno.fit.label_series import LabelSeries
from cellpheno.fit.series import between, runs, steady

FLICKER_S = 30.0
LEAST_SPINDLE_UM2 = 8.0
FULL_SPINDLE_UM2 = 40.0  # more than a nucleus that has slipped out of focus can pass for
LEAST_NUCLEUS_UM2 = 10.0
FADED = 0.7  # of the nuclei's full area. They grow until breakdown, so any lasting fall is that
GONE = 0.45
LONGEST_FADE_S = 240.0
LEAST_INTACT_S = 50.0  # nuclei that fade sooner after the start may have begun to before it
LEAST_INTERPHASE_S = 300.0  # asters linger in a newborn cell
LEAST_MITOSIS_S = 60.0
LEAST_CYCLE_S = 550.0  # from one breakdown to the next; the wild type takes 800


@dataclass(eq=False)
class Mitosis:
    """One attempt of a cell to divide. Times are view indices; None is not seen."""

    cell: int
    start: int  # the first view without an envelope
    end: int  # exclusive: when the spindle has gone, or the cell has
    nebd: int | None
    full: bool  # whether the spindle grew beyond doubt
    furrowed: bool = False
    lingers: bool = False  # traces of a wall stay, so it may have closed and be too faint to follow
    furrow: int | None = None
    division: int | None = None
    regression: int | None = None

    @property
    def span(self) -> range:
        return range(self.start, self.division or self.end)


def contents(views: Sequence[View], labels: LabelSeries, span: range, cells: list[int]) -> Array:
    """The µm² of nucleus and of spindle in these cells, in each view of a span: (2, views)."""
    areas = np.zeros((2, len(span)))
    chosen = np.isin(np.arange(256), cells).view(np.uint8)
    for column, index in enumerate(span):
        inside, probs = cv2.LUT(labels[index], chosen), views[index].probs
        areas[:, column] = [
            (probs[kind] * inside).sum() for kind in (classes.NUCLEUS, classes.SPINDLE)
        ]
    return areas * (PIXEL_UM2 / 255)


def without_nuclei(areas_um2: Array, times_s: Array) -> Array:
    """Where a spindle has replaced the nuclei. Centrosomes beside whole nuclei do not count."""
    nucleus, spindle = areas_um2
    recent = np.array([nucleus[_fade(times_s, index)].max() for index in range(len(nucleus))])
    gone = nucleus < np.maximum(GONE * recent, LEAST_NUCLEUS_UM2)
    return gone & (spindle > np.maximum(nucleus, LEAST_SPINDLE_UM2))  # type: ignore[no-any-return]


def _fade(times_s: Array, index: int) -> slice:
    """A view, and those before it in which an envelope may have been fading."""
    return slice(
        max(min(between(times_s, index, LONGEST_FADE_S, 0).start, index - 1), 0), index + 1
    )


def find_mitoses(cell: int, areas_um2: Array, times_s: Array, life: range) -> list[Mitosis]:
    """The times in a cell's life when its nuclei give way to a spindle. Series cover that life."""
    nucleus, spindle = areas_um2 = steady(areas_um2.T, times_s, FLICKER_S).T
    found: list[Mitosis] = []
    free_s = times_s[0] + LEAST_INTERPHASE_S if life.start else -np.inf
    for first, stop in _joined(runs(without_nuclei(areas_um2, times_s)), times_s):
        brief = (
            times_s[stop - 1] - times_s[first] < LEAST_MITOSIS_S and first > 0 and stop < len(life)
        )
        if times_s[first] < free_s and found:
            found[-1].end = life.start + stop
        if brief or times_s[first] < free_s:
            continue
        full = bool(spindle[first:stop].max() >= FULL_SPINDLE_UM2)
        before = _fade(times_s, first)
        level = nucleus[before].max()
        nebd = before.start + int(np.flatnonzero(nucleus[before] >= FADED * level)[-1]) + 1
        if level < LEAST_NUCLEUS_UM2 or nebd > first:
            start, seen = first, False
        else:
            seen = times_s[nebd] - times_s[0] >= LEAST_INTACT_S
            start = nebd if seen else 0
        if not (seen or life.start or found):  # young pronuclei pass for a spindle now and then
            full = bool(np.median(spindle[first:stop]) >= FULL_SPINDLE_UM2)
        if full or seen:
            start += life.start
            found.append(Mitosis(cell, start, life.start + stop, start if seen else None, full))
        if full:
            free_s = times_s[start - life.start] + LEAST_CYCLE_S
    return found


def _joined(stretches: list[tuple[int, int]], times_s: Array) -> list[tuple[int, int]]:
    """A metaphase plate passes for a nucleus now and then, which does not end a mitosis."""
    joined: list[tuple[int, int]] = []
    for first, stop in stretches:
        if joined and times_s[first] - times_s[joined[-1][1]] <= LEAST_MITOSIS_S:
            first = joined.pop()[0]
        joined.append((first, stop))
    return joined
