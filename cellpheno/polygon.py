"""Closed outlines, as x, y rows."""

import cv2
import numpy as np

from cellpheno.arrays import Array


def area(outline: Array) -> float:
    return float(cv2.contourArea(outline.astype(np.float32)))


def centre(outline: Array) -> Array:
    """The centroid of what an outline encloses."""
    moments = cv2.moments(outline.astype(np.float32))
    if not moments["m00"]:
        return np.asarray(outline.mean(0), float)
    return np.array([moments[key] / moments["m00"] for key in ("m10", "m01")])


def long_axis(outline: Array) -> Array:
    """The unit vector along which the enclosed area spreads most. Its x is not negative."""
    moments = cv2.moments(outline.astype(np.float32))
    angle = np.arctan2(2 * moments["mu11"], moments["mu20"] - moments["mu02"]) / 2
    return np.array([np.cos(angle), np.sin(angle)])


def extent(outline: Array, direction: Array) -> float:
    return float(np.ptp(outline @ direction))


def distances(points: Array, outline: Array) -> Array:
    """From each point to the inside of an outline: 0 for a point within it."""
    ring = outline.astype(np.float32)
    return np.maximum([-cv2.pointPolygonTest(ring, point, True) for point in points.tolist()], 0)
