"""Which frames a person should look at first."""

from collections.abc import Collection, Sequence

import numpy as np

from cellpheno.arrays import Array, spread
from cellpheno.fit.confidence import LEAST_CONFIDENCE
from cellpheno.fit.course import PAST_FOUR
from cellpheno.fit.result import Embryo

# Added to a frame's lack of confidence, which is 1 where the fit leaves a frame out.
FAULTS = {"faint_wall": 1.0, "no_embryo": 0.5}
DOUBTFUL_EVENT = 2.0  # a trait rests on it, where one frame's outline counts for little
MOST_LACK = 1.5
APART = 0.03  # of the movie: a neighbour would show the same fault


def doubts(embryos: Sequence[Embryo], frame_count: int) -> tuple[Array, list[str]]:
    """How little each frame is to be trusted, and why."""
    scores, reasons = np.zeros(frame_count), ["unchecked"] * frame_count

    def note(frame: int, score: float, reason: str) -> None:
        if score > scores[frame]:
            scores[frame], reasons[frame] = score, reason

    for embryo in embryos:
        lacks = np.minimum((1 - embryo.confidence) / (1 - LEAST_CONFIDENCE), MOST_LACK)
        for frame, (status, lack) in enumerate(zip(embryo.frame_status, lacks, strict=True)):
            if PAST_FOUR in status:
                continue
            seen = embryo.confidence[frame] > 0
            note(frame, lack * seen, f"confidence {embryo.confidence[frame]:.2f}")
            for fault in FAULTS.keys() & status.split(";"):
                note(frame, lack * seen + FAULTS[fault], fault)
        for event in embryo.events:
            if event.frame is not None and not event.is_sure:
                note(event.frame, DOUBTFUL_EVENT + 1, f"doubtful {event.event} of {event.cell}")
    return scores, reasons


def least_certain(scores: Array, checked: Collection[int]) -> list[int]:
    """The worst frame of each stretch, worst first. With no scores, frames far from each other."""
    order = np.argsort(-scores, kind="stable").tolist()
    if not scores.any():
        order = [frame for level in range(1, 8) for frame in spread(len(scores), 2**level + 1)]
    taken, reach = list[int](), APART * len(scores)
    for frame in order:
        if frame not in checked and all(abs(frame - other) > reach for other in taken):
            taken.append(frame)
    return taken
