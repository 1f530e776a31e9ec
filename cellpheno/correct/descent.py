"""The lineage of partitions that are settled, and how a division is moved in it."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import linear_sum_assignment

from cellpheno.arrays import Array
from cellpheno.correct.walls import Walls
from cellpheno.errors import ContentError
from cellpheno.fit.label_series import LabelSeries
from cellpheno.fit.lineage import Lineage, Split
from cellpheno.fit.partition import carry, find_basins, on_body
from cellpheno.overlap import pair_counts

MOST_NUMBERS = 255


def trace_exactly(partitions: LabelSeries) -> tuple[Lineage, list[Array]]:
    """A lineage in which each piece is a cell; and for each view, the cell of each piece."""
    tables = [np.arange(len(partitions.present(0)) + 1, dtype=np.uint8)]
    lineage, last = Lineage(LabelSeries([partitions[0]])), len(tables[0]) - 1
    if last == 2:
        last = 3
        lineage.splits.append(Split(last, (1, 2), 0))
    for index in range(1, len(partitions)):
        new, cells = partitions[index], tables[-1][1:]
        shared = _shared(on_body(partitions[index - 1], new > 0), new, len(cells))
        olds, news = linear_sum_assignment(shared, maximize=True)
        heirs, table = dict(zip(olds, news, strict=True)), np.zeros(shared.shape[1], np.uint8)
        table[news] = cells[olds]
        for piece in np.flatnonzero(table == 0):
            if last + 2 > MOST_NUMBERS:
                raise ContentError("its cells split too often to follow; take back some drawings")
            sister = heirs[shared[:, piece].argmax()]
            lineage.splits.append(Split(int(table[sister]), (last + 1, last + 2), index))
            table[[sister, piece]], last = (last + 1, last + 2), last + 2
        for lost in set(range(len(cells))) - heirs.keys():
            _rejoin(lineage.splits, int(cells[lost]), table, int(shared[lost].argmax()), index)
        tables.append(np.append(np.uint8(0), table))
        lineage.labels.append(tables[-1][new])
    return lineage, tables


def _shared(old: Array, new: Array, count: int) -> Array:
    return pair_counts(old, new, (count + 1, 1))[1:, 1:]


def _rejoin(splits: Sequence[Split], lost: int, table: Array, piece: int, index: int) -> None:
    """A cell has gone into a piece. If that is her sister's, it is their mother again."""
    for split in splits:
        if lost in split.daughters and split.end is None:
            split.end = index
            if table[piece] in split.daughters:
                table[piece] = split.mother


def move_division(walls: Walls, lineage: Lineage, split: Split, index: int | None) -> None:
    """Have a split start in another view, or never, as far as the drawings allow."""
    members = [cell for daughter in split.daughters for cell in lineage.family(daughter)]
    if index is None or index > split.start:
        stop = split.end or len(walls.views)
        for at in walls.free(range(split.start, stop if index is None else min(index, stop))):
            labels = lineage.labels[at]
            walls.put(at, np.where(np.isin(labels, members), split.mother, labels), carried=False)
        return
    daughters = lineage.labels[split.start] * np.isin(lineage.labels[split.start], members)
    for at in walls.free(range(split.start - 1, index - 1, -1)):
        view, labels = walls.views[at], lineage.labels[at]
        if not (own := labels == split.mother).any():
            return
        daughters = carry(daughters, find_basins(view) * own, view.wall())
        walls.put(at, np.where(own, daughters, labels), carried=True)
