"""The standard deviation of white noise, from the noisy frames alone.

As in Ponomarenko's method, the slow cosine patterns of 8 x 8 blocks tell which blocks are
plainest, and the fast patterns of those blocks give the noise. White noise in the one is
independent of that in the other, so the choice does not bias the result.
"""

from collections.abc import Iterable

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from cellpheno.arrays import Array
from cellpheno.errors import ContentError

SIDE = 8
MOST_BLOCKS = 30_000  # of a frame
PLAIN_SHARE, FEWEST_PLAIN = 0.08, 64
MOST_CLIPPED = 2  # pixels of a block, at the frame's lowest or highest value
_COSINES = cv2.dct(np.eye(SIDE), flags=cv2.DCT_ROWS).T  # orthonormal, a pattern a row
_SPEED = np.add.outer(np.arange(SIDE), np.arange(SIDE))
_SLOW, _FAST = (_SPEED > 0) & (_SPEED <= SIDE), _SPEED > SIDE


def estimate_sigma(frames: Iterable[Array]) -> float:
    """The median over the frames that are not blank, on their own scale; 0 if all are."""
    found = [sigma for sigma in map(_frame_sigma, frames) if sigma > 0]
    return float(np.median(found)) if found else 0.0


def _frame_sigma(frame: Array) -> float:
    if min(frame.shape) < SIDE:
        raise ContentError(f"noise cannot be measured in under {SIDE} x {SIDE}; give --sigma")
    stride = max(round((frame.size / MOST_BLOCKS) ** 0.5), 2)
    blocks = sliding_window_view(frame, (SIDE, SIDE))[::stride, ::stride]
    blocks = blocks.astype(np.float64).reshape(-1, SIDE, SIDE)
    blocks = blocks[np.isfinite(blocks).all((1, 2))]
    # Padding, saturation and burnt-in text are plain because they have lost their noise.
    blocks = blocks[np.ptp(blocks, axis=(1, 2)) > 0]
    if not len(blocks):
        return 0.0
    clipped = np.isin(blocks, (blocks.min(), blocks.max())).sum((1, 2))
    enough = np.sort(clipped)[min(FEWEST_PLAIN, len(blocks)) - 1]
    blocks = blocks[clipped <= max(enough, MOST_CLIPPED)]
    power = np.square(_COSINES @ blocks @ _COSINES.T)
    count = max(round(PLAIN_SHARE * len(blocks)), FEWEST_PLAIN)
    plainest = power[np.argsort(power[:, _SLOW].sum(1))[:count]]
    return float(np.sqrt(np.median(plainest[:, _FAST].mean(0))))
