"""The lineage of the cells that the templates have drawn, from how they overlap in time."""

from collections.abc import Iterable

import numpy as np
from scipy.optimize import linear_sum_assignment

from cellpheno.arrays import Array
from cellpheno.fit.label_series import LabelSeries
from cellpheno.fit.lineage import Lineage, Split
from cellpheno.fit.partition import overlaps

LEAST_KEPT = 0.5  # of a cell's area, in what was itself or its mother a frame before


def trace_descent(
    partitions: Iterable[tuple[Array, int]],
) -> tuple[Lineage, list[list[int]], set[int]]:
    """From each view's partition and its count of cells, which never falls and at most doubles.

    It gives the lineage; each view's cells in it, in the partition's order; and the views in which
    a cell does not follow from the view before.
    """
    lineage, jumps, last = Lineage(LabelSeries()), set(), 0
    numbers: list[list[int]] = []
    before = np.empty(0)
    for index, (partition, count) in enumerate(partitions):
        if not index:
            own, last = list(range(1, count + 1)), count
            if count == 2:  # sisters, whose mother was not seen
                last = 3
                lineage.splits.append(Split(last, (1, 2), 0))
        else:
            shared = np.zeros((len(numbers[-1]), count))
            found = overlaps(before, partition)[1:, 1:]
            shared[: found.shape[0], : found.shape[1]] = found
            sources = _sources(shared)
            if (shared[sources, range(count)] <= LEAST_KEPT * shared.sum(0)).any():
                jumps.add(index)
            own = [numbers[-1][source] for source in sources]
            for mother in sorted({cell for cell in own if own.count(cell) == 2}):
                for daughter in (last + 1, last + 2):
                    own[own.index(mother)] = daughter
                lineage.splits.append(Split(mother, (last + 1, last + 2), index))
                last += 2
        numbers.append(own)
        lineage.labels.append(np.array([0, *own], np.uint8)[before := partition])
    return lineage, numbers, jumps


def _sources(shared: Array) -> list[int]:
    """For each new cell, the old one that it comes from. An old one leaves one cell, or two."""
    offers = np.concatenate([shared + shared.sum() + 1, shared])
    _, taken = linear_sum_assignment(offers.T, maximize=True)
    return [int(offer) % len(shared) for offer in taken]
