"""The two classes of a volume: "out", between the objects, and "in"."""

from collections.abc import Iterable, Iterator
from itertools import chain, pairwise

import numpy as np

from cellpheno.arrays import Array

OUT, IN = 0, 1
TARGET = "inout"
CUBIC = 1.4  # voxels whose sides differ by less than this factor have no special axis
SECTIONS = 3.0  # where voxels are more times as deep as wide, each slice is a picture of its own


def from_instances(slices: Iterable[Array]) -> Iterator[Array]:
    """In or out, for consecutive slices that have a number an object and 0 between them.

    A voxel is out if it is 0, or shares a face with another object. So no two objects touch.
    """
    trios = pairwise(pairwise(chain([None], slices, [None])))
    for (below, ids), (_, above) in trios:
        assert ids is not None
        inside, padded = ids != 0, np.pad(ids, 1)
        beside = (padded[:-2, 1:-1], padded[2:, 1:-1], padded[1:-1, :-2], padded[1:-1, 2:])
        for other in (below, above, *beside):
            if other is not None:
                inside &= (other == ids) | (other == 0)
        yield inside.view(np.uint8)


def finer(volume: Array, zoom: int) -> Array:
    """Each voxel, as a cube of `zoom` a side."""
    return volume.repeat(zoom, 2).repeat(zoom, 1).repeat(zoom, 0) if zoom > 1 else volume


def parts(fine: Array, zoom: int) -> Array:
    """A fine volume as (part, Z, Y, X): the values that lie within each coarse voxel."""
    return np.stack([fine[z::zoom, y::zoom, x::zoom] for z, y, x in np.ndindex(zoom, zoom, zoom)])
