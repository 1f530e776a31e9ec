"""Ways to cut one frame's embryo into cells, and the energy of each.

A partition is an image of cell numbers, 0 outside. Its energy is Σ (τ − w) dl along the lines
between cells, where w is the wall's probability: a line pays for itself where a wall shows.
"""

import cv2
import numpy as np

from cellpheno.arrays import Array
from cellpheno.fit.eggs import LEAST_CELL_UM2
from cellpheno.fit.evidence import PIXEL_UM, PIXEL_UM2, View
from cellpheno.morphology import depth, flood, nearest_label, pieces, smooth
from cellpheno.overlap import pair_counts

BREAK_EVEN = 0.45  # τ
FAINT = 0.2  # the probability from which a wall shapes the basins, and a line is worth trying
PLAIN = 0.8  # a line with this much wall is in every candidate
LEAST_RADIUS_UM = 2.5
STEP_UM = PIXEL_UM * np.pi / 4  # of a line for each pixel edge on it, averaged over directions
MOST_CANDIDATES = 6


def contacts(labels: Array, wall: Array) -> tuple[Array, Array]:
    """For each pair of cells, the length of their border and of the wall on it, in µm."""
    count, flat, width = int(labels.max()) + 1, labels.ravel(), labels.shape[1]
    length, support = np.zeros((2, count * count))
    for step in (1, width):  # the window's margin is outside, so rows may run on
        at = (flat[step:] != flat[:-step]).nonzero()[0]
        pair = flat.take(at).astype(int) * count + flat.take(beside := at + step)
        length += np.bincount(pair, minlength=len(length))
        support += np.bincount(pair, (wall.take(at) + wall.take(beside)) / 2, len(length))
    both = np.reshape([length, support], (2, count, count)) * STEP_UM
    both[:, 0] = both[:, :, 0] = 0
    both = both + both.transpose(0, 2, 1)
    return both[0], both[1]


def _all_lines(labels: Array, wall: Array) -> tuple[float, float]:
    """The length of all the lines between cells, and of the wall on them, in µm."""
    if labels.max() < 2:
        return 0.0, 0.0
    length, support = contacts(labels, wall)
    return float(length.sum() / 2), float(support.sum() / 2)


def _price(length_um: float, wall_um: float) -> float:
    return BREAK_EVEN * length_um - wall_um


def energy(labels: Array, wall: Array) -> float:
    return _price(*_all_lines(labels, wall))


def find_basins(view: View) -> Array:
    """Regions that no wall crosses. Their borders run along walls and straight across gaps."""
    wall, body = view.line(), view.body
    room = smooth(depth(body & (wall < FAINT)), 1.5)
    peaks = room == cv2.dilate(room, np.ones((11, 11), np.uint8))
    seeds = pieces(peaks & (room >= min(LEAST_RADIUS_UM / PIXEL_UM, room.max())))
    if seeds.max() == 1:
        return body.astype(np.uint8)
    return on_body(flood(4 * smooth(wall, 0.7) - room, seeds, body), body)


def on_body(labels: Array, body: Array) -> Array:
    """A partition stretched or trimmed to cover a body exactly."""
    if (body & (labels == 0)).any():
        labels = nearest_label(labels, labels > 0)
    covering: Array = (labels * body).astype(np.uint8)
    return covering


def candidates(basins: Array, wall: Array) -> list[Array]:
    """Join the basins pair by pair, least wall first, and keep the stages that could be right."""
    length, support = contacts(basins, wall)
    area = np.bincount(basins.ravel()) * PIXEL_UM2
    cell, found = np.arange(len(area), dtype=np.uint8), []
    while length.any():
        cover = np.where(length > 0, support / np.maximum(length, 1e-9), np.inf)
        small = (area < LEAST_CELL_UM2) & length.any(1)
        if cover.min() >= FAINT and small.any():
            cover[~small] = np.inf
        elif cover.min() >= FAINT:
            found.append(cell.copy())
            if cover.min() >= PLAIN and len(found) > 1:
                break
        gone, kept = np.unravel_index(cover.argmin(), cover.shape)
        for table in (length, support):
            table[kept] += table[gone]
            table[:, kept] += table[:, gone]
            table[gone] = table[:, gone] = table[kept, kept] = 0
        area[kept] += area[gone]
        cell[cell == gone] = kept
    else:
        found.append(cell)
    last = found[-MOST_CANDIDATES:]
    numbered = (np.unique(each, return_inverse=True)[1].astype(np.uint8) for each in last)
    return [each.take(basins) for each in numbered]


def overlaps(first: Array, second: Array) -> Array:
    """The area in µm² that each cell of one partition shares with each of another."""
    shared = pair_counts(first[::2, ::2], second[::2, ::2])
    shared[0] = shared[:, 0] = 0
    return shared * (4 * PIXEL_UM2)


def carry(labels: Array, basins: Array, wall: Array) -> Array:
    """A neighbouring frame's partition, moved onto this frame's walls where it has any."""
    moved = on_body(labels, basins > 0)
    shared = overlaps(basins, moved)
    # A basin that holds much of two cells hides a wall, which then stays where it was.
    shares = shared / np.maximum(shared.sum(0), 1)
    whole = ((shares > 0.3).sum(1) < 2) & shared.any(1)
    snapped = np.where(whole.take(basins), shared.argmax(1).astype(np.uint8).take(basins), moved)
    kept = overlaps(snapped, moved).sum(1)
    if len(kept) < shared.shape[1] or (np.abs(kept - shared.sum(0)) > 0.3 * shared.sum(0)).any():
        return moved
    length_um, wall_um = _all_lines(snapped, wall)
    if wall_um < FAINT * length_um:  # with nothing to hold it, it would slide to the cell's waist
        return moved
    return snapped if _price(length_um, wall_um) <= energy(moved, wall) else moved
