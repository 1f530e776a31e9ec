"""What label images hold, and how two overlap. Labels come in long runs, which count at once."""

import numpy as np

from cellpheno.arrays import Array
from cellpheno.runs import runs


def pair_counts(first: Array, second: Array, least: tuple[int, int] = (1, 1)) -> Array:
    """A table of the pixels that have each first label, and each second one; 0 is a label too.

    Its shape is at `least` that.
    """
    second = second.ravel()
    starts, lengths, labels = runs(first, second)
    rows, columns = labels.astype(np.intp), second.take(starts).astype(np.intp)
    height, width = max(least[0], rows.max() + 1), max(least[1], columns.max() + 1)
    table = np.bincount(rows * width + columns, lengths, height * width)
    return table.astype(int).reshape(height, width)


def numbers_in(labels: Array) -> list[int]:
    """The labels that have a pixel, less 0, in order."""
    return [int(number) for number in np.unique(runs(labels)[2]) if number]
