"""The numbers that describe a whole embryo."""

import numpy as np

from cellpheno import polygon
from cellpheno.measure.subject import Subject
from cellpheno.measure.table import Row

SPEED_WINDOW_S = 20.0
COARSEST_S = 30.0  # a longer step blurs the fast phase, which lasts about a minute
FAST_PHASE_S = 60.0


def traits(subject: Subject) -> Row:
    embryo, whole = subject.embryo, subject.whole
    width_px = polygon.extent(embryo.shell, subject.axis[::-1] * (-1, 1))
    tip = embryo.poles[0].tolist() if embryo.anterior_cue and whole else (None, None)
    return {
        "length_um": subject.in_um(subject.length_px) if whole else None,
        "width_um": subject.in_um(width_px) if whole else None,
        "anterior_x_px": tip[0],
        "anterior_y_px": tip[1],
        "female_peak_speed_um_per_min": female_peak_speed(subject),
        "meeting_position_pct": meeting_position(subject),
        "ab_area_share": ab_area_share(subject),
        "ab_cycle_s": subject.elapsed_s(("furrow", "P0"), ("furrow", "AB")),
        "p1_cycle_s": subject.elapsed_s(("furrow", "P0"), ("furrow", "P1")),
        "ab_p1_asynchrony_s": subject.elapsed_s(("furrow", "AB"), ("furrow", "P1")),
    }


def female_peak_speed(subject: Subject) -> float | None:
    """Her highest speed along the long axis over 20 s, if her approach was watched throughout."""
    meeting, times_s = subject.frame_of("meeting", "P0"), subject.calibration.times_s
    end = subject.frame_of("nebd", "P0") if meeting is None else meeting
    path = [
        part for frame, part in subject.named("nucleus", "female").items() if frame <= (end or -1)
    ]
    if times_s is None or end is None or len(path) < 2:
        return None
    seen_s = times_s[[part.frame for part in path]]
    along_px = np.array([subject.at_rest(part) @ subject.axis for part in path])
    steps_s = np.diff(np.append(seen_s, times_s[end]))
    late = seen_s + steps_s > times_s[end] - FAST_PHASE_S
    if times_s[end] - seen_s[0] < FAST_PHASE_S or steps_s[late].max() > COARSEST_S:
        return None
    starts = seen_s + SPEED_WINDOW_S <= seen_s[-1]
    later_px = np.interp(seen_s[starts] + SPEED_WINDOW_S, seen_s, along_px)
    earlier_px = np.interp(seen_s[1:] - SPEED_WINDOW_S, seen_s, along_px)
    moves_px = np.abs(np.append(later_px - along_px[starts], along_px[1:] - earlier_px))
    return subject.in_um(float(moves_px.max()) * 60 / SPEED_WINDOW_S)


def meeting_position(subject: Subject) -> float | None:
    """Where the envelopes touch: between the centres, in the ratio of the radii."""
    frame = subject.frame_of("meeting", "P0")
    nuclei = [p for p in subject.embryo.parts if p.frame == frame and p.kind == "nucleus"]
    pair = [part for part in nuclei if part.name in ("female", "male")] or nuclei
    if len(pair) != 2:
        return None
    radii = [polygon.area(part.outline) ** 0.5 for part in pair]
    return subject.percent(np.average([subject.at_rest(part) for part in pair], 0, radii[::-1]))


def ab_area_share(subject: Subject) -> float | None:
    """The median from P0's division to AB's furrow, or over as much of that as the movie has."""
    ab, p1 = subject.named("cell", "AB"), subject.named("cell", "P1")
    furrow = subject.frame_of("furrow", "AB")
    frames = [frame for frame in ab if frame in p1 and (furrow is None or frame <= furrow)]
    if not frames or not subject.whole:
        return None
    areas = np.array([[polygon.area(cell[frame].outline) for cell in (ab, p1)] for frame in frames])
    return float(np.median(areas[:, 0] / areas.sum(1)))
