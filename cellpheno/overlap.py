"""What label images hold, and how two overlap. Labels come in long runs, which count at once."""

import numpy as np

from cellpheno.arrays import Array


def pair_counts(first: Array, second: Array, least: tuple[int, int] = (1, 1)) -> Array:
    """A table of the pixels that have each first label, and each second one; 0 is a label too.

    Its shape is at `least` that.
    """
    first, second = first.ravel(), second.ravel()
    changes = (first[1:] != first[:-1]) | (second[1:] != second[:-1])
    bounds = np.concatenate([[0], changes.nonzero()[0] + 1, [len(first)]])
    rows, columns = (each.take(bounds[:-1]).astype(np.intp) for each in (first, second))
    height, width = max(least[0], rows.max() + 1), max(least[1], columns.max() + 1)
    table = np.bincount(rows * width + columns, bounds[1:] - bounds[:-1], height * width)
    return table.astype(int).reshape(height, width)


def numbers_in(labels: Array) -> list[int]:
    """The labels that have a pixel, less 0, in order."""
    flat = labels.ravel()
    starts = np.append(flat[0], flat[1:][flat[1:] != flat[:-1]])
    return [int(number) for number in np.unique(starts) if number]
