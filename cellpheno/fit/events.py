"""The events of a course, with a row too for each usual one that was not seen."""

import numpy as np

from cellpheno.fit.course import Course
from cellpheno.fit.furrows import deepest_pseudocleavage
from cellpheno.fit.mitosis import Mitosis
from cellpheno.fit.result import Event
from cellpheno.fit.series import after_long_gap
from cellpheno.lineage import DAUGHTERS

GAP = 1.5  # usual intervals: after a longer wait, an event may have happened unseen
LOST_S = 30.0
OVERDUE_S = 200.0
QUICKEST_FURROW_S = 50.0  # from the last smooth outline to a closed wall; 100 is usual


def list_events(course: Course, names: dict[int, str]) -> list[Event]:
    times_s, gaps = course.times_s, after_long_gap(course.times_s)
    usual_s = np.median(np.diff(times_s)) if len(times_s) > 1 else 0

    def event(kind: str, cell: str, index: int | None, *, doubtful: bool = False) -> Event:
        if index is None:
            return Event(kind, cell, None, "not_observed")
        doubtful |= times_s[index] - times_s[index - 1] > max(GAP * usual_s, usual_s + LOST_S)
        doubtful |= gaps[index]
        return Event(kind, cell, course.views[index].frame, "low_confidence" if doubtful else "ok")

    dents, pronuclei = course.early_dents_um, course.pronuclei
    deepest = deepest_pseudocleavage(dents, times_s[: len(dents)]) if len(dents) else None
    events = [
        event("pronuclei_appear", "P0", pronuclei.appear),
        event("pseudocleavage", "P0", deepest),
        event("meeting", "P0", pronuclei.meeting),
    ]
    by_cell: dict[str, list[Mitosis]] = {name: [] for name in DAUGHTERS}
    for mitosis in course.mitoses:
        if course.lineage.generation(mitosis.cell) < 2 and len(course.lineage.roots) < 4:
            by_cell.setdefault(names[mitosis.cell], []).append(mitosis)
    for cell, mitoses in by_cell.items():
        for mitosis in mitoses or [Mitosis(0, 0, 0, None, full=False)]:
            # A division with no spindle before it rests on the wall alone.
            doubtful = mitosis.nebd is None and not mitosis.full and mitosis.start > 0
            # Young pronuclei can pass for a spindle, and the pseudocleavage then for its furrow.
            false_start = mitosis.nebd is None and mitosis in mitoses[:-1]
            doubtful |= false_start
            # One that comes long after the spindle has gone may be a faint wall, noticed late.
            overdue = times_s[mitosis.division or 0] - times_s[mitosis.end - 1] > OVERDUE_S
            # And a furrow that seems to close at once had started before it showed.
            smooth_s = times_s[(mitosis.furrow or 1) - 1]
            sudden = 0 < times_s[mitosis.division or 0] - smooth_s < QUICKEST_FURROW_S
            events += [
                event("nebd", cell, mitosis.nebd),
                event("furrow", cell, mitosis.furrow, doubtful=doubtful or sudden),
                event("division", cell, mitosis.division, doubtful=doubtful or overdue),
            ]
            if mitosis.lingers and mitosis.end < len(times_s):
                events[-1].status = "faint_wall"
            if mitosis.regression is not None:
                # Long after a spindle that no breakdown vouches for, it may be the pseudocleavage.
                late = times_s[mitosis.regression] - times_s[mitosis.end - 1] > OVERDUE_S
                doubtful = false_start or mitosis.lingers or (late and mitosis.nebd is None)
                events.append(
                    event("furrow_regression", cell, mitosis.regression, doubtful=doubtful)
                )
    if "C1" in names.values():
        for each in events:
            if each.cell in DAUGHTERS["P0"]:
                each.status = "unnamed_cells"
    return events
