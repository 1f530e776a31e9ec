"""Seat each nucleus of a template on the nuclear pixels of its cell, as a whole.

A pronucleus moves by more than its own width between frames, which is too far for its nodes to
find their envelope. So each nucleus is first one Gaussian of a mixture, fitted by EM.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from cellpheno import polygon
from cellpheno.arrays import Array
from cellpheno.fit.evidence import PIXEL_UM, PIXEL_UM2
from cellpheno.fit.nuclei import LEAST_AREA_UM2
from cellpheno.templates.mixture import lifted, share, squared_distances
from cellpheno.templates.scene import Scene
from cellpheno.templates.shapes import Shape, mask_of, ring
from cellpheno.templates.tangles import tangled

# In each round. A full-grown nucleus has a radius of 4.5.
SPREADS_UM = (4.0, 3.0, 3.0, 2.5, 2.5, 2.5)
TAKEN_UM = 5.0  # about a start, the pixels that are not offered to the next
REACH_UM = 7.0  # from a nucleus's centre to its furthest pixel
# The halves of one disc have their centres 1.2 of their radii apart; two pressed discs, 1.5.
ONE_DISC = 1.35
LEAST_APART_UM = 4.5  # nearer centres are the ends of one young nucleus, which may be oval


def seat_nuclei(nuclei: Sequence[Shape], cells: Sequence[Shape], scene: Scene) -> list[Shape]:
    """Each moved and scaled onto its pixels. One that has none stays put, and is not `seen`."""
    seated = {nucleus: replace(nucleus, seen=False) for nucleus in nuclei}
    if not len(scene.nuclear_pixels):
        return list(seated.values())
    x, y = scene.nuclear_pixels.astype(int).T
    for cell in cells:
        own = [nucleus for nucleus in nuclei if nucleus.cell == cell.name]
        pixels = scene.nuclear_pixels[mask_of(cell.outline, scene.size)[y, x]]
        if not own or not len(pixels):
            continue
        starts = np.array([polygon.centre(nucleus.outline) for nucleus in own])
        for index, centre, area in _discs(pixels, starts):
            outline = own[index].outline
            if tangled(outline):  # it encloses little, so scaling would fling its points far
                outline = ring(starts[index], np.sqrt(area / np.pi), len(outline))
            scale = np.sqrt(area / max(polygon.area(outline), 1))
            outline = (outline - starts[index]) * scale + centre
            seated[own[index]] = replace(own[index], outline=outline, seen=True)
    return list(seated.values())


def _discs(pixels: Array, starts: Array) -> list[tuple[int, Array, float]]:
    """For the starts that find a nucleus: their index, and its centre and area."""
    means, points = _captured(pixels, starts), lifted(pixels)
    for spread_um in SPREADS_UM:
        _, means, _ = share(points, means, spread_um / PIXEL_UM)
    squared = squared_distances(means, pixels)
    owner = np.where(squared.min(0) < (REACH_UM / PIXEL_UM) ** 2, squared.argmin(0), -1)
    for pair in combinations(range(len(means)), 2):
        first, second = (pixels[owner == index] for index in pair)
        if len(first) and len(second):
            radius = np.sqrt((len(first) + len(second)) / 2 / np.pi)
            if np.hypot(*(first.mean(0) - second.mean(0))) < max(
                ONE_DISC * radius, LEAST_APART_UM / PIXEL_UM
            ):
                nearer = squared_distances(first.mean(0)[None], starts[list(pair)]).argmin()
                owner[np.isin(owner, pair)] = pair[nearer]
    return [
        (index, own.mean(0), len(own))
        for index in range(len(means))
        if len(own := pixels[owner == index]) * PIXEL_UM2 >= LEAST_AREA_UM2
    ]


def _captured(pixels: Array, starts: Array) -> Array:
    """Each start moved to a thick patch of pixels nearby: one of its own, if there are enough."""
    some = pixels[:: len(pixels) // 150 + 1]
    apart = squared_distances(some, some) * PIXEL_UM2
    thickness, means = (apart < SPREADS_UM[0] ** 2).sum(1).astype(float), starts.copy()
    nearness = 1 / (1 + squared_distances(starts, some) * PIXEL_UM2 / (2 * REACH_UM) ** 2)
    for _ in starts:
        index, pixel = np.unravel_index((nearness * thickness).argmax(), nearness.shape)
        means[index], nearness[index] = some[pixel], -1
        thickness *= 1.001 - np.exp(-((apart[pixel] / TAKEN_UM**2) ** 2))
    return means
