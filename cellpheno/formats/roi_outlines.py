"""Every shape of ImageJ ROI as straight-edged outlines: arrays of x, y rows in ImageJ's pixels."""

import math

import numpy as np
from roifile import ROI_OPTIONS, ROI_TYPE, ImagejRoi

from cellpheno.arrays import Array

_CURVE_POINTS = 128  # A quarter circle of radius 1000 then strays by 0.02 of a pixel.
MOVE, LINE, CLOSE = 0, 1, 4  # Java's path segments; 1 to 3 are Bézier curves of that degree.


def outlines_of(roi: ImagejRoi, *, closed: bool) -> list[Array]:
    """The outline of a ROI; several for a composite."""
    if roi.multi_coordinates is not None:
        return _composite(roi.multi_coordinates.astype(float))
    if roi.roitype in (ROI_TYPE.RECT, ROI_TYPE.OVAL):
        diameter = math.inf if roi.roitype == ROI_TYPE.OVAL else roi.rounded_rect_arc_size
        return [_rounded_box(roi, diameter)]
    points = np.asarray(roi.coordinates(), dtype=float)
    return [_spline(points, closed=closed) if roi.options & ROI_OPTIONS.SPLINE_FIT else points]


def _rounded_box(roi: ImagejRoi, diameter: float) -> Array:
    """ImageJ fills the whole-pixel bounds of a rectangle or oval, even of a sub-pixel one."""
    low, high = np.array([roi.left, roi.top]), np.array([roi.right, roi.bottom])
    radii = np.minimum(diameter, high - low) / 2
    quarters = []
    for quarter, corner in enumerate([(1, 1), (0, 1), (0, 0), (1, 0)]):
        angles = np.linspace(quarter, quarter + 1, _CURVE_POINTS) * np.pi / 2
        centre = np.where(corner, high - radii, low + radii)
        quarters.append(centre + radii * np.column_stack([np.cos(angles), np.sin(angles)]))
    return np.concatenate(quarters)


def _spline(nodes: Array, *, closed: bool) -> Array:
    """A cubic spline whose parameter grows as the root of the distance between its nodes."""
    from scipy.interpolate import CubicSpline  # Half a second, for a kind of ROI that is rare.

    if closed:
        nodes = np.vstack([nodes, nodes[:1]])
    chords = np.hypot(*np.diff(nodes, axis=0).T)
    knots = np.cumsum([0, *np.sqrt(chords).clip(min=1e-3)])  # Nodes may coincide.
    spline = CubicSpline(knots, nodes, bc_type="periodic" if closed else "natural")
    return np.asarray(spline(np.linspace(0, knots[-1], max(_CURVE_POINTS, 8 * len(nodes)))))


def _composite(path: Array) -> list[Array]:
    """The pieces of a Java path. roifile's own reader stops at curves."""
    pieces: list[list[Array]] = []
    t = np.linspace(0, 1, _CURVE_POINTS)[1:, None]
    position = 0
    while position < len(path):
        segment = int(path[position])
        if not MOVE <= segment <= CLOSE:
            raise ValueError(f"a composite ROI has a segment of type {segment}")
        count = 0 if segment == CLOSE else max(segment, 1)
        points = path[position + 1 : position + 1 + 2 * count].reshape(count, 2)
        position += 1 + 2 * count
        if segment == MOVE:
            pieces.append([points])
        elif count < 2:
            pieces[-1].extend(points[:, None])
        else:
            controls = [pieces[-1][-1][-1], *points]
            weights = [
                math.comb(count, k) * t**k * (1 - t) ** (count - k) for k in range(count + 1)
            ]
            pieces[-1].append(np.hstack(weights) @ np.array(controls))
    return [np.concatenate(piece) for piece in pieces]
