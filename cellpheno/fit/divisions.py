"""Which lines across a cell are divisions. One frame cannot tell them from a pseudocleavage."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from cellpheno import classes
from cellpheno.arrays import Array
from cellpheno.fit.evidence import View
from cellpheno.fit.lineage import Lineage, Split
from cellpheno.fit.mitosis import LEAST_NUCLEUS_UM2, contents, without_nuclei
from cellpheno.fit.partition import BREAK_EVEN, STEP_UM, carry, contacts, find_basins
from cellpheno.fit.series import after_long_gap, between

CLOSED_UM = 1.0  # a wall that lacks no more than this, beyond its usual lack, looks closed
FAINTEST = 0.35
OPEN_UM = 6.0  # a first wall that lacks this much needs a spindle to vouch for it
SETTLED_S = 300.0  # no furrow stands half open for so long, so such a wall is closed but faint
SPINDLE_WITHIN_S = 400.0
LONGEST_PSEUDOCLEAVAGE_S = 500.0
GONE_S = 60.0
HELD_S = 300.0  # a wall that stayed closed for so long did divide the cell, even if it then fails


def settle_divisions(views: Sequence[View], lineage: Lineage) -> None:
    """Leave only true divisions in a lineage, each starting when its wall closes."""
    for split in reversed(list(lineage.splits)):
        if split.end is None and split.mother in lineage.roots and len(lineage.present(-1)) == 2:
            _end_if_gone(views, lineage, split)
        closed = _closing(views, lineage, split)
        stop = len(views) if split.end is None else split.end
        lineage.fuse(split, max(split.start, stop if closed is None else closed))
        if closed is None:
            lineage.splits.remove(split)
        elif closed < split.start:
            _carry_back(views, lineage, split)


def _end_if_gone(views: Sequence[View], lineage: Lineage, split: Split) -> None:
    """A young first wall that is gone when the movie stops had no time to be decoded as lost."""
    end = len(views)
    while end - 1 > split.start:
        length, support = contacts(lineage.labels[end - 1], views[end - 1].wall())
        if support.sum() >= BREAK_EVEN * length.sum():
            break
        end -= 1
    young = views[end - 1].time_s - views[split.start].time_s < LONGEST_PSEUDOCLEAVAGE_S
    if young and end < len(views) - 1 and views[-1].time_s - views[end - 1].time_s >= GONE_S:
        split.end = end
        lineage.fuse(replace(split, start=end), len(views))


def _closing(views: Sequence[View], lineage: Lineage, split: Split) -> int | None:
    """The view in which the wall closed: 0 if before the movie, None if never."""
    times_s = np.array([view.time_s for view in views])
    stop = len(views) if split.end is None else split.end
    lasts_s = times_s[stop - 1] - times_s[split.start]
    watched = range(split.start, min(stop, between(times_s, split.start, 0, 1.5 * SETTLED_S).stop))
    lines = [_line(views[index], lineage, split, index) for index in watched]
    shut = _first_shut(lines, settled=lasts_s >= SETTLED_S)
    if any(other.mother in split.daughters for other in lineage.splits):
        lasts_s = np.inf
    elif shut is None:
        # A still has no course to judge by, and its walls are seldom whole.
        return 0 if len(views) == 1 and len(lineage.present(0)) > 2 else None
    closed = split.start + (shut or 0)
    gaping = np.median([(line < FAINTEST).sum() for line in lines]) * STEP_UM / 2 > OPEN_UM

    recent = between(times_s, closed, SPINDLE_WITHIN_S, 0)
    areas_um2 = contents(
        views, lineage.labels, range(len(views))[recent], lineage.family(split.mother)
    )
    unseen = after_long_gap(times_s)[recent.start : closed + 1].any()
    after_mitosis = unseen or without_nuclei(areas_um2, times_s[recent]).any()
    if split.end is not None:
        held = times_s[stop - 1] - times_s[closed] >= HELD_S
        return closed if after_mitosis and held else None
    if lasts_s < np.inf and not after_mitosis and gaping and len(lineage.present(-1)) == 2:
        return None
    if after_mitosis or closed == 0:
        return closed
    # With no spindle before it, it is a wall that was there and did not show, or none at all.
    if split.start and lasts_s < LONGEST_PSEUDOCLEAVAGE_S and len(lineage.present(closed)) == 2:
        return None
    if split.start == 0 or split.mother in lineage.present(0):
        nucleated = np.median(areas_um2[0]) >= LEAST_NUCLEUS_UM2
        return 0 if nucleated else closed
    return closed if lasts_s >= SETTLED_S else None


def _line(view: View, lineage: Lineage, split: Split, index: int) -> Array:
    """The wall's probability on both sides of each step of the line between the daughters."""
    sides = np.zeros(256, np.uint8)
    for side, daughter in enumerate(split.daughters, start=1):
        sides[lineage.family(daughter)] = side
    near, flat = np.ones((3, 3), np.uint8), sides[lineage.labels[index]].ravel()
    wall = cv2.dilate(view.p(classes.WALL), near)
    steps = [(np.flatnonzero(flat[by:] * flat[:-by] == 2), by) for by in (1, wall.shape[1])]
    return np.concatenate([wall.flat[at + side] for at, by in steps for side in (0, by)])


def _first_shut(lines: list[Array], *, settled: bool) -> int | None:
    """The first line that is as whole as the wall will ever be, however faint that is."""
    later = np.concatenate(lines[len(lines) // 3 :])
    level = max(np.median(later) if len(later) else 1, FAINTEST if settled else 2 * FAINTEST)
    lacks_um = (
        np.array([np.clip(1.75 - 2.5 * line / level, 0, 1).sum() for line in lines]) * STEP_UM / 2
    )
    usual_um = np.median(lacks_um[len(lines) // 3 :]) if settled else min(*lacks_um, CLOSED_UM)
    return next(iter(np.flatnonzero(lacks_um <= usual_um + CLOSED_UM).tolist()), None)


def _carry_back(views: Sequence[View], lineage: Lineage, split: Split) -> None:
    """Draw a wall in the views before it first showed."""
    for index in reversed(range(split.start)):
        view, labels, later = views[index], lineage.labels[index].copy(), lineage.labels[index + 1]
        own = labels == split.mother
        daughters = later * np.isin(later, split.daughters)
        labels[own] = carry(daughters, find_basins(view) * own, view.wall())[own]
        lineage.labels[index] = labels
        lineage.guessed.add(index)
    split.start = 0
