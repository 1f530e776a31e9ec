"""The direction of the DIC shear, and the thesis's shifted difference along it (section 2.2.1)."""

import cv2
import numpy as np

from cellpheno.arrays import Array
from cellpheno.morphology import smooth
from cellpheno.preprocess.texture import GRANULE_UM, granularity, yolk_mask

SHIFT_UM = 0.5  # about a granule's width


def shear_angle(images: list[Array], scale_um: float) -> float:
    """Degrees from +x towards +y, in [0, 180).

    Granules are round, so their image varies most along the shear: it is the main axis of the
    yolk's structure tensor. Each pixel's vote is capped, or the egg's edge would decide.
    """
    total = 0j
    for image in images:
        mask = yolk_mask(granularity(image, scale_um)).astype(np.uint8)
        yolk = cv2.resize(mask, image.shape[::-1], interpolation=cv2.INTER_NEAREST) > 0
        detail = image - smooth(image, GRANULE_UM / scale_um)
        slope = cv2.Scharr(detail, -1, 1, 0)[yolk] + 1j * cv2.Scharr(detail, -1, 0, 1)[yolk]
        power = abs(slope) ** 2
        if power.any():
            total += complex((slope**2 / (power + power.mean())).sum())
    return float(np.angle(total, deg=True) / 2 % 180)


def shifted_difference(image: Array, angle_deg: float, scale_um: float) -> Array:
    """The image minus its copy shifted along the shear, centred so that nothing moves.

    The two sides of a cell, one bright and one dark in DIC, then look alike.
    """
    half = SHIFT_UM / scale_um / 2 * np.exp(1j * np.radians(angle_deg))

    def shifted(by: complex) -> Array:
        move = np.array([[1, 0, by.real], [0, 1, by.imag]])
        return cv2.warpAffine(image, move, image.shape[::-1], borderMode=cv2.BORDER_REPLICATE)

    difference: Array = shifted(-half) - shifted(half)
    return difference
