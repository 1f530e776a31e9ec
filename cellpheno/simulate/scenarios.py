"""Abnormal courses of development, each as a change to a wild-type plan.

Severity runs from 0, the mildest form, to 1. A graded defect at 0 is within the normal range.
"""

from collections.abc import Callable
from dataclasses import replace
from math import inf

from cellpheno.simulate.plan import Plan, wild_type

NEVER_S = 1e6


def _towards(normal: float, abnormal: float, severity: float) -> float:
    return normal + severity * (abnormal - normal)


def _par_2(plan: Plan, severity: float) -> Plan:
    """An equal first division, and daughters that divide together, both across the long axis."""
    p1 = plan.p1.delayed(severity * (plan.ab.nebd_s - plan.p1.nebd_s))
    return replace(
        plan,
        p0=replace(plan.p0, share=_towards(plan.p0.share, 0.5, severity)),
        p1=replace(p1, share=_towards(p1.share, 0.5, severity)),
        arrangement="across" if severity >= 0.5 else "rhombus",
    )


def _par_3(plan: Plan, severity: float) -> Plan:
    """The same, but both along the long axis, and the pronuclei meet near the middle."""
    return replace(
        _par_2(plan, severity),
        meeting_pct=_towards(plan.meeting_pct, 55, severity),
        arrangement="along" if severity >= 0.5 else "rhombus",
    )


def _failed_cytokinesis(plan: Plan, severity: float) -> Plan:
    """The first furrow retreats: when all but closed at 0, and under half way at 1."""
    early_s = _towards(plan.p0.furrow_s, plan.p0.closed_s, 0.4)
    p0 = replace(plan.p0, regress_s=_towards(plan.p0.closed_s + 60, early_s, severity))
    return replace(plan, p0=p0, p1=plan.ab, end_s=plan.ab.furrow_s)


def _no_meeting(plan: Plan, severity: float) -> Plan:
    """The female pronucleus stops short: half way at 0, and where she formed at 1."""
    return replace(plan, meeting_s=inf, female_travel=0.5 * (1 - severity))


def _misplaced_spindle(plan: Plan, severity: float) -> Plan:
    """The first spindle lies too far back, and askew, so that P1 is small."""
    p0 = replace(plan.p0, share=_towards(plan.p0.share, 0.74, severity))
    return replace(plan, p0=p0, tilt=0.5 * severity * (-1) ** plan.seed)


def _p1_delay(plan: Plan, severity: float) -> Plan:
    delay_s = 600 * severity
    return replace(plan, p1=plan.p1.delayed(delay_s), end_s=plan.end_s + delay_s)


def _extra_pronuclei(plan: Plan, severity: float) -> Plan:
    return replace(plan, extra_pronuclei=1 + (severity > 0.5))


def _karyomeres(plan: Plan, severity: float) -> Plan:
    """AB and P1 each form several small nuclei."""
    return replace(plan, nuclei_a_daughter=2 + round(2 * severity))


def _no_pseudocleavage(plan: Plan, severity: float) -> Plan:
    depth = plan.pseudocleavage_depth * (1 - severity)
    return replace(plan, pseudocleavage_depth=depth, ruffling=1 - severity)


def _one_cell_arrest(plan: Plan, severity: float) -> Plan:
    """The pronuclei meet, and never break down. Above 0.5 they never form."""
    stalled = replace(plan, **{n: getattr(plan, n).delayed(NEVER_S) for n in ("p0", "ab", "p1")})
    stalled = replace(stalled, end_s=plan.start_s + 3300)
    if severity <= 0.5:
        return stalled
    return replace(_no_pseudocleavage(stalled, 1), appear_s=NEVER_S, meeting_s=inf)


SCENARIOS: dict[str, Callable[[Plan, float], Plan]] = {
    "wild_type": lambda plan, severity: plan,
    "par_2": _par_2,
    "par_3": _par_3,
    "failed_cytokinesis": _failed_cytokinesis,
    "no_meeting": _no_meeting,
    "misplaced_spindle": _misplaced_spindle,
    "p1_delay": _p1_delay,
    "extra_pronuclei": _extra_pronuclei,
    "karyomeres": _karyomeres,
    "no_pseudocleavage": _no_pseudocleavage,
    "one_cell_arrest": _one_cell_arrest,
}


def plan_of(scenario: str, seed: int, severity: float = 1.0) -> Plan:
    return SCENARIOS[scenario](wild_type(seed), severity)
