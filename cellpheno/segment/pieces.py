"""Cutting a block into pieces, by rules so local that blocks agree wherever they overlap."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from cellpheno.arrays import Array
from cellpheno.blocks import Box

SIGMAS = 2.5  # how far the smoothing reaches
STEPS = np.vstack([[0, 0, 0], np.eye(3, dtype=int), -np.eye(3, dtype=int)])  # in Z, Y and X
_LAST = {1: slice(-1, None), -1: slice(1), 0: slice(None)}  # where such a step leaves an axis


@dataclass(frozen=True)
class Components:
    """The "in" voxels, joined through their faces. The rest are 0."""

    least: float  # the probability, in 255ths, from which a voxel is in
    sections: bool  # whether pieces keep to one slice

    margin = (0, 0, 0)

    def __call__(self, inside: Array, box: Box) -> tuple[Array, int]:
        """The pieces of a box of probabilities that has `margin` about it, and their number."""
        return _labelled(inside[box] >= self.least, self.sections)


@dataclass(frozen=True)
class Basins:
    """A seeded watershed: each voxel climbs the smoothed probability, to a seed or to a peak.

    Seeds are the components of the voxels that are still sure after smoothing. Smoothing closes
    the small holes in a membrane, through which plain components would leak.
    """

    least: float  # the smoothed probability of a seed, in 255ths
    sections: bool
    sigma: tuple[float, ...]  # voxels, along Z, Y and X

    @property
    def margin(self) -> tuple[int, ...]:
        return tuple(int(SIGMAS * sigma + 0.5) + 1 for sigma in self.sigma)

    def __call__(self, inside: Array, box: Box) -> tuple[Array, int]:
        height = ndimage.gaussian_filter(inside, self.sigma, output=np.float32, truncate=SIGMAS)
        labels, seeds = _labelled(height[box] >= self.least, self.sections)
        height += inside  # the voxel's own value puts the divide on the membrane, not beside it
        free = labels == 0
        way = _uphill(height, box, range(self.sections, 3))
        way *= free
        summits = _summits(way)
        peaks = np.flatnonzero(free.ravel() & (summits == np.arange(len(summits))))
        labels.flat[peaks] = np.arange(seeds + 1, seeds + len(peaks) + 1)
        return labels.take(summits).reshape(labels.shape), seeds + len(peaks)


def _uphill(height: Array, box: Box, axes: range) -> Array:
    """For each voxel of a box, which of `STEPS` leads to its highest neighbour; the first, if tied.

    A step out of the box is left to the block that holds both its ends, and is none here.
    """
    height = np.pad(height, 1, constant_values=-1)
    shape = [side.stop - side.start for side in box]
    way, highest = np.zeros(shape, np.uint8), np.full(shape, -1, np.float32)
    taken = [index for index, step in enumerate(STEPS) if step[axes].any()]
    for index in taken:
        moved = zip(box, STEPS[index] + 1, strict=True)
        beside = height[tuple(slice(side.start + d, side.stop + d) for side, d in moved)]
        np.maximum(way, (beside > highest) * np.uint8(index), out=way)
        np.maximum(highest, beside, out=highest)
    for index in taken:
        face = way[tuple(_LAST[d] for d in STEPS[index])]
        face[face == index] = 0
    return way


def _summits(way: Array) -> Array:
    """The flat index at which each voxel's climb ends.

    A peak and its highest neighbour may lead to each other, and the first of them is the end.
    """
    ends: Array = (STEPS @ way.strides).take(way.ravel())
    places = np.arange(len(ends))
    ends += places
    further = ends.take(ends)
    np.minimum(ends, places, out=ends, where=further == places)
    while not np.array_equal(further := ends.take(ends), ends):  # each round goes twice as far
        ends = further
    return ends


def joined(count: int, pairs: Array) -> Array:
    """The group of each of `count` nodes, given links (2, N). Groups go by their first nodes."""
    links = coo_array((np.ones(pairs.shape[1], bool), tuple(pairs)), (count, count))
    return np.asarray(connected_components(links, directed=False)[1])


def _labelled(mask: Array, sections: bool) -> tuple[Array, int]:
    faces = ndimage.generate_binary_structure(3, 1)
    faces[::2] &= not sections
    labels, count = ndimage.label(mask, faces)
    return labels, count
