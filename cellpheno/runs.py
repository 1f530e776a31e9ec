"""Runs of equal labels, which are far fewer than the pixels or voxels."""

import numpy as np

from cellpheno.arrays import Array


def runs(labels: Array, *others: Array) -> tuple[Array, Array, Array]:
    """Each run's first flat index, length and label, in raster order.

    A run also ends where any of the `others` changes.
    """
    flat = labels.ravel()
    begins = np.ones(len(flat) + 1, bool)
    np.not_equal(flat[1:], flat[:-1], out=begins[1:-1])
    for other in map(np.ravel, others):
        begins[1:-1] |= other[1:] != other[:-1]
    bounds = begins.nonzero()[0]
    return bounds[:-1], bounds[1:] - bounds[:-1], flat.take(bounds[:-1])
