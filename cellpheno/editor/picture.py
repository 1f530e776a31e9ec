"""A frame as the page shows it."""

import cv2
import numpy as np

from cellpheno.arrays import Array

LONGEST_SIDE = 2048
CLIPPED_PCT = 0.1  # at each end, which leaves out hot pixels
QUALITY = 92


def as_jpeg(frame: Array) -> bytes:
    """With its own range of grey, so that a lamp's flicker does not show."""
    image: Array = np.nan_to_num(frame.astype(np.float32), posinf=0, neginf=0)
    if (zoom := LONGEST_SIDE / max(image.shape)) < 1:
        image = cv2.resize(image, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
    stride = max(image.shape) // 256 + 1
    low, high = np.percentile(image[::stride, ::stride], [CLIPPED_PCT, 100 - CLIPPED_PCT]).tolist()
    grey = np.clip((image - low) * (255 / (high - low or 1)), 0, 255).astype(np.uint8)
    return cv2.imencode(".jpg", grey, [cv2.IMWRITE_JPEG_QUALITY, QUALITY])[1].tobytes()
