"""How much each pixel of a frame counts in the loss."""

from collections.abc import Sequence

import cv2
import numpy as np

from cellpheno import classes
from cellpheno.arrays import Array
from cellpheno.convnet.augment import Examples

BALANCE = 0.4  # with full equalisation, 1, rare classes would appear wherever there is doubt
NEAR = 7  # pixels
INNER_WALL = 2.5
MOST_WEIGHT = 10.0  # the thesis's cap


def class_weights(sources: Sequence[Examples]) -> Array:
    """Weights in the loss that favour rare classes. The commonest has 1."""
    frequency = sum(source.weight * source.counts / source.counts.sum() for source in sources)
    rarity = np.max(frequency) / np.maximum(frequency, 1e-12)
    weights: Array = np.minimum(rarity**BALANCE, MOST_WEIGHT)
    return weights


def pixel_weights(truth: Array, by_class: Array) -> Array:
    """A class's weight, spread over its surroundings too.

    Both sides of an edge then weigh the same, so objects do not swell. Walls between cells alone
    are favoured over what lies beside them, since a missed one costs most.
    """
    near = np.ones((NEAR, NEAR), np.uint8)
    table = np.zeros(256, np.float32)
    table[: classes.COUNT] = by_class
    weights = cv2.dilate(cv2.LUT(truth, table), near)
    inner = cv2.dilate((truth == classes.OUTSIDE).view(np.uint8), near) == 0
    weights[inner & (truth == classes.WALL)] *= INNER_WALL
    return weights
