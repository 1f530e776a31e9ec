"""What any restoration must beat: a threshold, on the image or after anisotropic diffusion."""

from collections.abc import Iterable, Sequence
from itertools import product

import numpy as np

from cellpheno.arrays import Array
from cellpheno.labels.inout import IN, OUT

LEVELS = np.arange(256, dtype=np.float32)
EDGES = (4.0, 8.0, 16.0, 32.0)  # the contrasts that are tried, in stored levels
ROUNDS = (1, 2, 4, 8, 16)


def histograms(examples: Iterable[tuple[Array, Array]]) -> Array:
    """Voxels (out or in, level) of 8-bit images and their truth."""
    counts = np.zeros((2, 256))
    for image, truth in examples:
        for (plane, known), label in product(zip(image, truth, strict=True), (OUT, IN)):
            counts[label] += np.bincount(plane[known == label], minlength=256)
    return counts


def polarity(counts: Array) -> float:
    """1 if "in" is the brighter, and otherwise −1."""
    out, inside = counts @ LEVELS / counts.sum(1).clip(1)
    return 1.0 if inside >= out else -1.0


def best_threshold(counts: Array) -> tuple[Array, float]:
    """The levels past the threshold that errs least, positive where in; and its errors."""
    sign = polarity(counts)
    below = np.pad(counts.cumsum(1), ((0, 0), (1, 0)))
    dark, bright = below if sign > 0 else below[::-1]
    errors = bright + dark[-1] - dark
    return sign * (LEVELS - np.float32(errors.argmin() - 0.5)), float(errors.min())


def diffuse(image: Array, rounds: int, edge: float, anisotropy: float) -> Array:
    """Perona and Malik's smoothing, which stops at steps of more than `edge` levels.

    Each round reaches one voxel further.
    """
    values, spacings = image.astype(np.float32), (max(anisotropy, 1), 1, 1)
    for _ in range(rounds):
        change = np.zeros_like(values)
        for axis, spacing in enumerate(spacings):
            step = np.diff(values, axis=axis)
            flow = np.moveaxis(step / (7 * spacing**2 + step * step * (7 / edge**2)), axis, 0)
            np.moveaxis(change, axis, 0)[:-1] += flow
            np.moveaxis(change, axis, 0)[1:] -= flow
        values += change
    return values.round().astype(np.uint8)


def best_diffusion(examples: Sequence[tuple[Array, Array]], anisotropy: float) -> tuple[int, float]:
    """The rounds and the edge after which a threshold errs least."""

    def errors(choice: tuple[int, float]) -> float:
        smoothed = ((diffuse(image, *choice, anisotropy), truth) for image, truth in examples)
        return best_threshold(histograms(smoothed))[1]

    return min(product(ROUNDS, EDGES), key=errors)
