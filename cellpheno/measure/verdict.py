"""Normal, abnormal or undetermined. Normal needs every check to have been possible."""

from math import isnan

from cellpheno.measure import nuclear
from cellpheno.measure.phenotypes import find_phenotypes
from cellpheno.measure.scenarios import NONE, find_scenario
from cellpheno.measure.signs import read_signs
from cellpheno.measure.subject import Subject
from cellpheno.table import Row

# With no clock, P1's delay is judged against AB's cycle: 300 s in about 850.
MOST_CYCLE_RATIO = 1.35


def judge(subject: Subject, traits: Row) -> Row:
    """The columns verdict, phenotypes, phenotype_ids, evidence and scenario."""
    if flags := subject.embryo.flags:  # any of them can make a wild type look abnormal
        return {"verdict": "undetermined", "evidence": "; ".join(flags).replace("_", " ")}
    phenotypes, scenario = find_phenotypes(subject), find_scenario(read_signs(subject))
    names = [each.name for each in phenotypes]
    if scenario == "failed_cytokinesis" and "cytokinesis_failure" not in names:
        scenario = ""  # it rests on a mitosis that is in doubt
    if phenotypes:
        return {
            "verdict": "abnormal",
            "phenotypes": ";".join(names),
            "phenotype_ids": ";".join(each.term for each in phenotypes),
            "evidence": "; ".join(each.evidence for each in phenotypes),
            "scenario": NONE if scenario == "wild_type" else scenario,
        }
    if doubts := [doubt for doubt, holds in _doubts(subject, traits, scenario).items() if holds]:
        shown = scenario if scenario == NONE else ""
        return {"verdict": "undetermined", "evidence": "; ".join(doubts), "scenario": shown}
    return {"verdict": "normal", "scenario": scenario}


def _doubts(subject: Subject, traits: Row, scenario: str) -> dict[str, bool]:
    embryo, timed = subject.embryo, subject.calibration.interval_s is not None
    unseen = [cell for cell in ("P0", "AB", "P1") if subject.frame_of("division", cell) is None]
    counts = [nuclear.nucleus_count(subject, cell) for cell in ("AB", "P1")]
    return {
        "the pronuclei were not seen together": "meeting" not in embryo.stages,
        f"no division of {', '.join(unseen)} was seen": bool(unseen),
        "the nuclei of AB and P1 were not both seen": not unseen and counts != [1, 1],
        "the sizes of AB and P1 were not seen": not unseen and isnan(traits["ab_area_share"]),
        "the anterior cell is the smaller": traits["ab_area_share"] < 0.5,
        "P1 divides before AB": traits["p1_ab_cycle_ratio"] < 0.95,
        "P1 may be late, and there is no clock": not (
            timed or unseen or traits["p1_ab_cycle_ratio"] <= MOST_CYCLE_RATIO
        ),
        "its course fits no known scenario": scenario == NONE,
    }
