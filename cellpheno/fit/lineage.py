"""Give each cell one number for as long as it lasts, and note where cells split and rejoin."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from cellpheno.fit.evidence import View
from cellpheno.fit.label_series import LabelSeries
from cellpheno.fit.partition import carry, find_basins, on_body, overlaps
from cellpheno.fit.series import runs

FLICKER_S = 200.0  # a wall that is back within this time was never gone
SETTLING_S = 300.0  # a third cell that is lost this soon after the start was never there
MOST_CELLS = 250


@dataclass
class Split:
    """A line across a cell. It is a division only once it has closed. Times are view indices."""

    mother: int
    daughters: tuple[int, int]
    start: int
    end: int | None = None  # when the daughters rejoin


@dataclass
class Lineage:
    labels: LabelSeries  # one image of cell numbers a view
    splits: list[Split] = field(default_factory=list)
    guessed: set[int] = field(default_factory=set)  # views in which a wall was only carried over

    def present(self, index: int) -> list[int]:
        return self.labels.present(index)

    def lives(self) -> list[tuple[int, range]]:
        """Each cell with the views that it is in. A mother whose daughters rejoin lives twice."""
        present = [self.present(index) for index in range(len(self.labels))]
        return [
            (cell, range(*run))
            for cell in sorted(set().union(*present))
            for run in runs(np.array([cell in cells for cells in present]))
        ]

    @property
    def roots(self) -> list[int]:
        """The cells that have no known mother."""
        cells = {*self.present(0), *(split.mother for split in self.splits)}
        return sorted(cell for cell in cells if self.generation(cell) == 0)

    @property
    def first_division(self) -> Split | None:
        first = [split for split in self.splits if [split.mother] == self.roots]
        return min(first, key=lambda split: split.start, default=None)

    def generation(self, cell: int) -> int:
        mothers = [split.mother for split in self.splits if cell in split.daughters]
        return 1 + self.generation(mothers[0]) if mothers else 0

    def family(self, cell: int) -> list[int]:
        """A cell and all its descendants."""
        daughters = (d for split in self.splits if split.mother == cell for d in split.daughters)
        return [cell, *(member for daughter in daughters for member in self.family(daughter))]

    def fuse(self, split: Split, until: int) -> None:
        """Give the mother back her daughters, up to a view."""
        members = [member for daughter in split.daughters for member in self.family(daughter)]
        table = np.arange(256, dtype=np.uint8)
        table[members] = split.mother
        for index in range(split.start, until):
            self.labels[index] = table[self.labels[index]]
        split.start = until


def trace_lineage(views: Sequence[View], partitions: LabelSeries) -> Lineage:
    """Follow the cells. Only sisters may rejoin; any other wall that fades is kept in place."""
    times_s = np.array([view.time_s for view in views])
    counts = np.array([len(partitions.present(index)) for index in range(len(views))])
    for index in reversed(range(np.searchsorted(times_s, times_s[0] + SETTLING_S) - 1)):
        if counts[index] > max(counts[index + 1], 2) and counts[0] > 2:
            view = views[index]
            partitions[index] = carry(partitions[index + 1], find_basins(view), view.wall())
            counts[index] = len(partitions.present(index))

    lineage, last = Lineage(LabelSeries([partitions[0]])), int(counts[0])
    if last == 2:  # they may yet prove to be the lobes of one cell
        last = 3
        lineage.splits.append(Split(last, (1, 2), 0))
    for index in range(1, len(views)):
        old, new = lineage.labels[-1], partitions[index]
        shared, moved = overlaps(old, new), on_body(old, new > 0)
        soon = counts[index : np.searchsorted(times_s, times_s[index] + FLICKER_S)]
        heirs = {cell: int(shared[cell].argmax()) for cell in lineage.present(index - 1)}
        labels = moved.copy()
        for piece in range(1, shared.shape[1]):
            cells = tuple(cell for cell, heir in heirs.items() if heir == piece)
            sisters = [s for s in lineage.splits if s.daughters == cells and s.end is None]
            if len(cells) == 1:
                labels[new == piece] = cells[0]
            elif sisters and soon.max() < len(heirs):
                labels[new == piece], sisters[0].end = sisters[0].mother, index
            elif cells:
                labels[new == piece] = on_body(moved * np.isin(moved, cells), new > 0)[new == piece]
                lineage.guessed.add(index)
        for cell, heir in heirs.items():
            # A piece that is no cell's heir has come off the cell that it overlaps most.
            offshoots = [
                piece
                for piece in np.argsort(-shared[cell])
                if shared[cell, piece] > 0.6 * shared[:, piece].sum() > 0
                and piece not in heirs.values()
            ]
            if offshoots and list(heirs.values()).count(heir) == 1 and last < MOST_CELLS:
                labels[labels == cell] = last + 1
                labels[new == offshoots[0]] = last + 2
                lineage.splits.append(Split(cell, (last + 1, last + 2), index))
                last += 2
        lineage.labels.append(labels)
    return lineage
