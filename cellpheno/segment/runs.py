"""Runs of equal labels, which are far fewer than the voxels."""

import numpy as np

from cellpheno.arrays import Array


def runs(labels: Array) -> tuple[Array, Array, Array]:
    """Each run's first flat index, length and label, in raster order."""
    flat = labels.ravel()
    begins = np.ones(len(flat), bool)
    np.not_equal(flat[1:], flat[:-1], out=begins[1:])
    starts = np.flatnonzero(begins)
    return starts, np.diff(starts, append=len(flat)), flat[starts]
