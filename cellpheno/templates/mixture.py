"""The E step of a mixture of round Gaussians, beside a background that explains stray pixels."""

import numpy as np

from cellpheno.arrays import Array

STRAY = 0.02  # the background's density, against a Gaussian's peak: nearly three spreads out
# |p − q|² is this form of the `lifted` p and q, so that all pairs take one product of matrices.
_DISTANCE = np.array([[-2.0, 0, 0, 0], [0, -2, 0, 0], [0, 0, 0, 1], [0, 0, 1, 0]])


def lifted(points: Array) -> Array:
    """Rows of x, y, x² + y² and 1, from x, y rows."""
    rows = np.ones((len(points), 4))
    rows[:, :2] = points
    rows[:, 2] = rows[:, 0] ** 2 + rows[:, 1] ** 2
    return rows


def squared_distances(first: Array, second: Array) -> Array:
    """From each of the first x, y rows to each of the second. Rounding may leave one below 0."""
    squared: Array = lifted(first) @ _DISTANCE @ lifted(second).T
    return squared


def share(pixels: Array, means: Array, spread: float) -> tuple[Array, Array, float]:
    """How many `lifted` pixels each Gaussian accounts for, their mean, and the spread of them all.

    One that accounts for none keeps its mean.
    """
    forms = lifted(means) @ _DISTANCE
    odds = forms / (-2 * spread**2) @ pixels.T
    np.exp(np.maximum(odds, -30, out=odds), out=odds)
    sums = odds / (odds.sum(0) + STRAY) @ pixels
    mass = sums[:, 3] + 1e-6
    variance = np.vdot(forms, sums) / mass.sum() / 2
    return mass, (sums[:, :2] + 1e-6 * means) / mass[:, None], max(float(variance), 0) ** 0.5
