"""Defects that need no controls, because they are plain or have a published limit."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import combinations

from cellpheno import polygon
from cellpheno.fit.result import CORRECTED, Part
from cellpheno.measure import cellular, nuclear
from cellpheno.measure.subject import Subject

# The larger daughter has 0.58 ± 0.013 of the area in the wild type, and 0.51 ± 0.03 where the
# spindle stays central (Jankele et al. 2021).
EQUAL_BELOW = 0.54
EXCESSIVE_ABOVE = 0.68
LEAST_SHARE_S = 60.0  # a new wall takes about this long to settle
P1_DELAY_S = 300.0  # the Worm Phenotype Ontology's limit
APART_UM = 3.0  # well beyond the gap at which envelopes count as touching
LAST_LOOK_S = 60.0  # before breakdown; seen apart only earlier, they may yet have met
UNDIVIDED_S = 600.0  # after breakdown; the wild type's wall has closed in about 400
# Each of these is at least half as long again as the wild type takes at 20 °C.
LONGEST_APART_S = 900.0
LONGEST_S = {"meeting": 700.0, "pronuclei": 1500.0, "one cell": 3000.0, "two cells": 1800.0}


@dataclass(frozen=True)
class Phenotype:
    name: str
    term: str  # of the Worm Phenotype Ontology
    evidence: str


def find_phenotypes(subject: Subject) -> list[Phenotype]:
    """Each defect once, with the first evidence for it."""
    found: dict[str, Phenotype] = {}
    for name, rule in RULES.items():
        for term, evidence in rule(subject):
            found.setdefault(name, Phenotype(name, f"WBPhenotype:{term}", evidence))
    return list(found.values())


Findings = Iterator[tuple[str, str]]


def _frames(frames: list[int]) -> str:
    return f"frames {min(frames)}-{max(frames)}"


def _span_s(subject: Subject, frames: list[int]) -> float:
    return subject.time_s(max(frames, default=0)) - subject.time_s(min(frames, default=0))


def _cytokinesis_failure(subject: Subject) -> Findings:
    for event in subject.embryo.events:
        if event.event == "furrow_regression" and event.is_sure:
            yield "0001130", f"{event.cell}'s furrow retreats from frame {event.frame}"
    # A later wall can be too faint to see, but the first parts the embryo's outline too.
    spindle, clock = min(subject.named("spindle", "P0"), default=None), subject.rough_s
    unseen = all("not_observed" in e.status for e in subject.embryo.events if e.event == "division")
    if spindle is not None and unseen and not subject.daughters_of("P0"):
        nuclei = subject.nuclei_in("P0").items()
        both = [
            f for f, held in nuclei if len(held) > 1 and clock[f] - clock[spindle] > UNDIVIDED_S
        ]
        if len(both) > 2 and clock[both[-1]] - clock[both[0]] >= nuclear.LASTING_S:
            yield "0001130", f"P0 holds two nuclei and no wall after mitosis, {_frames(both)}"


def _gap_um(subject: Subject, nuclei: list[Part]) -> float:
    pairs = combinations(nuclei, 2)
    return (
        min(float(polygon.distances(a.outline, b.outline).min()) for a, b in pairs)
        * subject.rough_um
    )


def _no_meeting(subject: Subject) -> Findings:
    stages, clock = subject.embryo.stages, subject.rough_s
    early = ("fertilised", "pseudocleavage")
    pairs = {
        f: held
        for f, held in subject.nuclei_in("P0").items()
        if len(held) > 1 and stages[f] in early
    }
    told = any(e.event == "meeting" and e.status == CORRECTED for e in subject.embryo.events)
    if told or "meeting" in stages or len(pairs) < 2:
        return
    last, nebd = max(pairs), subject.frame_of("nebd", "P0")
    gap_um = _gap_um(subject, pairs[last])
    at_breakdown = nebd is not None and (
        last == nebd - 1 or clock[nebd] - clock[last] <= LAST_LOOK_S
    )
    # With frames further apart than that, they might have met and broken down between two.
    if at_breakdown and gap_um >= APART_UM and clock[last + 1] - clock[last] <= 2 * LAST_LOOK_S:
        yield "0001153", f"the pronuclei break down apart, frames {last}-{nebd}"
    if (apart_s := _span_s(subject, list(pairs))) > LONGEST_APART_S:
        yield "0001153", f"the pronuclei stay apart for {apart_s:.0f} s, {_frames(list(pairs))}"


def _extra_nuclei(subject: Subject) -> Findings:
    for cell, usual in (("P0", 2), *((name, 1) for name in subject.first_daughters)):
        if (count := nuclear.nucleus_count(subject, cell)) > usual:
            frames = [f for f, n in nuclear.interphase_counts(subject, cell).items() if n >= count]
            # A cell that is two from the start may be two cells with a wall that does not show.
            if cell == "P0" or subject.frame_of("division", "P0") is not None:
                yield (
                    "0001165" if cell == "P0" else "0001143",
                    f"{cell} has {count:.0f} nuclei, {_frames(frames)}",
                )


def _first_division(subject: Subject, low: float, high: float) -> Findings:
    frames = cellular.daughter_areas_px(subject, subject.first_daughters)[:, 0].astype(int).tolist()
    share, clock = cellular.larger_share(subject), subject.rough_s
    # Two lobes of a pseudocleavage may be equal, so these must be seen to be born, or to divide.
    born = subject.frame_of("division", "P0") is not None
    real = born or any(subject.named("spindle", name) for name in subject.first_daughters)
    if (
        real
        and frames
        and clock[frames[-1]] - clock[frames[0]] >= LEAST_SHARE_S
        and low <= share < high
    ):
        yield "0000748", f"the larger daughter has {share:.3f} of the area, {_frames(frames)}"


def _p1_delay(subject: Subject) -> Findings:
    for event in ("nebd", "furrow", "division"):
        ab, p1 = (subject.frame_of(event, cell) for cell in ("AB", "P1"))
        if (late_s := subject.time_s(p1) - subject.time_s(ab)) > P1_DELAY_S:
            yield "0000046", f"P1's {event} is {late_s:.0f} s after AB's, frames {ab} and {p1}"
    # Until the movie ends, P1 may be seen not to have got there: by its nucleus, or its spindle.
    intact = list(nuclear.interphase_counts(subject, "P1"))
    waiting = [f for f in subject.named("spindle", "P1") if f not in subject.nuclei_in("P1")]
    for event, frames in (("nebd", intact), ("division", intact + waiting)):
        ab, last = subject.frame_of(event, "AB"), max(frames, default=None)
        if (late_s := subject.time_s(last) - subject.time_s(ab)) > P1_DELAY_S:
            yield "0000046", f"P1 has no {event} {late_s:.0f} s after AB's, frames {ab}-{last}"


def _arrest(subject: Subject) -> Findings:
    stages, early = subject.embryo.stages, ("fertilised", "pseudocleavage", "meeting")
    last = next(stage for stage in reversed(stages) if stage)
    if last in early:
        one_cell = [frame for frame, stage in enumerate(stages) if stage in early]
        waits = {
            "meeting": [frame for frame in one_cell if stages[frame] == "meeting"],
            "pronuclei": list(subject.nuclei_in("P0")),
            "one cell": one_cell,
        }
    elif last == "two_cells" and not any(
        subject.named("spindle", n) for n in subject.first_daughters
    ):
        waits = {"two cells": [frame for frame, stage in enumerate(stages) if stage == last]}
    else:
        return
    for state, frames in waits.items():
        if (wait_s := _span_s(subject, frames)) > LONGEST_S[state]:
            term = "0000040" if last in early else "0001100"
            yield term, f"no mitosis in {wait_s:.0f} s at {state}, {_frames(frames)}"


RULES: dict[str, Callable[[Subject], Findings]] = {
    "cytokinesis_failure": _cytokinesis_failure,
    "no_pronuclear_meeting": _no_meeting,
    "extra_nuclei": _extra_nuclei,
    "equal_first_division": lambda subject: _first_division(subject, 0, EQUAL_BELOW),
    "excessive_asymmetry": lambda subject: _first_division(subject, EXCESSIVE_ABOVE, 1),
    "p1_delay": _p1_delay,
    "arrest": _arrest,
}
