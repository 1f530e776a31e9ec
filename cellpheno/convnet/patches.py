"""Training patches of volumes, varied as far as the shape of their voxels allows."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from cellpheno import classes
from cellpheno.arrays import Array
from cellpheno.convnet.augment import Examples, draw_sources
from cellpheno.labels.inout import CUBIC, IN, SECTIONS
from cellpheno.morphology import smooth
from cellpheno.preprocess.contrast import as_float

# Resampling blurs the detail that places a boundary, so it pays only where examples are few.
MOST_WARPED = 0.7  # of the patches
ENOUGH_VIEWS = 3e8  # labelled voxels times their symmetries, from which none is resampled
PLACES = 2**16


@dataclass
class Patches:
    """Draws images (N, 1, Z, Y, X), their share of "in", and where that is known.

    Each source holds one volume. Its truth is `zoom` times as fine as its image.
    """

    sources: Sequence[Examples]
    count: int
    shape: tuple[int, ...]
    anisotropy: float
    zoom: int = 1

    def __post_init__(self) -> None:
        self.places = [labelled_places(each.truths[0]) // self.zoom for each in self.sources]
        self.cubic = 1 / CUBIC < self.anisotropy < CUBIC
        voxels = sum(_labelled(source.truths[0]) for source in self.sources) / self.zoom**3
        self.warped = min(1 - voxels * (48 if self.cubic else 16) / ENOUGH_VIEWS, MOST_WARPED)

    def __call__(self, rng: np.random.Generator) -> tuple[Array, ...]:
        chosen = draw_sources(self.sources, self.count, rng)
        drawn = zip(*(self._patch(index, rng) for index in chosen), strict=True)
        return tuple(np.stack(arrays)[:, None] for arrays in drawn)

    def _patch(self, index: int, rng: np.random.Generator) -> tuple[Array, ...]:
        image, truth = self.sources[index].images[0], self.sources[index].truths[0]
        centre = rng.choice(self.places[index])
        if self.cubic and min(image.shape) >= max(self.shape) // 2:
            order = rng.permutation(3)
            image, truth, centre = image.transpose(order), truth.transpose(order), centre[order]
        half = np.minimum(self.shape, image.shape) / 2
        centre = np.clip(centre, half, image.shape - half)
        first, side = int(centre[0] - half[0]), self.shape[-1]
        warped = rng.random() < self.warped
        turn, middle = _turn(warped, rng), np.floor(centre[:0:-1])
        step, zoom = rng.choice([-1, 1]), self.zoom

        window, to_window = _window(image[first : first + self.shape[0]], turn, middle, side)
        grey = _warp(as_float(window[::step]), to_window, side, cv2.INTER_CUBIC)
        truth = truth[first * zoom : (first + self.shape[0]) * zoom][::step]
        window, to_window = _window(truth, turn, middle * zoom, side * zoom)
        inside, known = (
            _warp(mask.astype(np.float32), to_window, side * zoom, cv2.INTER_LINEAR)
            for mask in (window == IN, window != classes.UNLABELLED)
        )
        missing = self.shape[0] - len(grey)
        return tuple(
            np.pad(array, ((0, missing * scale), (0, 0), (0, 0)), "symmetric")
            for array, scale in (
                (_relight(grey, self.anisotropy > SECTIONS, warped, rng), 1),
                (inside / np.maximum(known, 1e-3), zoom),
                (known, zoom),
            )
        )


def _labelled(truth: Array) -> int:
    return sum(int(np.count_nonzero(plane != classes.UNLABELLED)) for plane in truth)


def labelled_places(truth: Array) -> Array:
    """Z, Y, X of a sample of the labelled voxels."""
    rng, places = np.random.default_rng(0), []
    share = min(PLACES / _labelled(truth), 1)
    for z, plane in enumerate(truth):
        found = np.flatnonzero(plane != classes.UNLABELLED)
        found = rng.choice(found, int(np.ceil(share * len(found))))
        places.append(np.column_stack([np.full(len(found), z), *divmod(found, plane.shape[1])]))
    return np.concatenate(places)


def _turn(warped: bool, rng: np.random.Generator) -> Array:
    """A map of the plane: one of the square's eight symmetries, or any turn with some stretch."""
    turn: Array = np.diag(rng.choice([-1.0, 1.0], 2))[rng.permutation(2)]
    if warped:
        angle = rng.uniform(0, np.pi / 2)
        rotation = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
        turn = turn @ rotation * np.exp(rng.uniform(-0.1, 0.1) + rng.uniform(-0.1, 0.1, 2))
    return turn


def _window(slices: Array, turn: Array, middle: Array, side: int) -> tuple[Array, Array]:
    """The part of the slices that a patch needs, and the map from the patch's x, y to its own."""
    radius = np.abs(turn).sum(1) * side / 2 + 2
    (left, top), (right, bottom) = np.maximum(middle - radius, 0).astype(int), middle + radius
    offset = middle - 0.5 - (left, top) - turn.sum(1) * (side - 1) / 2
    window = np.ascontiguousarray(slices[:, top : int(bottom) + 1, left : int(right) + 1])
    return window, np.column_stack([turn, offset])


def _warp(slices: Array, to_window: Array, side: int, method: int) -> Array:
    flags = method | cv2.WARP_INVERSE_MAP
    size, mirror = (side, side), cv2.BORDER_REFLECT
    return np.stack([cv2.warpAffine(one, to_window, size, None, flags, mirror) for one in slices])


def _relight(image: Array, by_slice: bool, fully: bool, rng: np.random.Generator) -> Array:
    """Change gain and level; `fully`, the curve, blur and noise too; and each section's focus."""
    if by_slice:
        for plane in image:
            if rng.random() < 0.15:
                plane[:] = smooth(plane, rng.uniform(0.5, 1.5))
            plane *= np.exp(rng.uniform(-0.15, 0.15))
            plane += rng.normal(0, 0.15)
    image *= np.exp(rng.uniform(-0.1, 0.1))
    image += rng.normal(0, 0.07)
    if fully:
        image += np.abs(image) * rng.uniform(-0.12, 0.12) + rng.normal(0, 0.12)
        if rng.random() < 0.5:  # a dimmer, softer picture, in which noise makes up the contrast
            sigma, noise = rng.uniform(0.3, 2), rng.uniform(0.1, 0.65)
            image = np.stack([smooth(plane, sigma) for plane in image]) * (1 - noise**2)
            image += rng.standard_normal(image.shape, np.float32) * noise + rng.normal(0, 0.2)
    return image
