"""Every embryo of a movie, with the corrections that are meant for it."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import count

from cellpheno import polygon
from cellpheno.arrays import Stack
from cellpheno.calibration import Calibration
from cellpheno.correct.edits import Edits, Place
from cellpheno.correct.embryo import correct_embryo
from cellpheno.correct.replay import Painted
from cellpheno.fit.evidence import coarse_grid
from cellpheno.fit.movie import fit_movie
from cellpheno.fit.result import Embryo, Part
from cellpheno.grid import Grid


def correct_movie(
    fitted: Sequence[Embryo], evidence: Stack, grid: Grid, calibration: Calibration, edits: Edits
) -> tuple[list[Embryo], list[str]]:
    """The embryos of `fit_movie`, corrected; and in words, each edit that none could take."""
    if beside := _by_embryo(edits, fitted)[None]:  # perhaps an embryo that the network has missed
        frames = {frame: beside[frame] for frame in range(len(evidence))}
        alone = Painted(evidence, {}, frames, coarse_grid(grid))
        fitted = [*fitted, *fit_movie(alone, None, grid, calibration)]
    drawn, marks, anteriors = _by_embryo(edits, fitted), defaultdict(list), {}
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

    left = Counter(f for own in drawn.values() for f, parts in own.items() for _ in parts)
    left -= Counter(part.frame for embryo in embryos for part in embryo.parts)
    strays = [f"the {mark.event} of {mark.cell}" for mark in marks[None]]
    strays += ["an anterior"] * (None in anteriors)
    return _relabelled(embryos), strays + [f"an outline in frame {f}" for f in sorted(left)]


def _by_embryo(edits: Edits, embryos: Sequence[Embryo]) -> dict[int | None, dict[int, list[Part]]]:
    """The drawn parts, as yet without names, by the index of their embryo and by frame."""
    drawn: dict[int | None, dict[int, list[Part]]] = defaultdict(lambda: defaultdict(list))
    for frame, shapes in edits.drawings.items():
        for shape in (shape for shape in shapes if shape.kind != "ignore"):
            owner = Place(frame, *polygon.centre(shape.outline)).embryo(embryos)
            drawn[owner][frame].append(Part(frame, shape.kind, "", 0, "", shape.outline))
    return drawn


def _relabelled(embryos: list[Embryo]) -> list[Embryo]:
    """Labels as the fit gives them: in order of appearance, and once in the movie."""
    numbers, relabelled = {True: count(1), False: count(1)}, []
    for embryo in embryos:
        keys = [(part.kind == "cell", part.label) for part in embryo.parts]
        labels = {key: next(numbers[key[0]]) for key in dict.fromkeys(keys)}
        parts = [replace(p, label=labels[key]) for p, key in zip(embryo.parts, keys, strict=True)]
        relabelled.append(replace(embryo, parts=parts))
    return relabelled
