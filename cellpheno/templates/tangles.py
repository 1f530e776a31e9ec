"""Outlines that have crossed themselves. Each fit starts from the last, so a tangle would grow."""

import cv2
import numpy as np

from cellpheno import polygon
from cellpheno.arrays import Array

LEAST_SOLID = 0.7  # the share of its convex hull that a nucleus fills


def tangled(outline: Array) -> bool:
    """Whether a nucleus's outline has folded over itself, or grown a spike."""
    hull = cv2.convexHull(outline.astype(np.float32))[:, 0]
    return polygon.area(outline) <= LEAST_SOLID * polygon.area(hull)


def without_loops(outline: Array) -> Array:
    """A cell's outline, less the smaller side of each crossing."""
    points = np.concatenate([outline, outline[:2]]) @ (1, 1j)
    steps = points[1:] - points[:-1]
    turns = np.angle(steps[1:] * steps[:-1].conj()).sum() / (2 * np.pi)
    if abs(round(turns)) == 1:  # a loop adds a turn, or takes one away
        return outline
    left = (steps[:-1, None].conj() * (points[:-1] - points[:-2, None])).imag > 0
    straddled = left[:, 1:] != left[:, :-1]  # whether one step's line parts another's ends
    crossings = np.triu(straddled & straddled.T, 2)
    crossings[0, -1] = False  # neighbours
    if not crossings.any():
        return outline
    first, second = np.argwhere(crossings)[0] + 1
    sides = outline[first:second], np.concatenate([outline[:first], outline[second:]])
    return without_loops(max(sides, key=polygon.area))
