"""Colours for label images, as TIFF has them: (3, 256), in 16 bits. Value 0 is black."""

from colorsys import hsv_to_rgb

import numpy as np

from cellpheno import classes
from cellpheno.arrays import Array

# From Okabe and Ito's palette, which colour-blind readers can tell apart.
CLASS_COLOURS = {
    classes.WALL: (240, 228, 66),
    classes.CYTOPLASM: (110, 110, 110),
    classes.MEMBRANE: (86, 180, 233),
    classes.NUCLEUS: (0, 114, 178),
    classes.SPINDLE: (0, 158, 115),
    classes.UNLABELLED: (204, 121, 167),
}
GOLDEN = 0.381966  # of a turn, which keeps the hues of near numbers far apart


def class_palette() -> Array:
    return _wide([CLASS_COLOURS.get(value, (0, 0, 0)) for value in range(256)])


def object_palette() -> Array:
    hues = [hsv_to_rgb(value * GOLDEN % 1, 0.65, 255 - 40 * (value % 2)) for value in range(1, 256)]
    return _wide([(0, 0, 0), *hues])


def _wide(colours: object) -> Array:
    return np.ascontiguousarray(np.array(colours).astype(np.uint16).T * 257)
