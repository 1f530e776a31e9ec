"""Traits of the cells, their spindles and their furrows."""

from itertools import combinations
from math import nan

import numpy as np

from cellpheno import polygon
from cellpheno.arrays import Array
from cellpheno.fit.result import Part
from cellpheno.lineage import NAMES
from cellpheno.measure.subject import Subject, median

NEAR_S = 40.0  # a spindle seen further from the moment that is asked for has another length
METAPHASE_S = 120.0  # before the furrow
SETTLED_S = (100.0, 400.0)  # after the fourth cell is born
APART_UM = 1.0  # outlines closer than this share a wall
LEAST_CONTACT_UM = 4.0  # less is a corner at which cells meet
WATCHED_S = 300.0  # before the meeting, to say that there was no pseudocleavage


def _spindle(subject: Subject, cell: str, before_s: float) -> Part | None:
    """The spindle in the frame nearest to so long before the cell's furrow."""
    if (furrow := subject.frame_of("furrow", cell)) is None:
        return None
    spindles, clock = subject.named("spindle", cell), subject.rough_s
    misses_s = {
        f: abs(clock[furrow] - before_s - clock[f])
        for f in spindles
        if f <= furrow and not subject.is_cut(f)
    }
    nearest = min(misses_s, key=misses_s.__getitem__, default=None)
    return spindles[nearest] if nearest is not None and misses_s[nearest] <= NEAR_S else None


def spindle_length_um(subject: Subject, cell: str, before_s: float = 0) -> float:
    if (spindle := _spindle(subject, cell, before_s)) is None:
        return nan
    return polygon.extent(spindle.outline, polygon.long_axis(spindle.outline)) * subject.um


def spindle_elongation_um(subject: Subject, cell: str) -> float:
    return spindle_length_um(subject, cell) - spindle_length_um(subject, cell, METAPHASE_S)


def spindle_position(subject: Subject, cell: str) -> float:
    spindle = _spindle(subject, cell, 0)
    return subject.percent(subject.at_rest(spindle)) if spindle else nan


def spindle_angle_deg(subject: Subject, cell: str) -> float:
    spindle = _spindle(subject, cell, 0)
    return subject.angle_deg(polygon.long_axis(spindle.outline)) if spindle else nan


def _wall(subject: Subject, first: Part, second: Part) -> tuple[Array, float]:
    """The points of one cell's outline that lie against another cell, and their length."""
    near = polygon.distances(first.outline, second.outline) * subject.rough_um <= APART_UM
    steps_px = np.hypot(*(np.roll(first.outline, 1, 0) - first.outline).T)
    return first.outline[near], float(steps_px[near].sum())


def _new_wall(subject: Subject, cell: str) -> tuple[Array, float] | None:
    frame = subject.frame_of("division", cell)
    pair = [subject.named("cell", name).get(frame or -1) for name in subject.daughters_of(cell)]
    if (
        frame is None
        or subject.is_cut(frame)
        or len(pair) != 2
        or pair[0] is None
        or pair[1] is None
    ):
        return None
    points, length_px = _wall(subject, pair[0], pair[1])
    return (points - subject.embryo.drift[frame], length_px) if len(points) else None


def furrow_position(subject: Subject) -> float:
    wall = _new_wall(subject, "P0")
    return subject.percent(wall[0].mean(0)) if wall else nan


def furrow_speed(subject: Subject, cell: str) -> float:
    wall, taken_s = (
        _new_wall(subject, cell),
        subject.elapsed_s(("furrow", cell), ("division", cell)),
    )
    return wall[1] / 2 * subject.um * 60 / taken_s if wall and taken_s > 0 else nan


def pseudocleavage_depth(subject: Subject) -> float:
    """Needs the minutes before the meeting, in which there is a pseudocleavage if there is one."""
    dents_px, clock = subject.embryo.dents_px, subject.rough_s
    frame, meeting = subject.frame_of("pseudocleavage", "P0"), subject.frame_of("meeting", "P0")
    if frame is not None:
        return float(100 * dents_px[frame] / subject.width_px) * subject.whole
    if meeting is None or clock[meeting] - clock[0] < WATCHED_S:
        return nan
    return float(100 * np.nanmax(dents_px) / subject.width_px) * subject.whole


def daughter_areas_px(subject: Subject, names: tuple[str, str]) -> Array:
    """Rows of frame and two areas, from the cells' birth until AB furrows, or else either."""
    first, second = (subject.named("cell", name) for name in names)
    furrows = [
        subject.frame_of("furrow", name) for name in (names[:1] if names[0] == "AB" else names)
    ]
    last = min((frame for frame in furrows if frame is not None), default=np.inf)
    frames = [
        frame for frame in first if frame in second and frame <= last and not subject.is_cut(frame)
    ]
    rows = [(f, polygon.area(first[f].outline), polygon.area(second[f].outline)) for f in frames]
    return np.reshape(rows, (-1, 3))


def area_share(subject: Subject, names: tuple[str, str]) -> float:
    _, first, second = daughter_areas_px(subject, names).T
    return median((first / (first + second)).tolist())


def larger_share(subject: Subject) -> float:
    return 0.5 + abs(area_share(subject, subject.first_daughters) - 0.5)


def area_um2(subject: Subject, cell: str) -> float:
    areas_px = daughter_areas_px(subject, ("AB", "P1"))[:, 1 if cell == "AB" else 2]
    return median(areas_px.tolist()) * subject.um**2


def _settled_frames(subject: Subject) -> list[int]:
    frames = [frame for frame, stage in enumerate(subject.embryo.stages) if stage == "four_cells"]
    ages_s = subject.rough_s[frames] - subject.rough_s[frames[:1]]
    settled = [
        f for f, age_s in zip(frames, ages_s, strict=True) if SETTLED_S[0] <= age_s <= SETTLED_S[1]
    ]
    settled = [frame for frame in settled if not subject.is_cut(frame)]
    return settled[:: len(settled) // 5 + 1]


def contact_count(subject: Subject) -> float:
    counts: list[float] = []
    for frame in _settled_frames(subject):
        cells = [part for part in subject.frames[frame] if part.kind == "cell"]
        walls_um = [_wall(subject, *pair)[1] * subject.rough_um for pair in combinations(cells, 2)]
        counts.append(sum(length_um >= LEAST_CONTACT_UM for length_um in walls_um))
    return sorted(counts)[len(counts) // 2] if counts else nan


def contact_um(subject: Subject, first: str, second: str) -> float:
    cells = {name: subject.named("cell", name) for name in NAMES[3:]}
    frames = [f for f in _settled_frames(subject) if all(f in each for each in cells.values())]
    return (
        median([_wall(subject, cells[first][f], cells[second][f])[1] for f in frames]) * subject.um
    )
