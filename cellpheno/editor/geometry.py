"""Cutting and joining outlines. Lengths are in their pixels."""

import cv2
import numpy as np

from cellpheno import polygon
from cellpheno.arrays import Array
from cellpheno.correct.replay import enclosed
from cellpheno.errors import ContentError
from cellpheno.fit.spline import resampled
from cellpheno.morphology import contours, dilate, erode

RASTER_SIDE = 600  # a merged outline is then right to a few hundredths of a µm
CROSSED = 0.1  # of its area; a stroke's ends that overlap make a smaller loop


def dense(outline: Array, step: float) -> Array:
    """The same polygon, with points added to its long edges, by which walls are measured."""
    edges = np.roll(outline, -1, 0) - outline
    counts = np.maximum(np.hypot(*edges.T) // step, 1).astype(int)
    shares = np.concatenate([np.arange(count) / count for count in counts])
    points: Array = outline.repeat(counts, 0) + shares[:, None] * edges.repeat(counts, 0)
    return points


def crosses_itself(outline: Array) -> bool:
    """Whether it does so much that its area is not what it encloses."""
    local = (outline - outline.min(0)) * (100 / np.ptp(outline, axis=0).max())
    return bool(
        abs(enclosed(local, (101, 101)).sum() - polygon.area(local))
        > 100 + CROSSED * polygon.area(local)
    )


def split(outline: Array, stroke: Array) -> tuple[Array, Array]:
    """The two sides of a stroke, the larger first. It is continued straight on to the outline."""
    heading = stroke[-1] - stroke[0]
    heading *= np.ptp(outline, axis=0).sum() / max(np.hypot(*heading), 1e-9)
    line = np.vstack([stroke[0] - heading, stroke, stroke[-1] + heading])
    steps, edges = np.diff(line, axis=0)[:, None], np.roll(outline, -1, 0) - outline
    apart, turn = outline - line[:-1, None], _cross(steps, edges)
    with np.errstate(divide="ignore", invalid="ignore"):
        along, around = _cross(apart, edges) / turn, _cross(apart, steps) / turn
    step, edge = np.nonzero((along >= 0) & (along < 1) & (around >= 0) & (around < 1))
    # Each crossing's place on the line, and the edge that it is on. The line starts outside.
    crossings = sorted(zip((step + along[step, edge]).tolist(), edge.tolist(), strict=True))
    chords = list(zip(crossings[::2], crossings[1::2], strict=False))
    if not chords:
        raise ContentError("draw the line across an outline")
    (start, first), (end, last) = max(
        chords, key=lambda chord: min(chord[1][0], len(stroke)) - max(chord[0][0], 1)
    )
    places = [start, *range(int(start) + 1, int(np.ceil(end))), end]
    wall = np.column_stack([np.interp(places, range(len(line)), each) for each in line.T])
    onward, count = np.roll(outline, -first - 1, 0), (last - first) % len(outline)
    sides = np.vstack([onward[:count], wall[::-1]]), np.vstack([onward[count:], wall])
    return sides if polygon.area(sides[0]) >= polygon.area(sides[1]) else sides[::-1]


def _cross(first: Array, second: Array) -> Array:
    product: Array = first[..., 0] * second[..., 1] - first[..., 1] * second[..., 0]
    return product


def merge(first: Array, second: Array, gap: float, step: float) -> Array:
    """The outline of two that lie within `gap` of each other, with points `step` apart."""
    both = np.vstack([first, second])
    corner, zoom = both.min(0) - 2 * gap, RASTER_SIDE / (np.ptp(both, axis=0).max() + 4 * gap)
    mask = np.zeros((RASTER_SIDE, RASTER_SIDE), np.uint8)
    for outline in (first, second):
        cv2.fillPoly(mask, [np.round((outline - corner) * zoom).astype(np.int32)], (1,))
    radius = gap / 2 * zoom
    pieces = contours(erode(dilate(mask > 0, radius), radius) | (mask > 0))
    if len(pieces) > 1:
        raise ContentError("those two do not touch; click on the wall between two")
    outline = pieces[0] / zoom + corner
    return resampled(outline, max(round(cv2.arcLength(pieces[0], True) / zoom / step), 12))
