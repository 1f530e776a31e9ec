"""A binary random field: p(x) ∝ exp(½ Σ x_i (w * x)_i + Σ b_i x_i), with x = ±1 for in and out.

The filter w is a cube with no centre, and equals its own mirror image. So half of it, a weight
for each of the `offsets`, says all. Beyond the border, and where nothing is known, x is zero.
"""

import numpy as np

from cellpheno.arrays import Array


def offsets(side: int) -> Array:
    """The Z, Y, X steps to the later half of a voxel's neighbours."""
    return np.indices((side,) * 3).reshape(3, -1).T[side**3 // 2 + 1 :] - side // 2


def as_filter(half: Array) -> Array:
    side = round((2 * len(half) + 1) ** (1 / 3))
    return np.concatenate([half[::-1], [0], half]).reshape(side, side, side).astype(np.float32)


def flattened(volumes: Array, side: int) -> tuple[Array, list[int]]:
    """Volumes (..., Z, Y, X) as one row, and how far along it each offset leads.

    Zeros follow each line, slice and volume, so that no offset leads from one into the next.
    """
    room = np.zeros((*volumes.shape[:-3], *np.add(volumes.shape[-3:], side // 2)), volumes.dtype)
    depth, height, width = volumes.shape[-3:]
    room[..., :depth, :height, :width] = volumes
    steps = offsets(side) @ room.strides[-3:] // room.itemsize
    return room.ravel(), steps.tolist()


def products(one: Array, other: Array, side: int) -> Array:
    """Σ one_i other_(i+d), for each offset d, over volumes (N, Z, Y, X)."""
    (one, steps), (other, _) = flattened(one, side), flattened(other, side)
    return np.array([one[: len(one) - step] @ other[step:] for step in steps])
