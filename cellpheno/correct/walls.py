"""What a drawn frame means for the cells of the others.

Cells divide, and seldom rejoin. So a wall that was added holds from that frame on, and a wall that
was removed is absent until then. Only two drawings together can say that a wall was lost.
Partitions are numbered from 1 without gaps.
"""

from collections.abc import Iterable, Mapping, Sequence
from itertools import takewhile

import numpy as np

from cellpheno.arrays import Array
from cellpheno.fit.evidence import View
from cellpheno.fit.label_series import LabelSeries
from cellpheno.fit.partition import BREAK_EVEN, carry, contacts, find_basins, on_body, overlaps

HELD_SHARE = 0.35  # of a cell; a piece that holds so much of two cells hides a wall
MOVED_UM2 = 25.0  # less changes hands when a wall is moved by its own width
AS_GOOD = 0.05  # in the wall's mean probability along a line


class Walls:
    """The fit's `partitions`, one a view, which are changed in place."""

    def __init__(self, views: Sequence[View], partitions: LabelSeries) -> None:
        self.views, self.partitions = views, partitions
        self.drawn: set[int] = set()
        self.changed: set[int] = set()  # other views, which follow from those
        self.guessed: set[int] = set()  # of these, the ones in which a new wall does not show

    def count(self, index: int) -> int:
        return len(self.partitions.present(index))

    def draw(self, drawings: Mapping[int, Array]) -> None:
        self.drawn = set(drawings)
        for index, drawing in sorted(drawings.items()):
            fitted, surplus = self.partitions[index], int(drawing.max()) - self.count(index)
            self.partitions[index] = drawing
            before, after = range(index - 1, -1, -1), range(index + 1, len(self.views))
            if surplus > 0:
                self.hold(index, after, int(fitted.max()))
            elif surplus < 0:
                last = max((other for other in drawings if other < index), default=None)
                lost = last is not None and self.count(last) > self.count(index)
                self.erase(fitted, drawing, after if lost else before)
            elif _apart(fitted, drawing):
                self._shift(index, before)
                self._shift(index, after)

    def free(self, indices: Iterable[int]) -> Iterable[int]:
        """Up to the next drawing."""
        return takewhile(lambda index: index not in self.drawn, indices)

    def put(self, index: int, labels: Array, *, carried: bool) -> None:
        self.partitions[index] = without_gaps(labels)
        self.changed.add(index)
        if carried and _weakest(self.partitions[index], self.views[index]) < BREAK_EVEN:
            self.guessed.add(index)

    def hold(self, last: int, indices: range, fitted_before: int) -> None:
        """Carry a view's walls on, until the fit has them itself. Its other divisions stand."""
        for index in self.free(indices):
            view, fitted, count = self.views[index], self.partitions[index], self.count(index)
            carried = carry(self.partitions[last], find_basins(view), view.wall())
            labels, shared = fitted.copy(), overlaps(fitted, carried)
            for piece, held in enumerate(shared > HELD_SHARE * shared.sum(0)):
                if held.sum() > 1:
                    own = fitted == piece
                    labels[own] = on_body(carried * held[carried], own)[own] + labels.max()
            born = len(np.unique(labels)) - 1 - self.count(last)
            if not 0 <= born <= max(count - fitted_before, 0):
                labels = carried
            if len(np.unique(labels)) - 1 <= count:
                return
            self.put(index, labels, carried=True)
            last, fitted_before = index, count

    def erase(self, fitted: Array, model: Array, indices: range) -> None:
        """Join the cells that a `model` of a `fitted` view has joined, while the fit has them."""
        joined = np.bincount(overlaps(fitted, model).argmax(1)[1:], minlength=256) > 1
        for index in self.free(indices):
            labels = self.partitions[index]
            heirs = overlaps(labels, on_body(model, labels > 0)).argmax(1)
            table = np.arange(len(heirs), dtype=np.uint8)
            groups = [np.flatnonzero(heirs == heir) for heir in np.flatnonzero(joined[1:]) + 1]
            if not (groups := [group for group in groups if len(group) > 1]):
                return
            for group in groups:
                table[group] = group[0]
            self.put(index, table[labels], carried=False)
            model, joined = table[labels], np.isin(range(256), [group[0] for group in groups])

    def _shift(self, last: int, indices: range) -> None:
        """Carry a wall that was moved, for as long as it shows as well as the fit's own."""
        for index in self.free(indices):
            view, fitted = self.views[index], self.partitions[index]
            if self.count(index) != self.count(last):
                return
            carried = carry(self.partitions[last], find_basins(view), view.wall())
            worse = _weakest(carried, view) < _weakest(fitted, view) - AS_GOOD
            if worse or len(np.unique(carried)) - 1 != self.count(index):
                return
            if not _apart(fitted, carried):
                return
            self.put(index, carried, carried=True)
            last = index


def without_gaps(labels: Array) -> Array:
    return np.unique(labels, return_inverse=True)[1].reshape(labels.shape).astype(np.uint8)


def _apart(first: Array, second: Array) -> bool:
    shared = overlaps(first, second)
    return bool(shared.sum() - shared.max(1).sum() > MOVED_UM2)


def _weakest(labels: Array, view: View) -> float:
    """The mean probability along the wall that shows least."""
    length, support = contacts(labels, view.wall())
    walls = length > 0.25 * length.max()  # the rest are corners
    return float((support[walls] / length[walls]).min(initial=1))
