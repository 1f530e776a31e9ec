"""The part of a frame that a mask takes up, so that work on it can leave out the rest."""

import cv2
import numpy as np

from cellpheno.arrays import Array


def box_of(mask: Array, margin: int = 0) -> tuple[slice, slice]:
    """The rows and columns of a mask's pixels, with a margin as far as the frame goes."""
    x, y, width, height = cv2.boundingRect(mask.view(np.uint8))
    return (
        slice(max(y - margin, 0), y + height + margin),
        slice(max(x - margin, 0), x + width + margin),
    )
