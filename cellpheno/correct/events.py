"""Events that a person has set, and those that must then agree with them."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from cellpheno.correct.edits import Mark, mothers_in
from cellpheno.correct.replay import Frames
from cellpheno.fit.course import Course
from cellpheno.fit.mitosis import LONGEST_FADE_S
from cellpheno.fit.result import CORRECTED, Embryo, Event, with_reason

Key = tuple[str, str, int]  # an event, its cell, and how many such the cell has had before
MITOTIC = ("nebd", "furrow", "division")
IN_ORDER = ("pronuclei_appear", "meeting", *MITOTIC, "furrow_regression")


def keyed(events: Iterable[Event]) -> dict[Key, Event]:
    before, found = Counter[tuple[str, str]](), {}
    for event in events:
        found[event.event, event.cell, before[event.event, event.cell]] = event
        before[event.event, event.cell] += 1
    return found


def obey_drawings(course: Course, drawings: Frames, cells: Mapping[int, Sequence[int]]) -> None:
    """An envelope lasts while a nucleus is drawn, and is gone where only a spindle is.

    `cells` has, for each drawn frame, the cell that holds each of its parts.
    """
    times_s = course.times_s
    for mitosis in course.mitoses:
        earliest_s, stop = times_s[mitosis.start] - LONGEST_FADE_S, mitosis.furrow or mitosis.end
        for index in range(int(np.searchsorted(times_s, earliest_s)), stop - 1):
            frame = course.views[index].frame
            parts = zip(drawings.get(frame, ()), cells.get(frame, ()), strict=True)
            kinds = {part.kind for part, cell in parts if cell == mitosis.cell} - {"cell"}
            if kinds == {"spindle"} and 0 < index < mitosis.start:
                mitosis.start = mitosis.nebd = index
            elif kinds == {"nucleus"} and index >= mitosis.start:
                mitosis.start = mitosis.nebd = index + 1


def obey_marks(course: Course, names: Mapping[int, str], told: Mapping[Key, int | None]) -> None:
    """Move what the stages rest on: each breakdown, and the meeting. Times are view indices."""
    before = Counter[int]()
    for mitosis in course.mitoses:
        index = told.get(("nebd", names[mitosis.cell], before[mitosis.cell]))
        before[mitosis.cell] += 1
        if index is not None and index < mitosis.span.stop:
            mitosis.start = mitosis.nebd = index
    if (key := ("meeting", "P0", 0)) in told:
        met = told[key]
        course.pronuclei.touching = set() if met is None else set(range(met, len(course.views)))


def merged(fitted: Iterable[Event], before: Iterable[Event], after: Iterable[Event]) -> list[Event]:
    """The `fitted` events, but for those that differ `before` and `after` the corrections."""
    kept = keyed(event for event in fitted if event.status != "unnamed_cells")
    old, new, events = keyed(before), keyed(after), []
    for key, event in new.items():
        if old.get(key, event if event.frame is None else None) != event:
            events.append(replace(event, status=with_reason(event.status, CORRECTED)))
        elif key in kept or event.frame is None:
            events.append(kept.get(key, event))
    cells = {event.cell for event in events}
    return events + [e for k, e in kept.items() if k not in old | new and e.cell in cells]


def marked(embryo: Embryo, marks: Iterable[Mark]) -> list[Event]:
    """An embryo's events, with these set. Any that are then out of order are in doubt."""
    events, mothers = keyed(embryo.events), mothers_in(embryo)
    told = {mark.key(embryo, mothers): mark.frame for mark in marks}
    for key, frame in told.items():
        status = with_reason("not_observed" if frame is None else "ok", CORRECTED)
        events[key] = Event(*key[:2], frame, status)
    frames = {key: event.frame for key, event in events.items() if event.frame is not None}
    for key in told.keys() & frames.keys():
        for other, frame in frames.items():
            early = _precedes(other, key, mothers) and frame > frames[key]
            if early or (_precedes(key, other, mothers) and frame < frames[key]):
                status = with_reason(events[other].status, "low_confidence")
                events[other] = replace(events[other], status=status)
    return list(events.values())


def _precedes(first: Key, second: Key, mothers: Mapping[str, str]) -> bool:
    if first[0] not in IN_ORDER or second[0] not in IN_ORDER or first[2] or second[2]:
        return False
    if first[1] == second[1]:
        return IN_ORDER.index(first[0]) < IN_ORDER.index(second[0])
    return mothers.get(second[1]) == first[1] and first[0] in MITOTIC
