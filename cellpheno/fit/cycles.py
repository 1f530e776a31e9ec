"""Each cell's mitoses, with their furrows, divisions and regressions."""

from collections.abc import Sequence

import numpy as np

from cellpheno.arrays import Array
from cellpheno.fit.evidence import View
from cellpheno.fit.furrows import FURROW_UM, find_furrow, indentation_um
from cellpheno.fit.lineage import Lineage
from cellpheno.fit.mitosis import Mitosis, contents, find_mitoses
from cellpheno.fit.series import between

LONGEST_MITOSIS_S = 900.0  # from breakdown until a furrow has closed or retreated
USUAL_MITOSIS_S = 300.0
RETREAT_S = 160.0
REFORMING_S = 60.0  # from the furrow's start until envelopes can show again


def dents_um(views: Sequence[View], lineage: Lineage, cell: int, span: range) -> Array:
    return np.array([indentation_um(views[i], lineage.labels[i] == cell) for i in span])


def find_cycles(views: Sequence[View], lineage: Lineage) -> list[Mitosis]:
    times_s = np.array([view.time_s for view in views])
    kept = []
    for cell, life in lineage.lives():
        areas_um2 = contents(views, lineage.labels, life, [cell])
        mitoses = find_mitoses(cell, areas_um2, times_s[life], life)
        split = next((s for s in lineage.splits if (s.mother, s.start) == (cell, life.stop)), None)
        if split:
            if not mitoses or times_s[life.stop] - times_s[mitoses[-1].end - 1] > LONGEST_MITOSIS_S:
                start = max(between(times_s, life.stop - 1, USUAL_MITOSIS_S, 0).start, life.start)
                earliest = mitoses[-1].start + 1 if mitoses else 0
                mitoses.append(Mitosis(cell, max(start, earliest), life.stop, None, full=False))
            mitoses[-1].division, mitoses[-1].regression = split.start, split.end
        for mitosis, limit in zip(
            mitoses, [*(m.start for m in mitoses[1:]), life.stop], strict=False
        ):
            divides = mitosis.division is not None
            latest = between(times_s, mitosis.start, 0, LONGEST_MITOSIS_S).stop
            stop = limit if divides else min(limit, latest)
            if span := range(mitosis.start, stop):
                dents = dents_um(views, lineage, cell, span)
                onset, retreat = find_furrow(dents, times_s[span], divides=divides)
                mitosis.furrowed = onset is not None
                mitosis.furrow = span.start + onset if onset else None
                if retreat is not None:
                    mitosis.regression = span.start + retreat
                if mitosis.furrowed and not divides:
                    alone = len(lineage.present(span.start)) == 1
                    mitosis.lingers = _lingers(dents, times_s[span], first=alone)
            if divides or mitosis.furrowed or mitosis.full or mitosis.end == len(views):
                kept.append(mitosis)
    return sorted(kept, key=lambda mitosis: mitosis.start)


def _lingers(dents_um: Array, times_s: Array, *, first: bool) -> bool:
    """Whether a furrow that never closed cannot be said to have gone.

    A later wall often fades from sight as it closes, so its furrow must be seen to stay away.
    """
    after = dents_um[times_s > times_s[dents_um.argmax()] + RETREAT_S]
    if len(after) < 3:
        return not first
    return bool(np.percentile(after, 50 if first else 85) >= FURROW_UM)


def without_envelope(mitoses: Sequence[Mitosis], times_s: Array) -> list[set[int]]:
    """For each view, the cells in which anything that looks like a nucleus is their spindle."""
    cells: list[set[int]] = [set() for _ in times_s]
    for mitosis in mitoses:
        stop = mitosis.end
        if mitosis.furrow is not None:
            stop = between(times_s, mitosis.furrow, 0, REFORMING_S).stop
        for index in range(mitosis.start, stop):
            cells[index].add(mitosis.cell)
    return cells
