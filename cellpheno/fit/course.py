"""One embryo's course of development: its cells, nuclei and mitoses, as yet without names."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from cellpheno.arrays import Array
from cellpheno.fit.cycles import dents_um, find_cycles, without_envelope
from cellpheno.fit.decode import decode_partitions
from cellpheno.fit.divisions import settle_divisions
from cellpheno.fit.evidence import View
from cellpheno.fit.furrows import FURROW_UM
from cellpheno.fit.lineage import Lineage, trace_lineage
from cellpheno.fit.mitosis import Mitosis
from cellpheno.fit.nuclei import Track, track_nuclei
from cellpheno.fit.pronuclei import Pronuclei, find_pronuclei
from cellpheno.fit.series import between
from cellpheno.fit.templates import Parts, decode_stages

if TYPE_CHECKING:
    from cellpheno.fit.outlines import Outline

PAST_FOUR = "past_four_cells"
FURROW_AFTER_S = 150.0  # from breakdown; by then a fifth cell may be forming out of the plane
OLD_EMBRYO_NUCLEI = 5


@dataclass
class Course:
    """Times are view indices."""

    views: Sequence[View]
    times_s: Array
    lineage: Lineage
    mitoses: list[Mitosis]
    tracks: list[Track]
    pronuclei: Pronuclei
    early_dents_um: Array  # of the one cell, in the views before its first mitosis
    outlines: Sequence["Outline"] = ()  # where the method that found the cells drew them too
    doubted: frozenset[int] = frozenset()  # the views that such a method fitted badly

    def stages(self) -> list[str]:
        nuclei = np.zeros(len(self.views), int)
        for track in self.tracks:
            nuclei[[sighting.index for sighting in track.sightings]] += 1
        found = [self._parts(index, count) for index, count in enumerate(nuclei.tolist())]
        past = next((index for index, parts in enumerate(found) if parts.cells > 4), len(found))
        for mitosis in self.mitoses:
            if found[mitosis.start].cells == 4:
                past = min(past, between(self.times_s, mitosis.start, 0, FURROW_AFTER_S).stop)
        if found[0].cells > 2 and nuclei[0] > OLD_EMBRYO_NUCLEI:
            past = 0
        return decode_stages(found, self.times_s)[:past] + [PAST_FOUR] * (len(found) - past)

    def _parts(self, index: int, nuclei: int) -> Parts:
        early = index < len(self.early_dents_um)
        return Parts(
            cells=len(self.lineage.present(index)),
            nuclei=nuclei,
            furrow=bool(early and self.early_dents_um[index] >= FURROW_UM),
            touching=early and index >= min(self.pronuclei.touching, default=len(self.views)),
            spindle=any(index in mitosis.span for mitosis in self.mitoses),
            past_mitosis=not early,
        )


def follow(views: Sequence[View]) -> Course:
    times_s = np.array([view.time_s for view in views])
    lineage = trace_lineage(views, decode_partitions(views))
    settle_divisions(views, lineage)
    mitoses = find_cycles(views, lineage)
    tracks = track_nuclei(views, lineage.labels, without_envelope(mitoses, times_s))
    return assemble(views, lineage, mitoses, tracks)


def assemble(
    views: Sequence[View], lineage: Lineage, mitoses: list[Mitosis], tracks: list[Track]
) -> Course:
    """Add what happens before the first mitosis."""
    times_s = np.array([view.time_s for view in views])
    first, *others = lineage.present(0)
    zygote = range(0 if others else min((m.start for m in mitoses), default=len(views)))
    pronuclei = find_pronuclei(tracks, zygote, times_s)
    dents = dents_um(views, lineage, first, zygote)
    return Course(views, times_s, lineage, mitoses, tracks, pronuclei, dents)
