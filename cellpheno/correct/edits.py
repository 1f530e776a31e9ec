"""What a person has said of a movie. Points are x, y in the source's pixels.

Nothing here refers to an embryo's number or an object's label, which another fit may change.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from cellpheno import polygon
from cellpheno.arrays import Array
from cellpheno.fit.result import Embryo
from cellpheno.lineage import DAUGHTERS

KINDS = ("cell", "nucleus", "spindle", "ignore")
NEAR_EGG = 0.2  # of its length; a point further from a shell is not meant for that embryo
TOWARDS_TIP = 0.8  # of the way from the middle: plainly at one end, and in no neighbour
FIRST_DAUGHTERS = (DAUGHTERS["P0"], ("C1", "C2"))


@dataclass(frozen=True, eq=False)
class Drawn:
    kind: str
    name: str  # its key in the editor, such as C1; the fit gives the lineage's names
    outline: Array


@dataclass(frozen=True)
class Place:
    frame: int
    x: float
    y: float

    @classmethod
    def near_tip(cls, embryo: Embryo, pole: int) -> "Place":
        middle = embryo.poles.mean(0)
        return cls(0, *(middle + TOWARDS_TIP * (embryo.poles[pole] - middle)).tolist())

    def _at_rest(self, embryo: Embryo) -> Array:
        point: Array = np.array([self.x, self.y]) - embryo.drift[self.frame]
        return point

    def embryo(self, embryos: Sequence[Embryo]) -> int | None:
        """The index of the embryo that it lies in, or beside."""
        gaps = [
            polygon.distances(self._at_rest(each)[None], each.shell)[0]
            / np.hypot(*np.diff(each.poles, axis=0)[0])
            for each in embryos
        ]
        return int(np.argmin(gaps)) if min(gaps, default=1) <= NEAR_EGG else None

    def pole(self, embryo: Embryo) -> int:
        """Which of an embryo's poles it is nearer to."""
        return int(np.hypot(*(embryo.poles - self._at_rest(embryo)).T).argmin())


def mothers_in(embryo: Embryo) -> dict[str, str]:
    return {part.name: part.parent for part in embryo.parts if part.kind == "cell"}


def front_pole(embryo: Embryo) -> int:
    """The pole at which AB lies or, with no anterior, C1."""
    return 0 if embryo.anterior_cue else 1


@dataclass(frozen=True)
class Mark:
    """An event, put in a frame or said not to be in the movie."""

    event: str
    cell: str
    repeat: int  # how many such events the cell has had before
    frame: int | None
    front: Place | None  # by the front pole, as the cells were then named; None with no fit

    def embryo(self, embryos: Sequence[Embryo]) -> int | None:
        if self.front is None:
            return 0 if len(embryos) == 1 else None
        return self.front.embryo(embryos)

    def key(self, embryo: Embryo, mothers: Mapping[str, str]) -> tuple[str, str, int]:
        """Its event, cell and repeat. It stays with its cell when a new anterior renames that."""
        now = next((pair for pair in FIRST_DAUGHTERS if mothers.get(pair[0]) == "P0"), None)
        then = next((pair for pair in FIRST_DAUGHTERS if self.cell in pair), None)
        if not (now and then and self.front):
            return self.event, self.cell, self.repeat
        turned = self.front.pole(embryo) != front_pole(embryo)
        return self.event, now[then.index(self.cell) ^ turned], self.repeat


@dataclass
class Edits:
    """Each by its entry's key, oldest first, but for the drawings, which are by frame."""

    drawings: dict[int, list[Drawn]] = field(default_factory=dict)
    marks: dict[str, Mark] = field(default_factory=dict)
    anteriors: dict[str, Place] = field(default_factory=dict)

    def __bool__(self) -> bool:
        return bool(self.drawings or self.marks or self.anteriors)

    @classmethod
    def of(cls, entries: Mapping[str, Any]) -> "Edits":
        """From the stored form, in which None is an edit that was taken back."""
        edits = cls()
        for key, value in entries.items():
            kind, _, which = key.partition("/")
            if value is None:
                continue
            if kind == "frame":
                edits.drawings[int(which)] = [
                    Drawn(each["kind"], each["name"], np.array(each["points"], np.float32))
                    for each in value
                ]
            elif kind == "event":
                front = value["front"] and Place(**value["front"])
                edits.marks[key] = Mark(**value | {"front": front})
            elif kind == "anterior":
                edits.anteriors[key] = Place(**value)
        return edits
