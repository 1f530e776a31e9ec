"""An embryo's cells or nuclei as a graph: what each one, in each frame, has come from."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from cellpheno.fit.result import Embryo, Part


@dataclass(eq=False)
class Node:
    part: Part
    embryo: int  # from 1
    sources: list["Node"] = field(default_factory=list, repr=False)  # several where cells rejoin


def linked(embryos: list[Embryo], kind: str) -> list[Node]:
    """Every cell, or every nucleus, in the order of frames. A link may skip frames."""
    nodes = [
        node
        for number, embryo in enumerate(embryos, start=1)
        for node in (_cells if kind == "cell" else _nuclei)(embryo, number)
    ]
    return sorted(nodes, key=lambda node: node.part.frame)


def _in_order(embryo: Embryo, kind: str) -> list[Part]:
    return sorted((part for part in embryo.parts if part.kind == kind), key=lambda p: p.frame)


def _cells(embryo: Embryo, number: int) -> Iterator[Node]:
    """A cell follows itself; its mother, if it is new; or its daughters, if they have rejoined."""
    latest: dict[int, Node] = {}
    for part in _in_order(embryo, "cell"):
        earlier = [node for node in latest.values() if node.part.frame < part.frame]
        own = [node for node in earlier if node.part.label == part.label]
        since = own[0].part.frame if own else -1
        newer = [node for node in earlier if node.part.frame > since]
        daughters = [node for node in newer if own and node.part.parent == part.name]
        mothers = [node for node in newer if node.part.name == part.parent]
        latest[part.label] = Node(part, number, daughters or mothers[-1:] or own)
        yield latest[part.label]


def _nuclei(embryo: Embryo, number: int) -> Iterator[Node]:
    """A cell's first nuclei follow its mother's, if she had just one: pronuclei have no heir."""
    mothers = {part.name: part.parent for part in embryo.parts if part.kind == "cell"}
    tracks: dict[int, list[Node]] = defaultdict(list)
    for part in _in_order(embryo, "nucleus"):
        tracks[part.label].append(Node(part, number, tracks[part.label][-1:]))
    # Envelopes form before the wall closes, so a nucleus is its last cell's.
    by_cell: dict[str, list[list[Node]]] = defaultdict(list)
    for track in tracks.values():
        by_cell[track[-1].part.parent].append(track)
        yield from track
    for cell, own in by_cell.items():
        if before := by_cell.get(mothers.get(cell, "")):
            last = max(before, key=lambda track: track[-1].part.frame)
            beside = [track for track in before if track[-1].part.frame >= last[0].part.frame]
            for track in own:
                first = track[0].part.frame <= own[0][-1].part.frame
                if first and len(beside) == 1 and last[-1].part.frame < track[0].part.frame:
                    track[0].sources = last[-1:]
