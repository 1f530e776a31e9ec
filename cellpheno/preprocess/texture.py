"""Granularity: the yolk tells an embryo from its background in any DIC image."""

import cv2
import numpy as np

from cellpheno.arrays import Array
from cellpheno.morphology import smooth

CELL_UM = 1.0  # the pixel size of a granularity map
GRANULE_UM = 0.6  # detail finer than this counts as granules
YOLK_UM2 = 500.0  # under half an egg's section, so even a small egg has this much
MEDIAN_SIDE = 5


def granularity(image: Array, scale_um: float) -> Array:
    """Local strength of fine detail, on a grid of `CELL_UM`. A median ignores lone edges."""
    detail = np.abs(image - smooth(image, GRANULE_UM / scale_um))
    return cv2.medianBlur(shrink(detail, scale_um / CELL_UM), MEDIAN_SIDE)


def yolk_level(grain: Array) -> float:
    """The granularity of the yolk: that which a fixed area exceeds, however large the field."""
    count = yolk_cells(grain.size)
    return float(np.partition(grain.ravel(), -count)[-count])


def yolk_cells(cells: int) -> int:
    return min(round(YOLK_UM2 / CELL_UM**2), cells // 2 + 1)


def yolk_mask(grain: Array) -> Array:
    """Where granularity is nearer the yolk's than the background's, on a log scale."""
    level, background = yolk_level(grain), float(np.percentile(grain, 10))
    mask: Array = grain > np.clip(np.sqrt(level * background), 0.3 * level, 0.8 * level)
    return mask


def shrink(image: Array, factor: float) -> Array:
    return cv2.resize(image, shrunk(image.shape, factor)[::-1], interpolation=cv2.INTER_AREA)


def shrunk(shape: tuple[int, ...], factor: float) -> list[int]:
    return [max(round(side * factor), 1) for side in shape]
