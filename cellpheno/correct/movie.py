"""Every embryo of a movie, with the corrections that are meant for it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import count

from cellpheno import polygon
from cellpheno.arrays import Stack
from cellpheno.correct.edits import Edits, Place
from cellpheno.correct.embryo import correct_embryo
from cellpheno.fit.evidence import coarse_grid
from cellpheno.fit.result import Embryo, Part
from cellpheno.grid import Grid


def correct_movie(
    fitted: Sequence[Embryo], evidence: Stack, grid: Grid, edits: Edits
) -> tuple[list[Embryo], list[str]]:
    """The embryos of `fit_movie`, corrected; and a remark on each edit that none could take."""
    drawn: dict[int | None, dict[int, list[Part]]] = defaultdict(lambda: defaultdict(list))
    for frame, shapes in edits.drawings.items():
        for shape in (shape for shape in shapes if shape.kind != "ignore"):
            owner = Place(frame, *polygon.centre(shape.outline)).embryo(fitted)
            drawn[owner][frame].append(Part(frame, shape.kind, "", 0, "", shape.outline))
    marks, anteriors = defaultdict(list), {}
    for mark in edits.marks.values():
        marks[mark.embryo(fitted)].append(mark)
    for place in edits.anteriors.values():
        anteriors[place.embryo(fitted)] = place

    embryos = []
    for index, embryo in enumerate(fitted):
        # A drawing is of the whole frame, so an embryo that it lacks is not there.
        own = drawn[index]
        drawings = {f: own[f] for f in edits.drawings if embryo.stages[f] or f in own}
        if not (drawings or marks[index] or index in anteriors):
            embryos.append(embryo)
        elif any(drawings.get(frame, True) for frame, stage in enumerate(embryo.stages) if stage):
            corrections = drawings, marks[index], anteriors.get(index)
            embryos.append(correct_embryo(embryo, evidence, coarse_grid(grid), *corrections))

    strays = [f"the {mark.event} of {mark.cell}" for mark in marks[None]]
    strays += ["an anterior"] * (None in anteriors)
    strays += [f"an outline in frame {frame}" for frame in sorted(drawn[None])]
    return _relabelled(embryos), strays


def _relabelled(embryos: list[Embryo]) -> list[Embryo]:
    """Labels as the fit gives them: in order of appearance, and once in the movie."""
    numbers, relabelled = {True: count(1), False: count(1)}, []
    for embryo in embryos:
        keys = [(part.kind == "cell", part.label) for part in embryo.parts]
        labels = {key: next(numbers[key[0]]) for key in dict.fromkeys(keys)}
        parts = [replace(p, label=labels[key]) for p, key in zip(embryo.parts, keys, strict=True)]
        relabelled.append(replace(embryo, parts=parts))
    return relabelled
