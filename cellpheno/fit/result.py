"""What the fit says of an embryo. Points are x, y in the source's pixels; frames count from 0."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from cellpheno.arrays import Array

# The flag of an embryo fitted by templates, which see no spindle and no nucleus beyond their own.
TEMPLATE_FIT = "template_fit"
CORRECTED = "corrected"


def with_reason(status: str, reason: str) -> str:
    """A status that has one more reason."""
    return ";".join(dict.fromkeys(each for each in (*status.split(";"), reason) if each != "ok"))


@dataclass
class Part:
    """A cell, nucleus or spindle in one frame."""

    frame: int
    kind: str
    name: str
    label: int  # its value in the exported image, the same for as long as it lasts
    parent: str  # a cell's mother; the cell that holds a nucleus or spindle
    outline: Array


@dataclass
class Event:
    event: str
    cell: str
    frame: int | None  # None where it was not seen
    status: str = "ok"

    @property
    def is_sure(self) -> bool:
        return self.status in ("ok", CORRECTED)


@dataclass
class Embryo:
    shell: Array  # its outline in the first frame
    drift: Array  # how far it has moved since, in each frame
    poles: Array  # the tips of the shell in the first frame; the anterior first, if that is known
    anterior_cue: str  # empty where the anterior is unknown
    stages: list[str]  # one a frame; empty where the frame shows no embryo
    frame_status: list[str]  # one a frame
    confidence: Array  # one a frame, from 0 to 1
    clock_s: Array  # each frame's time as the fit reckoned it, which is a guess with no interval
    dents_px: Array  # in each frame before the first mitosis, the cell's indentation; else NaN
    parts: list[Part]
    events: list[Event]
    flags: list[str]  # reasons for doubt
    corrections: list[str] = field(default_factory=list)  # of outlines, events and anterior


def parts_by_frame(parts: Iterable[Part]) -> dict[int, list[Part]]:
    frames = defaultdict(list)
    for part in parts:
        frames[part.frame].append(part)
    return dict(frames)
