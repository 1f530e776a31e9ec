"""Cutting a block into pieces, by rules so local that blocks agree wherever they overlap."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from cellpheno.arrays import Array
from cellpheno.blocks import Box

SIGMAS = 2.5  # how far the smoothing reaches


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
        nodes, seeds = _labelled(height[box] >= self.least, self.sections)
        # The voxel's own value puts the divide on the membrane, not beside it.
        height = np.pad(height + inside, 1, constant_values=-1)
        free = np.nonzero(nodes == 0)
        count = seeds + len(free[0])
        nodes[free] = np.arange(seeds + 1, count + 1)

        steps = np.concatenate([np.eye(3, dtype=int)[self.sections :]] * 2)
        steps[len(steps) // 2 :] *= -1
        at = np.ravel_multi_index(
            [f + s.start + 1 for f, s in zip(free, box, strict=True)], height.shape
        )
        around = [height.take(at + step) for step in steps @ height.strides // height.itemsize]
        uphill = np.stack(free) + steps[np.argmax(around, 0)].T + 1
        # A step out of the box ends at node 0, and is left to the block that holds both its ends.
        targets = np.pad(nodes, 1)[tuple(uphill)]
        groups = joined(count + 1, np.stack([nodes[free], targets])[:, targets > 0])
        return groups[nodes], int(groups.max())


def joined(count: int, pairs: Array) -> Array:
    """The group of each of `count` nodes, given links (2, N). Groups go by their first nodes."""
    links = coo_array((np.ones(pairs.shape[1], bool), tuple(pairs)), (count, count))
    return np.asarray(connected_components(links, directed=False)[1])


def _labelled(mask: Array, sections: bool) -> tuple[Array, int]:
    faces = ndimage.generate_binary_structure(3, 1)
    faces[::2] &= not sections
    labels, count = ndimage.label(mask, faces)
    return labels, count
