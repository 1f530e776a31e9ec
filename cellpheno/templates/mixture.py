"""The E step of a mixture of round Gaussians, beside a background that explains stray pixels."""

import numpy as np

from cellpheno.arrays import Array

STRAY = 0.02  # the background's density, against a Gaussian's peak: nearly three spreads out


def squared_distances(first: Array, second: Array) -> Array:
    """From each of the first x, y rows to each of the second."""
    (ax, ay), (bx, by) = first.T.astype(np.float32), second.T.astype(np.float32)
    squared: Array = (ax[:, None] - bx) ** 2 + (ay[:, None] - by) ** 2
    return squared


def share(pixels: Array, means: Array, variances: Array) -> tuple[Array, Array, Array]:
    """How many pixels each Gaussian accounts for, their mean, and their variance about it.

    One that accounts for none keeps its mean.
    """
    squared = squared_distances(pixels, means)
    odds = np.exp(np.maximum(squared / (-2 * variances.astype(np.float32)), -30))
    shares = odds / (odds.sum(1, keepdims=True) + STRAY)
    mass = shares.sum(0) + 1e-6
    centres = (shares.T @ pixels + 1e-6 * means) / mass[:, None]
    return mass, centres, (shares * squared).sum(0) / mass / 2
