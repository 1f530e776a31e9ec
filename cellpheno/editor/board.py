"""What the page shows: the latest fit, under the edits as they stand now."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count
from typing import Any

import numpy as np

from cellpheno.arrays import Array
from cellpheno.correct.edits import Drawn, Edits, mothers_in
from cellpheno.correct.events import MITOTIC, Key, keyed, marked
from cellpheno.editor.doubt import doubts, least_certain
from cellpheno.fit.result import Embryo, Event, Part, parts_by_frame
from cellpheno.lineage import DAUGHTERS, EVENTS
from cellpheno.measure.tables import CORE_TRAITS, SCHEMAS
from cellpheno.table import Row

LETTERS = {"cell": "C", "nucleus": "K", "spindle": "S", "ignore": "X"}
SHOWN = ("status", "verdict", "phenotypes", "anterior_cue", *CORE_TRAITS)


def free_name(kind: str, taken: Collection[str]) -> str:
    return next(name for n in count(1) if (name := f"{LETTERS[kind]}{n}") not in taken)


def rounded(points: Array) -> Any:
    """To a hundredth of a pixel."""
    return np.asarray(points, float).round(2).tolist()


class Fitted:
    """Embryos, with a name such as C1 for each part, which it keeps from frame to frame."""

    def __init__(self, embryos: list[Embryo], rows: list[Row], strays: list[str], edits: Edits):
        self.embryos, self.rows, self.strays, self.edits = embryos, rows, strays, edits
        parts = parts_by_frame(part for embryo in embryos for part in embryo.parts)
        self.named: dict[int, dict[str, Part]] = {}
        last: dict[tuple[str, int], str] = {}
        for frame in sorted(parts):
            named = self.named[frame] = {}
            for drawn in edits.drawings.get(frame, ()):
                last |= {(p.kind, p.label): drawn.name for p in parts[frame] if _is(p, drawn)}
            for part in sorted(parts[frame], key=lambda part: (part.kind, part.label) not in last):
                name = last.get((part.kind, part.label), "")
                if not name or name in named:
                    name = last[part.kind, part.label] = free_name(part.kind, named)
                named[name] = part


def _is(part: Part, drawn: Drawn) -> bool:
    return part.kind == drawn.kind and np.array_equal(part.outline, drawn.outline)


@dataclass(frozen=True)
class Board:
    fitted: Fitted
    edits: Edits
    frame_count: int

    def shapes(self, frame: int) -> list[Drawn]:
        if frame in self.edits.drawings:
            return list(self.edits.drawings[frame])
        named = self.fitted.named.get(frame, {})
        return [Drawn(part.kind, name, part.outline) for name, part in named.items()]

    def frame(self, frame: int) -> dict[str, Any]:
        named = self.fitted.named.get(frame, {})
        return {
            "drawn": frame in self.edits.drawings,
            "shapes": [
                {
                    "kind": shape.kind,
                    "name": shape.name,
                    "title": named[shape.name].name if shape.name in named else "",
                    "points": rounded(shape.outline),
                }
                for shape in self.shapes(frame)
            ],
            "eggs": [
                {
                    "shell": rounded(embryo.shell + embryo.drift[frame]),
                    "poles": rounded(embryo.poles + embryo.drift[frame]),
                    "stage": embryo.stages[frame],
                    "status": embryo.frame_status[frame],
                }
                for embryo in self.fitted.embryos
            ],
        }

    def marks(self, index: int) -> dict[str, Key]:
        """The entries that are for an embryo, and the event that each sets."""
        embryos, marks = self.fitted.embryos, self.edits.marks.items()
        if not embryos:
            return {entry: (mark.event, mark.cell, mark.repeat) for entry, mark in marks}
        embryo, mothers = embryos[index], mothers_in(embryos[index])
        return {e: mark.key(embryo, mothers) for e, mark in marks if mark.embryo(embryos) == index}

    def anteriors(self, index: int) -> list[str]:
        """The entries that set an embryo's anterior."""
        embryos, places = self.fitted.embryos, self.edits.anteriors.items()
        return [entry for entry, place in places if not embryos or place.embryo(embryos) == index]

    def events(self, index: int) -> dict[Key, Event]:
        """Each that the fit lists, and each that a person may add."""
        marks = {key: self.edits.marks[entry] for entry, key in self.marks(index).items()}
        if self.fitted.embryos:
            embryo = self.fitted.embryos[index]
            events = keyed(marked(embryo, marks.values()))
        else:
            usual = [(e, cell) for cell in DAUGHTERS for e in (EVENTS if cell == "P0" else MITOTIC)]
            events = {(*pair, 0): Event(*pair, None, "not_observed") for pair in usual}
            events |= {
                key: replace(events[key], frame=m.frame)
                for key, m in marks.items()
                if key in events
            }
        for cell in {event.cell for event in events.values()}:
            absent = Event("furrow_regression", cell, None, "not_observed")
            events.setdefault((absent.event, cell, 0), absent)
        return {key: event for key, event in events.items() if event.status != "unnamed_cells"}

    def _embryo(self, index: int) -> dict[str, Any]:
        told, rows = self.marks(index).values(), self.fitted.rows[index:]
        row = SCHEMAS["embryos"].texts(rows[0]) if self.fitted.embryos else {}
        places = [self.edits.anteriors[entry] for entry in self.anteriors(index)]
        return {
            "events": [
                vars(event) | {"repeat": key[2], "marked": key in told}
                for key, event in self.events(index).items()
            ],
            "numbers": {name: row[name] for name in SHOWN if name in row},
            "anterior": [places[-1].x, places[-1].y] if places else None,
        }

    @cached_property
    def summary(self) -> dict[str, Any]:
        scores, reasons = doubts(self.fitted.embryos, self.frame_count)
        return {
            "drawn": sorted(self.edits.drawings),
            "doubt": rounded(scores),
            "queue": [[f, reasons[f]] for f in least_certain(scores, self.edits.drawings)],
            "embryos": [self._embryo(index) for index in range(len(self.fitted.embryos) or 1)],
            "strays": self.fitted.strays,
            "stale": self.fitted.edits is not self.edits,
        }
