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
OFFSETS = np.arange(-3, 3.1, 0.5, dtype=np.float32)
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
    smoothing = _smoothing(controls)
    curves: Array = smoothing @ np.stack([resampled(each, len(smoothing)) for each in outlines])
    return curves


def settle(points: Array, edges: Array) -> Array:
    """The curves of `spline_along`, moved by EM onto the edges within a few pixels."""
    basis, bending = _matrices(points.shape[1] // POINTS_A_CONTROL)
    curves = _as_complex(points)
    for spread in SPREADS:
        normals = _normals(curves)
        places = normals.astype(np.complex64).reshape(-1, 1) * OFFSETS
        places += curves.astype(np.complex64).reshape(-1, 1)
        seen = sample(edges, places.view(np.float32).reshape(*places.shape, 2))
        total, moment = (seen @ _gaussian(spread)).T.reshape(2, *curves.shape)
        total = total + NO_EDGE
        targets = _as_pairs(curves + moment / total * normals)
        weighted = basis.T * (1 + ANCHOR - NO_EDGE / total)[:, None]
        curves = _as_complex(
            basis @ np.linalg.solve(weighted @ basis + bending, weighted @ targets)
        )
    return _as_pairs(curves).astype(np.float32)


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


@cache
def _smoothing(controls: int) -> Array:
    """What takes evenly spaced points to the stiff curve that follows them."""
    basis, bending = _matrices(controls)
    return np.asarray(basis @ np.linalg.solve(basis.T @ basis + 10 * bending, basis.T))


@cache
def _gaussian(spread: float) -> Array:
    """Columns that give the weight of what is seen along a normal, and its moment."""
    weights = np.exp(-0.5 * (OFFSETS / spread) ** 2)
    return np.column_stack([weights, weights * OFFSETS])


def resampled(contour: Array, count: int) -> Array:
    """Points evenly spaced round a closed polygon."""
    closed = _as_complex(np.concatenate([contour, contour[:1]]))
    along = np.zeros(len(closed))
    along[1:] = abs(closed[1:] - closed[:-1]).cumsum()
    return _as_pairs(np.interp(np.arange(count) * (along[-1] / count), along, closed))


def normals_of(points: Array) -> Array:
    """Outward, for curves that run as OpenCV's outer contours do."""
    return _as_pairs(_normals(_as_complex(points)))


def _normals(curves: Array) -> Array:
    closed = np.concatenate([curves[..., -1:], curves, curves[..., :1]], -1)
    tangents = closed[..., 2:] - closed[..., :-2]
    normals: Array = tangents * (1 / np.maximum(abs(tangents), 1e-9)) * 1j
    return normals


def _as_complex(points: Array) -> Array:
    """x + iy. NumPy is slow along an axis of two."""
    return np.ascontiguousarray(points, float).view(complex)[..., 0]


def _as_pairs(points: Array) -> Array:
    return points[..., None].view(float)
