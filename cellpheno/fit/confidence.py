"""Knowing when the fit is lost: the status of each frame, and the flags of an embryo."""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from cellpheno import polygon
from cellpheno.arrays import Array
from cellpheno.fit.course import PAST_FOUR, Course
from cellpheno.fit.evidence import View
from cellpheno.fit.series import after_long_gap

# Embryos in focus score 0.93 or more; blurred by 0.8 µm, they score about 0.83.
LEAST_CONFIDENCE = 0.89
MOST_POOR = 0.4  # of the frames; with more, the course cannot be followed
MOST_DOUBTFUL = 0.25
MOST_ASPECT = 2.8  # length over width; the wild type has 1.4 to 2


def usable(views: Sequence[View]) -> list[View]:
    """The clear views, if they are enough to go by."""
    clear = [view for view in views if view.confidence >= LEAST_CONFIDENCE]
    return clear if len(clear) >= (1 - MOST_POOR) * len(views) else list(views)


def frame_status(course: Course, stages: list[str], confidence: Array) -> list[str]:
    faults: list[dict[str, bool]] = [
        {"no_embryo": value == 0, "low_confidence": 0 < value < LEAST_CONFIDENCE}
        for value in confidence.tolist()
    ]
    for index, view in enumerate(course.views):
        faults[view.frame]["low_confidence"] |= index in course.doubted
        faults[view.frame] |= {
            "cut_by_edge": view.cut,
            "faint_wall": index in course.lineage.guessed,
        }
    past = stages.index(PAST_FOUR) if PAST_FOUR in stages else len(stages)
    for fault in faults[past:]:
        fault[PAST_FOUR] = True
    return [";".join(name for name, holds in fault.items() if holds) or "ok" for fault in faults]


def embryo_flags(status: list[str], shell: Array, course: Course, stages: list[str]) -> list[str]:
    """The faults that enough frames have to be the embryo's."""
    early = [each for each in status if PAST_FOUR not in each]

    def share(*faults: str) -> float:
        return float(np.mean([any(f in each for f in faults) for each in early or status]))

    axis = polygon.long_axis(shell)
    aspect = polygon.extent(shell, axis) / polygon.extent(shell, axis[::-1] * (-1, 1))
    before_gaps = compress(course.views, after_long_gap(course.times_s)[1:])
    flags = {
        "low_confidence": share("low_confidence", "no_embryo") > MOST_POOR or aspect > MOST_ASPECT,
        "cut_by_edge": share("cut_by_edge") > MOST_DOUBTFUL,
        "faint_wall": share("faint_wall") > MOST_DOUBTFUL,
        "long_gap": any(stages[view.frame] != PAST_FOUR for view in before_gaps),
        PAST_FOUR: not early,
    }
    return [flag for flag, holds in flags.items() if holds]
