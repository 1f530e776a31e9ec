"""The pixels that ImageJ counts as part of an outline."""

from collections.abc import Iterable

import cv2
import numpy as np

from cellpheno.arrays import Array

_TIE = 1e-8  # Keeps a pixel centre that lies on an edge on one side of it, despite rounding.


def fill(outlines: Iterable[Array], shape: tuple[int, int]) -> Array:
    """The pixels whose centres lie inside an odd number of closed outlines.

    Whole coordinates are pixel corners. As in ImageJ, a centre on an edge belongs to the area on
    its left, or above it, so outlines that share an edge share no pixel.
    """
    height, width = shape
    start = np.concatenate(rings := list(outlines))
    end = np.concatenate([np.roll(ring, -1, axis=0) for ring in rings])
    top, bottom = np.sort(np.floor([start[:, 1] + 0.5, end[:, 1] + 0.5]).clip(0, height), axis=0)

    # One entry for each row whose centre line an edge crosses.
    spans = (bottom - top).astype(int)
    edge = np.repeat(np.arange(len(start)), spans)
    row = top[edge].astype(int) + np.arange(len(edge)) - np.repeat(spans.cumsum() - spans, spans)
    (x0, y0), (x1, y1) = start[edge].T, end[edge].T
    x = x0 + (row + 0.5 - y0) * (x1 - x0) / (y1 - y0)

    # Each row has an even number of crossings, so in raster order they go in and out by turns.
    column = np.floor(x + 0.5 + _TIE).clip(0, width).astype(int)
    runs = np.diff(np.sort(row * width + column), prepend=0, append=height * width)
    return np.repeat(np.arange(len(runs)) % 2 == 1, runs).reshape(shape)


def trace(outlines: Iterable[Array], shape: tuple[int, int]) -> Array:
    """Open lines, one pixel wide and 8-connected. For lines, whole coordinates are centres."""
    canvas = np.zeros(shape, dtype=np.uint8)
    lines = [np.floor(line + 0.5).astype(np.int32) for line in outlines]
    cv2.polylines(canvas, lines, isClosed=False, color=(1,), lineType=cv2.LINE_8)
    return canvas.astype(bool)
