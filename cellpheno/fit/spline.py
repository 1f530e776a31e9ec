"""Elastic outlines: closed cubic B-splines, fitted to an edge map by EM (thesis, section 5.3.2).

E step: each point of the curve looks along its normal, and weighs each place there by the edge
map and by a Gaussian about itself, against the chance that no edge shows.
M step: the control points minimise Σ weight · |point − expected edge|² plus a bending energy.
Where a wall has a gap the weights vanish, and stiffness carries the outline across.
"""

from collections.abc import Sequence
from functools import cache

import cv2
import numpy as np

from cellpheno.arrays import Array
from cellpheno.morphology import depth, sample, smooth

SPREADS = (1.5, 1.0, 0.8)  # of the Gaussian in each round, in pixels
OFFSETS = np.arange(-3, 3.1, 0.5)
NO_EDGE = 0.05
ANCHOR = 0.05  # the weight of a point that sees nothing
STIFFNESS = 0.02
POINTS_A_CONTROL = 3


def edge_map(inside: Array, line: Array) -> Array:
    """From 0 to 1: the rim of a region, and the crest of lines that run within it."""
    soft = smooth(inside, 0.6)
    slope = cv2.magnitude(cv2.Sobel(soft, -1, 1, 0), cv2.Sobel(soft, -1, 0, 1)) / 3.2
    within = np.clip(depth(inside > 0.5) - 1.5, 0, 1)
    edges: Array = np.maximum(slope, smooth(line, 0.6) * within) ** 2
    return edges


def fit_outlines(starts: list[Array], edges: Array, controls: int) -> Array:
    """Curves (N, points, 2) that start from pixel contours and settle on the edges nearby."""
    points = spline_along(starts, controls)
    # A contour runs through the centres of the outer pixels.
    return settle(points + 0.5 * normals_of(points), edges)


def spline_along(outlines: Sequence[Array], controls: int) -> Array:
    """Smooth curves (N, points, 2) that follow closed polygons."""
    basis, bending = _matrices(controls)
    points = np.stack([resampled(outline, len(basis)) for outline in outlines])
    curves: Array = basis @ np.linalg.solve(basis.T @ basis + 10 * bending, basis.T @ points)
    return curves


def settle(points: Array, edges: Array) -> Array:
    """The curves of `spline_along`, moved by EM onto the edges within a few pixels."""
    basis, bending = _matrices(points.shape[1] // POINTS_A_CONTROL)
    for spread in SPREADS:
        normals = normals_of(points)
        places = points[:, :, None] + OFFSETS[:, None] * normals[:, :, None]
        seen = sample(edges, places.reshape(-1, len(OFFSETS), 2)).reshape(places.shape[:3])
        odds = seen * np.exp(-0.5 * (OFFSETS / spread) ** 2)
        total = odds.sum(-1) + NO_EDGE
        targets = points + ((odds @ OFFSETS) / total)[..., None] * normals
        weighted = basis.T * (1 + ANCHOR - NO_EDGE / total)[:, None]
        points = basis @ np.linalg.solve(weighted @ basis + bending, weighted @ targets)
    return points.astype(np.float32)


def subdivide(controls: Array) -> Array:
    """Twice as many control points of the same curve, to which they converge if it is repeated."""
    before, after = np.roll(controls, 1, 0), np.roll(controls, -1, 0)
    pairs = [(before + 6 * controls + after) / 8, (controls + after) / 2]
    return np.stack(pairs, 1).reshape(-1, 2)


@cache
def _matrices(controls: int) -> tuple[Array, Array]:
    """What takes control points to the curve's points, and the matrix of the bending energy."""
    along = np.arange(controls * POINTS_A_CONTROL)[:, None] / POINTS_A_CONTROL
    apart = np.abs((along - np.arange(controls) + controls / 2) % controls - controls / 2)
    basis = (np.maximum(2 - apart, 0) ** 3 - 4 * np.maximum(1 - apart, 0) ** 3) / 6
    same = np.eye(controls)
    second = np.roll(same, 1, 0) - 2 * same + np.roll(same, -1, 0)
    return basis, STIFFNESS * second.T @ second


def resampled(contour: Array, count: int) -> Array:
    """Points evenly spaced round a closed polygon."""
    closed = np.vstack([contour, contour[:1]])
    along = np.append(0, np.hypot(*np.diff(closed, axis=0).T).cumsum())
    at = np.linspace(0, along[-1], count, endpoint=False)
    return np.column_stack([np.interp(at, along, values) for values in closed.T])


def normals_of(points: Array) -> Array:
    """Outward, for curves that run as OpenCV's outer contours do."""
    closed = np.concatenate([points[..., -1:, :], points, points[..., :1, :]], -2)
    tangents = closed[..., 2:, :] - closed[..., :-2, :]
    normals: Array = tangents[..., ::-1] * (-1, 1)
    return normals / np.maximum(np.linalg.norm(normals, axis=-1, keepdims=True), 1e-9)  # type: ignore[no-any-return]
