"""Squares cut at random from clean images, to train on."""

from collections.abc import Sequence

import numpy as np

from cellpheno.arrays import Array, Stack, spread
from cellpheno.errors import ContentError

GREY_LEVELS = 255  # training images span about this much
PIXELS_A_FILE = 2**25


def cut(images: Sequence[Array], side: int, rng: np.random.Generator) -> Array:
    """A square of one of the images, less its mean."""
    image = images[int(rng.integers(len(images)))]
    top, left = (rng.integers(length - side + 1) for length in image.shape)
    patch = image[top : top + side, left : left + side]
    return np.asarray(patch - patch.mean(), np.float32)


def training_images(frames: Stack, side: int) -> list[Array]:
    """As many of a file's frames as memory allows, evenly spaced, in grey levels."""
    height, width = frames[0].shape
    if min(height, width) < side:
        raise ContentError(f"its frames are {width} x {height}; training needs {side} x {side}")
    chosen = spread(len(frames), max(PIXELS_A_FILE // (height * width), 1))
    images = np.array([frames[index] for index in chosen], np.float32)
    if not np.isfinite(images).all():
        raise ContentError("has blank (NaN) or infinite pixels; train on frames that have none")
    low, high = np.percentile(images, (0.1, 99.9))  # past any hot pixels
    if not low < high:
        raise ContentError("its frames are blank; train on clean pictures of something")
    images -= low
    images *= GREY_LEVELS / (high - low)
    return list(images)
