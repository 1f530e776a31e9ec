"""An embryo's development as a sequence of symbols, which is what a scenario's model reads."""

from dataclasses import dataclass

import numpy as np

from cellpheno import polygon
from cellpheno.measure import cellular, nuclear
from cellpheno.measure.phenotypes import EQUAL_BELOW, EXCESSIVE_ABOVE
from cellpheno.measure.subject import Subject

STEP_S = 20.0
ALONG_DEG = 35.0  # both divisions lie nearer than this to the long axis in par-3
ACROSS_DEG = 50.0  # and further than this in par-2


@dataclass(frozen=True)
class Signs:
    """What shows at one moment. None is not known, and in a model's state means anything."""

    phase: str | None
    furrow: bool | None = None  # before the first mitosis
    extra: bool | None = None  # nuclei
    sizes: str | None = None  # of the first two cells: equal, usual or extreme
    axes: str | None = None  # of their divisions: usual, across or along


def read_signs(subject: Subject) -> list[Signs]:
    """The signs every `STEP_S`, until the embryo is past four cells."""
    stages, clock, names = subject.embryo.stages, subject.rough_s, subject.first_daughters
    share = cellular.larger_share(subject)
    sizes = "equal" if share < EQUAL_BELOW else "extreme" if share > EXCESSIVE_ABOVE else "usual"
    begun = sorted(min(subject.named("spindle", name), default=len(stages)) for name in names)
    counts = {cell: nuclear.interphase_counts(subject, cell) for cell in ("P0", *names)}
    first_nucleus, axes = min(counts["P0"], default=len(stages)), _axes(subject)

    failed = subject.frame_of("furrow_regression", "P0") or [*stages, "undivided"].index(
        "undivided"
    )

    def at(frame: int) -> Signs:
        if frame >= failed:  # what follows a failed division is too varied to model
            return Signs("undivided")
        match stage := stages[frame]:
            case "fertilised" | "pseudocleavage" | "meeting":
                phase = (
                    "met" if stage == "meeting" else "apart" if frame >= first_nucleus else "empty"
                )
                extra = counts["P0"][frame] > 2 if counts["P0"].get(frame, 0) > 1 else None
                return Signs(phase, stage == "pseudocleavage", extra)
            case "two_cells" | "three_cells":
                phase = ("two", "one_ahead", "both")[sum(frame >= start for start in begun)]
                held = [counts[name][frame] for name in names if frame in counts[name]]
                extra = max(held) > 1 if held else None
                shown = sizes if share > 0 else None
                return Signs(phase, None, extra, shown, axes if phase == "both" else None)
            case "four_cells":
                return Signs("four")
        return Signs(stage or None)

    frames = np.searchsorted(clock, np.arange(clock[0], clock[-1] + 1, STEP_S)).clip(
        0, len(clock) - 1
    )
    return [at(frame) for frame in frames.tolist() if stages[frame] != "past_four_cells"]


def _axes(subject: Subject) -> str | None:
    """By the line from each cell's one daughter to her other, when they are born."""
    angles_deg = []
    for name in subject.first_daughters:
        daughters = [subject.named("cell", each) for each in subject.daughters_of(name)]
        if len(daughters) != 2 or not all(daughters):
            return None
        first, second = (polygon.centre(each[min(each)].outline) for each in daughters)
        angles_deg.append(subject.angle_deg(second - first))
    return (
        "along"
        if max(angles_deg) < ALONG_DEG
        else "across"
        if min(angles_deg) > ACROSS_DEG
        else "usual"
    )
