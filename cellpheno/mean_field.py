"""Mean-field inference in a binary random field. `mrf` infers by it, and CN2 trains through it."""

import torch
from torch import Tensor
from torch.nn import functional

STRIPS = 16


def coupled(weights: Tensor, spins: Tensor) -> Tensor:
    """w * x, of a cubic filter and volumes (N, 1, Z, Y, X). Beyond the border, x is zero.

    Strips of the volume go in as channels, since one channel would leave most of each of the
    processor's vectors empty.
    """
    radius, height = len(weights) // 2, spins.shape[3]
    rows = -(-height // STRIPS)
    padded = functional.pad(spins[:, 0], (0, 0, radius, rows * STRIPS - height + radius))
    strips = padded.unfold(2, rows + 2 * radius, rows).permute(0, 2, 1, 4, 3)
    sums = functional.conv3d(
        strips.contiguous(memory_format=torch.channels_last_3d),
        weights.expand(STRIPS, 1, *weights.shape),
        padding=(radius, 0, radius),
        groups=STRIPS,
    )
    return sums.transpose(1, 2).flatten(2, 3)[:, None, :, :height]


def mean_field(weights: Tensor, field: Tensor, steps: int, damping: float = 0) -> Tensor:
    """The total field h after some rounds of h = w * tanh(h) + field. P(in) is sigmoid(2h).

    `damping` is the share of the old h that each round keeps.
    """
    total = field
    for _ in range(steps):
        total = (coupled(weights, total.tanh()) + field).lerp(total, damping)
    return total
