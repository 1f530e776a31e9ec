"""The best-focused plane of each z-stack in a time series."""

from collections.abc import Callable

import cv2
import numpy as np

from cellpheno.arrays import Array, spread
from cellpheno.fit.viterbi import Viterbi

SCALE_UM = 0.2  # Finer pixels add only noise and time. Also taken where the size is unknown.
GRANULE_UM = 0.6  # Detail finer than this counts as granules.
PATCH_UM = 1.0  # Granularity is averaged over patches of this side.
# The price of changing plane, where one frame spent in the worst plane costs 1. A visit to
# another plane costs over 1, so no single frame can pay for it.
CHANGE, CHANGE_A_PLANE = 0.5, 0.05
ALIKE = 0.02  # Planes whose sharpness differs by under this share differ by noise.
FIRST_LOOK = 40  # Stacks that are scored at first; the rest only where the plane changes.


def sharpness(image: Array, pixel_size_um: float | None) -> float:
    """How much granular yolk is in focus. A median ignores lone edges and specks."""
    scale_um = pixel_size_um or SCALE_UM
    values = _shrink(np.nan_to_num(image.astype(np.float32)), scale_um / SCALE_UM)
    scale_um = max(scale_um, SCALE_UM)
    blurred = cv2.GaussianBlur(values, (0, 0), max(GRANULE_UM / scale_um, 1))
    detail = np.abs(cv2.GaussianBlur(values - blurred, (3, 3), 0))
    return float(cv2.medianBlur(_shrink(detail, scale_um / PATCH_UM), 5).mean())


def follow_focus(count: int, score: Callable[[list[int]], Array], notes: list[str]) -> Array:
    """A plane for each of `count` stacks. `score` gives some stacks' sharpness, as (T, Z)."""
    seen = np.array(spread(count, FIRST_LOOK))
    first = score(seen.tolist())
    times = np.arange(count)
    scores = np.stack([np.interp(times, seen, plane) for plane in first.T], axis=1)
    planes = _steady_path(scores)
    changes = np.flatnonzero(np.diff(planes[seen]))
    if between := [time for k in changes for time in range(seen[k] + 1, seen[k + 1])]:
        scores[between] = score(between)
        planes = _steady_path(scores)

    last = scores.shape[1] - 1
    moves = np.flatnonzero(np.diff(planes))
    course = f", then followed the focus in {len(moves)} steps to {planes[-1]}"
    notes.append(
        f"read the best-focused plane, {planes[0]} of 0 to {last}{course if len(moves) else ''}; "
        "--plane fixes one"
    )
    return planes


def _steady_path(scores: Array) -> Array:
    """The planes that minimise lost sharpness plus the price of changes, by Viterbi's method."""
    lost = scores.max(axis=1, keepdims=True) - scores
    unit = max(np.median(lost.max(axis=1)), ALIKE * np.median(scores)) or 1
    lost = lost / np.maximum(lost.max(axis=1, keepdims=True), unit)
    planes = np.arange(scores.shape[1])
    distance = np.abs(planes[:, None] - planes)
    price = CHANGE * (distance > 0) + CHANGE_A_PLANE * distance
    paths = Viterbi(lost[0])
    for costs in lost[1:]:
        paths.step(price, costs)
    return np.array(paths.path())


def _shrink(image: Array, factor: float) -> Array:
    size = [max(round(side * min(factor, 1)), 1) for side in image.shape[::-1]]
    return cv2.resize(image, size, interpolation=cv2.INTER_AREA)
