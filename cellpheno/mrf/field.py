"""A binary random field: p(x) ∝ exp(½ Σ x_i (w * x)_i + Σ b_i x_i), with x = ±1 for in and out.

The filter w is a cube with no centre, and equals its own mirror image. So half of it, a weight
for each of the `offsets`, says all. Beyond the border, and where nothing is known, x is zero.
"""

from collections.abc import Iterator

import numpy as np

from cellpheno.arrays import Array
from cellpheno.blocks import Box


def offsets(side: int) -> Array:
    """The Z, Y, X steps to the later half of a voxel's neighbours."""
    return np.array(list(np.ndindex(side, side, side)))[side**3 // 2 + 1 :] - side // 2  # type: ignore[no-any-return]


def as_filter(half: Array) -> Array:
    side = round((2 * len(half) + 1) ** (1 / 3))
    return np.concatenate([half[::-1], [0], half]).reshape(side, side, side).astype(np.float32)


def pairs(shape: tuple[int, ...], side: int) -> Iterator[tuple[Box, Box]]:
    """For each offset, the boxes of the voxels that have a neighbour there, and of those."""
    for step in offsets(side).tolist():
        lengths = [max(length - abs(d), 0) for length, d in zip(shape, step, strict=True)]
        one, other = (
            tuple(
                slice(max(s * d, 0), max(s * d, 0) + n) for d, n in zip(step, lengths, strict=True)
            )
            for s in (-1, 1)
        )
        yield one, other


def products(one: Array, other: Array, side: int) -> Array:
    """Σ one_i other_(i+d), for each offset d, over volumes (N, Z, Y, X)."""
    boxes = pairs(one.shape[1:], side)
    return np.array([np.einsum("nzyx,nzyx", one[:, *a], other[:, *b]) for a, b in boxes])
