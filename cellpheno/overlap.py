"""What label images hold, and how two overlap. Labels come in long runs, which count at once."""

import numpy as np

from cellpheno.arrays import Array


def pair_counts(first: Array, second: Array, least: tuple[int, int] = (1, 1)) -> Array:
    """A table of the pixels that have each first label, and each second one; 0 is a label too.

    Its shape is at `least` that.
    """
    first, second = first.ravel(), second.ravel()
    changes = (first[1:] != first[:-1]) | (second[1:] != second[:-1])
    starts = np.append(0, np.flatnonzero(changes) + 1)
    rows, columns = first[starts].astype(np.intp), second[starts].astype(np.intp)
    table = np.zeros(np.maximum(least, (rows.max() + 1, columns.max() + 1)), int)
    np.add.at(table, (rows, columns), np.diff(starts, append=len(first)))
    return table


def numbers_in(labels: Array) -> list[int]:
    """The labels that have a pixel, less 0, in order."""
    flat = labels.ravel()
    starts = np.append(flat[0], flat[1:][flat[1:] != flat[:-1]])
    return [int(number) for number in np.unique(starts) if number]
