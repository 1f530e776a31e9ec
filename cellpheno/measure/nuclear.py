"""Traits of the pronuclei and the nuclei."""

from math import nan

import numpy as np

from cellpheno import polygon
from cellpheno.arrays import Array
from cellpheno.fit.result import TEMPLATE_FIT, Part
from cellpheno.fit.series import BRIEF_S, after_long_gap
from cellpheno.measure.subject import Subject, median

SPEED_WINDOW_S = 20.0
COARSEST_S = 33.0  # a longer step blurs the fast phase, which lasts about a minute
FAST_PHASE_S = 60.0  # before the meeting
SLOW_PHASE_S = (240.0, 80.0)  # before the meeting
LAST_S = 100.0  # before breakdown, a nucleus is at its full size
LASTING_S = 120.0  # a nucleus that shows for less may be a patch without granules
ASTERS_S = 120.0  # for so long after birth, an aster may pass for a nucleus


def diameter_px(part: Part) -> float:
    return float(2 * np.sqrt(polygon.area(part.outline) / np.pi))


def _whole(subject: Subject, name: str) -> list[Part]:
    """A nucleus, in the frames that show all of it."""
    return [p for p in subject.named("nucleus", name).values() if not subject.is_clipped(p)]


def _approach(subject: Subject, name: str) -> tuple[Array, Array, float]:
    """A pronucleus's times and places along the axis until it meets, or breaks down; and when."""
    end = subject.frame_of("meeting", "P0")
    if end is None and "meeting" not in subject.embryo.stages:
        end = subject.frame_of("nebd", "P0")
    path = [part for part in _whole(subject, name) if part.frame <= (end or -1)]
    times_s = np.array([subject.time_s(part.frame) for part in path])
    return times_s, np.array([subject.at_rest(p) @ subject.axis for p in path]), subject.time_s(end)


def peak_speed(subject: Subject, name: str) -> float:
    times_s, along_px, end_s = _approach(subject, name)
    if len(times_s) < 2 or not end_s - times_s[0] >= FAST_PHASE_S:
        return nan
    steps_s = np.diff(np.append(times_s, end_s))
    if steps_s[times_s + steps_s > end_s - FAST_PHASE_S].max() > COARSEST_S:
        return nan
    moves_px = [
        np.interp(times_s + by_s, times_s, along_px) - along_px
        for by_s in (-SPEED_WINDOW_S, SPEED_WINDOW_S)
    ]
    return float(np.abs(moves_px).max()) * subject.um * 60 / SPEED_WINDOW_S


def slow_speed(subject: Subject) -> float:
    times_s, along_px, end_s = _approach(subject, "female")
    slow = (end_s - SLOW_PHASE_S[0] <= times_s) & (times_s <= end_s - SLOW_PHASE_S[1])
    return abs(_slope(times_s[slow], along_px[slow])) * subject.um * 60


def growth(subject: Subject, name: str) -> float:
    times_s, _, _ = _approach(subject, name)
    parts = _whole(subject, name)[: len(times_s)]
    return _slope(times_s, np.array([diameter_px(part) for part in parts])) * subject.um * 60


def _slope(times_s: Array, values: Array) -> float:
    watched = len(times_s) > 2 and np.ptp(times_s) >= LAST_S
    return float(np.polyfit(times_s, values, 1)[0]) if watched else nan


def full_diameter_um(subject: Subject, name: str, cell: str) -> float:
    if (nebd := subject.frame_of("nebd", cell)) is None:
        return nan
    parts, clock = _whole(subject, name), subject.rough_s
    late = [diameter_px(part) for part in parts if 0 < clock[nebd] - clock[part.frame] <= LAST_S]
    return median(late) * subject.um


def _pair(subject: Subject, frame: int | None) -> list[Part]:
    nuclei = subject.nuclei_in("P0").get(frame or -1, [])
    named = [part for part in nuclei if part.name in ("female", "male")]
    pair = named if len(named) == 2 else nuclei
    return pair if len(pair) == 2 and not any(map(subject.is_clipped, pair)) else []


def _first_pair(subject: Subject) -> list[Part]:
    """The pronuclei as they meet, unless the frames are so far apart that they have moved on."""
    frame, clock = subject.frame_of("meeting", "P0"), subject.rough_s
    return _pair(subject, frame) if frame and clock[frame] - clock[frame - 1] <= BRIEF_S else []


def _last_pair(subject: Subject) -> list[Part]:
    """The pronuclei, together, in one of the last frames before they break down."""
    nebd, clock = subject.frame_of("nebd", "P0"), subject.rough_s
    if nebd is None:
        return []
    late = (
        f for f in range(nebd - 1, 0, -1) if f == nebd - 1 or clock[nebd] - clock[f] <= FAST_PHASE_S
    )
    met = (frame for frame in late if subject.embryo.stages[frame] == "meeting")
    return next(filter(None, (_pair(subject, frame) for frame in met)), [])


def _touch_pct(subject: Subject, pair: list[Part]) -> float:
    """Where the envelopes touch: between the centres, in the ratio of the radii."""
    if not pair:
        return nan
    centres = [subject.at_rest(part) for part in pair]
    return subject.percent(np.average(centres, 0, [diameter_px(part) for part in pair[::-1]]))


def meeting_position(subject: Subject) -> float:
    return _touch_pct(subject, _first_pair(subject))


def centration_position(subject: Subject) -> float:
    return _touch_pct(subject, _last_pair(subject))


def rotation_deg(subject: Subject) -> float:
    before, after = _first_pair(subject), _last_pair(subject)
    # Unless one of them was followed all the way, a turn cannot be told from its supplement.
    followed = [order for order in (after, after[::-1]) if _share_a_label(before, order)]
    if not followed:
        return nan
    pairs = (before, followed[0])
    first, last = (complex(*(subject.at_rest(b) - subject.at_rest(a))) for a, b in pairs)
    return abs(float(np.angle(last / first, deg=True)))


def _share_a_label(first: list[Part], second: list[Part]) -> bool:
    """At the same place in both."""
    return any(a.label == b.label for a, b in zip(first, second, strict=False))


def interphase_counts(subject: Subject, cell: str) -> dict[int, int]:
    """How many nuclei a cell shows, in each frame of its first interphase that shows any."""
    clock, born = subject.rough_s, min(subject.named("cell", cell), default=0)
    spindle = min(subject.named("spindle", cell), default=len(clock))
    shown = np.array(list(subject.named("cell", cell)) or [0])
    spindle = min([spindle, *shown[after_long_gap(clock[shown])]])  # which a gap may hide
    settled_s = clock[born] + ASTERS_S if cell != "P0" else -np.inf
    return {
        frame: len(nuclei)
        for frame, nuclei in subject.nuclei_in(cell).items()
        if frame < spindle and clock[frame] >= settled_s and frame in subject.named("cell", cell)
    }


def nucleus_count(subject: Subject, cell: str) -> float:
    """The most nuclei that show together for two minutes, and for a third of the frames."""
    if TEMPLATE_FIT in subject.embryo.flags:
        return nan
    counts = interphase_counts(subject, cell)
    steps_s = np.diff(subject.rough_s)
    needed = max(LASTING_S / np.median(steps_s) if len(steps_s) else np.inf, len(counts) / 3, 3)
    ordered = sorted(counts.values(), reverse=True)
    return ordered[int(np.ceil(needed - 1e-6)) - 1] if len(ordered) >= needed else nan
