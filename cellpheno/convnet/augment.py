"""Training crops that differ as embryos and microscopes do."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from cellpheno import classes
from cellpheno.arrays import Array
from cellpheno.morphology import smooth
from cellpheno.preprocess.contrast import as_float

CROP = 160  # pixels: 40 µm at the default scale, enough to see both ends of a wall


@dataclass
class Examples:
    """Labelled frames of one source. Sources are drawn by weight, however many frames they have."""

    images: Sequence[Array]  # 8-bit working images
    truths: Sequence[Array]
    weight: float = 1.0

    @cached_property
    def counts(self) -> Array:
        """Labelled pixels of each class."""
        each = (np.bincount(truth.ravel(), minlength=256)[: classes.COUNT] for truth in self.truths)
        return sum(each, np.zeros(classes.COUNT))


def draw_sources(sources: Sequence[Examples], count: int, rng: np.random.Generator) -> Array:
    """Indices of sources, by their weights."""
    weights = np.array([source.weight for source in sources])
    return rng.choice(len(sources), count, p=weights / weights.sum())


def draw_batch(
    sources: Sequence[Examples], size: int, rng: np.random.Generator
) -> tuple[Array, Array]:
    """Float images (N, 1, Y, X) and their classes (N, Y, X)."""
    images, truths = [], []
    for index in draw_sources(sources, size, rng):
        frame = int(rng.integers(len(sources[index].images)))
        image, truth = _warp(
            as_float(sources[index].images[frame]), sources[index].truths[frame], rng
        )
        images.append(_relight(image, rng))
        truths.append(truth)
    return np.stack(images)[:, None], np.stack(truths)


def _warp(image: Array, truth: Array, rng: np.random.Generator) -> tuple[Array, Array]:
    """Turn, mirror, scale, stretch and bend, about a labelled point: most often one in a cell."""
    coarse = truth[::2, ::2]
    labelled = coarse != classes.UNLABELLED
    in_cell = labelled & (coarse != classes.OUTSIDE)
    choices = np.flatnonzero(in_cell if in_cell.any() and rng.random() < 0.85 else labelled)
    y, x = np.unravel_index(rng.choice(choices) if len(choices) else 0, coarse.shape)

    side = np.linspace(-CROP / 2, CROP / 2, 5)
    knots = side + 1j * side[:, None] * rng.choice([-1, 1])
    knots += knots.conj() * complex(*rng.normal(0, 0.05, 2))
    knots *= np.exp(rng.uniform(-0.22, 0.22) + 1j * rng.uniform(0, 2 * np.pi))
    knots += 2 * complex(x, y)
    points = np.dstack([knots.real, knots.imag]) + rng.normal(0, rng.uniform(0, 3), (5, 5, 2))
    points = _enlarge(points)
    unlabelled = (classes.UNLABELLED,)
    return (
        cv2.remap(image, points, None, cv2.INTER_CUBIC),
        cv2.remap(truth, points, None, cv2.INTER_NEAREST, borderValue=unlabelled),
    )


def _enlarge(knots: Array) -> Array:
    """Interpolate a square of knots to the crop, with the outer knots at its edges."""
    position = np.linspace(0, len(knots) - 1, CROP)
    blend = np.maximum(1 - np.abs(position[:, None] - np.arange(len(knots))), 0)
    return np.dstack([blend @ knots[..., c] @ blend.T for c in range(knots.shape[-1])]).astype("f4")


def _relight(image: Array, rng: np.random.Generator) -> Array:
    """Change focus, the balance of coarse and fine, bias, the shear's sign, gain and noise."""
    if rng.random() < 0.35:
        image = smooth(image, rng.uniform(0.4, 1.3))
        image *= rng.uniform(1, 1.6)
    image += smooth(image, rng.uniform(1, 4)) * rng.uniform(-0.7, 0.5)
    image += np.abs(image) * rng.uniform(-0.25, 0.25)
    image *= float(rng.choice([-1, 1]) * np.exp(rng.uniform(-0.35, 0.35)))
    image += _enlarge(rng.normal(0, 0.3, (5, 5, 1)))[..., 0]
    if rng.random() < 0.5:
        image += rng.standard_normal(image.shape, np.float32) * rng.uniform(0, 0.5)
    return np.clip(image, -8, 8)
