"""An embryo's course from its fitted templates. Tracks and events are the default fit's."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from cellpheno import polygon
from cellpheno.arrays import Array
from cellpheno.fit.course import PAST_FOUR, Course
from cellpheno.fit.cycles import USUAL_MITOSIS_S, dents_um, find_cycles, without_envelope
from cellpheno.fit.divisions import LONGEST_PSEUDOCLEAVAGE_S
from cellpheno.fit.evidence import PIXEL_UM2, View
from cellpheno.fit.mitosis import LEAST_MITOSIS_S
from cellpheno.fit.nuclei import Sighting, Track, track_nuclei
from cellpheno.fit.outlines import Outline
from cellpheno.fit.partition import on_body
from cellpheno.fit.pronuclei import find_pronuclei
from cellpheno.fit.series import between, runs
from cellpheno.morphology import contours
from cellpheno.templates.descent import trace_descent
from cellpheno.templates.fitness import Fit
from cellpheno.templates.search import MOST_UNSEEN
from cellpheno.templates.shapes import mask_of, numbered, of_kind
from cellpheno.templates.tangles import tangled

ZYGOTE = ("fertilised", "pseudocleavage", "meeting")
ONE_CELL = "one_cell"  # the stage after the pronuclei, for which the thesis has no template
MOST_ASPECT = 1.6  # of a nucleus; a network with no spindle class may call a spindle one
LEAST_FITNESS = 0.85
MOST_STRAY_UM = 18.0  # of wall that the template has not: over half the first wall
FIFTH_CELL_UM, FIFTH_CELL_S = 12.0, 100.0  # so much wall left over, for so long, is a further cell


@dataclass
class Drawn(Sighting):
    outline: Array


@dataclass
class TemplateCourse(Course):
    chosen: Sequence[str] = ()  # each view's template

    def stages(self) -> list[str]:
        """Once fitted, the thesis's templates of one cell are alike, so their parts decide."""
        return [
            (by_parts if by_parts in ZYGOTE else ONE_CELL) if name in ZYGOTE else name
            for name, by_parts in zip(self.chosen, super().stages(), strict=True)
        ]


def course_of(views: Sequence[View], fits: Sequence[Fit], names: Sequence[str]) -> Course:
    """From each view's fit, and the name of its template."""
    times_s = np.array([view.time_s for view in views])
    cells = [of_kind(fit.shapes, "cell") for fit in fits]
    lineage, numbers, jumps = trace_descent(
        (on_body(numbered(own, view.body.shape), view.body), len(own))
        for view, own in zip(views, cells, strict=True)
    )
    lineage.guessed = {index for index, fit in enumerate(fits) if fit.unseen_wall > MOST_UNSEEN}
    mitoses = find_cycles(views, lineage)

    def sight(view: View, index: int, labels: Array, before: list[Sighting]) -> Iterator[Drawn]:
        holders = {cell.name: n for cell, n in zip(cells[index], numbers[index], strict=True)}
        for nucleus in of_kind(fits[index].shapes, "nucleus"):
            rims = contours(mask_of(nucleus.outline, labels.shape))
            if nucleus.seen and rims and _like_a_nucleus(nucleus.outline, rims[0]):
                points, cell = nucleus.outline, holders[nucleus.cell]
                area_um2 = polygon.area(points) * PIXEL_UM2
                yield Drawn(index, cell, rims[0], polygon.centre(points), area_um2, False, points)

    tracks = track_nuclei(views, lineage.labels, without_envelope(mitoses, times_s), sight)
    undivided = min((mitosis.start for mitosis in mitoses), default=len(views))
    zygote = range(min(undivided, _nuclei_lost(tracks, times_s)) if len(cells[0]) == 1 else 0)
    outlines = [
        Outline(index, number, number, cell.outline + view.corner)
        for index, view in enumerate(views)
        for cell, number in zip(cells[index], numbers[index], strict=True)
    ] + [
        Outline(seen.index, track, seen.cell, seen.outline + views[seen.index].corner)
        for track in tracks
        for seen in track.sightings
        if isinstance(seen, Drawn)
    ]
    past = _past_four(fits, times_s)
    poor = {
        i
        for i, fit in enumerate(fits)
        if fit.fitness < LEAST_FITNESS or fit.stray_wall_um > MOST_STRAY_UM
    }
    # Among three cells or more, or just before, one that is lost may come back as another.
    soon = {index: between(times_s, index, 0, USUAL_MITOSIS_S).stop - 1 for index in jumps}
    lost = min((index for index in jumps if len(cells[soon[index]]) > 2), default=len(views))
    lost = min(lost, _outgrown(fits, times_s, past))
    return TemplateCourse(
        *(views, times_s, lineage, mitoses, tracks),
        pronuclei=find_pronuclei(tracks, zygote, times_s),
        early_dents_um=dents_um(views, lineage, numbers[0][0], zygote),
        outlines=sorted(outlines, key=lambda outline: outline.index),
        doubted=frozenset({*poor, *jumps, *range(lost, len(views))}),
        chosen=[*names[:past], *[PAST_FOUR] * (len(names) - past)],
    )


def _like_a_nucleus(outline: Array, rim: Array) -> bool:
    """Whether it is roundish, and in one piece, with its centre among its pixels."""
    axis = polygon.long_axis(outline)
    length, width = (polygon.extent(outline, each) for each in (axis, axis[::-1] * (-1, 1)))
    centred = not polygon.distances(polygon.centre(outline)[None], rim)[0]
    return centred and not tangled(outline) and length <= MOST_ASPECT * width


def _nuclei_lost(tracks: Sequence[Track], times_s: Array) -> int:
    """The first view of a lasting stretch with no nucleus, after there were some."""
    empty = np.ones(len(times_s), bool)
    empty[[sighting.index for track in tracks for sighting in track.sightings]] = False
    lasting = (a for a, b in runs(empty) if a and times_s[b - 1] - times_s[a] >= LEAST_MITOSIS_S)
    return next(lasting, len(times_s))


def _outgrown(fits: Sequence[Fit], times_s: Array, past: int) -> int:
    """The first view from which wall is left over for longer than any furrow lasts."""
    over = np.array([fit.stray_wall_um > FIFTH_CELL_UM for fit in fits[:past]])
    for index in np.flatnonzero(over).tolist():
        span = between(times_s, index, 0, LONGEST_PSEUDOCLEAVAGE_S)
        if span.stop < past and over[span].mean() > 0.5:
            return int(index)
    return len(fits)


def _past_four(fits: Sequence[Fit], times_s: Array) -> int:
    """The first view with more than four cells: in its template, or in walls left unexplained."""
    cells = np.array([len(of_kind(fit.shapes, "cell")) for fit in fits])
    more = (cells > 4) | (cells == 4) & np.array(
        [fit.stray_wall_um > FIFTH_CELL_UM for fit in fits]
    )
    lasting = (
        i for i in np.flatnonzero(more).tolist() if more[between(times_s, i, 0, FIFTH_CELL_S)].all()
    )
    return int(next(lasting, len(fits)))
