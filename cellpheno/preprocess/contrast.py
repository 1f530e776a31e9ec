"""Contrast that depends on the embryo alone, not on the lamp, the camera or the field's size."""

import cv2
import numpy as np

from cellpheno.arrays import Array
from cellpheno.morphology import smooth
from cellpheno.preprocess.texture import MEDIAN_SIDE, granularity, shrink, yolk_level

GREY = 128  # the stored value of the local mean
GAIN = 8  # stored levels in one unit of granularity
UNIT = 2 * GAIN  # stored levels in one unit of a network's input
LIGHT_UM = 3.0  # the light is the median over five such steps, which is wider than a nucleus
LIGHT_BLUR = 0.7  # in those steps
ROUNDING = 1e-6  # of the brightness; granularity under this is nothing but rounding error


def normalise(image: Array, scale_um: float) -> Array:
    """An 8-bit image: the light taken away, in units of the yolk's granularity. Blank is grey."""
    level = yolk_level(granularity(image, scale_um))
    if level <= ROUNDING * np.abs(image).max():
        return np.full(image.shape, GREY, np.uint8)
    light = smooth(cv2.medianBlur(shrink(image, scale_um / LIGHT_UM), MEDIAN_SIDE), LIGHT_BLUR)
    relief = image - cv2.resize(light, image.shape[::-1], interpolation=cv2.INTER_LINEAR)
    stored: Array = np.clip(relief * (GAIN / level) + (GREY + 0.5), 0, 255)
    return stored.astype(np.uint8)


def as_float(image: Array) -> Array:
    """A stored image about zero, with granules of about unit variance."""
    return (image.astype(np.float32) - GREY) / UNIT


def for_display(image: Array) -> Array:
    """A stored image with more contrast, and darker, so that light lines show on it."""
    return cv2.addWeighted(image, 1.4, image, 0, -70)
