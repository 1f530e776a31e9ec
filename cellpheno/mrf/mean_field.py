"""Mean-field inference, which CN2 also trains through."""

from torch import Tensor
from torch.nn import functional


def coupled(weights: Tensor, spins: Tensor) -> Tensor:
    """w * x, of a cubic filter and volumes (N, 1, Z, Y, X). Beyond the border, x is zero."""
    return functional.conv3d(spins, weights[None, None], padding=len(weights) // 2)


def mean_field(weights: Tensor, field: Tensor, steps: int) -> Tensor:
    """The total field h after some rounds of h = w * tanh(h) + field. P(in) is sigmoid(2h)."""
    total = field
    for _ in range(steps):
        total = coupled(weights, total.tanh()) + field
    return total
