"""The energy of Ning's thesis (2006, appendix C), on an image x in grey levels:

    E(x) = Σ_places Σ_k g(w_k · x) + η ‖x − noisy‖²

with ten 8 x 8 kernels w_k. The places are 8 apart in training, and 1 apart in denoising.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from cellpheno.ebm.energy import price

KERNELS, SIZE = 10, 8
PULL = 0.01  # η
SIGMA = 20.0  # the noise that η suits, to which any other is scaled
STEPS = 500


def price_slope(response: Tensor) -> Tensor:
    """The derivative of `price`."""
    return 2 * response / (1 + response.square()).square()


def block_energy(patches: Tensor, kernels: Tensor) -> Tensor:
    """The first term at stride 8, for patches cut into flat blocks (N, blocks, 64)."""
    return price(patches @ kernels.T).sum((1, 2))


def block_slope(patches: Tensor, kernels: Tensor) -> Tensor:
    return price_slope(patches @ kernels.T) @ kernels


class Ning(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.kernels = nn.Parameter(torch.zeros(KERNELS, SIZE * SIZE))

    def forward(self, noisy: Tensor, steps: int = STEPS) -> Tensor:
        """What gradient descent adds to images (N, 1, Y, X) whose noise is 1."""
        kernels = self.kernels.view(KERNELS, 1, SIZE, SIZE)
        # g curves by 2 at most, so this bounds E's curvature, and no step can raise E.
        power = torch.fft.rfft2(kernels, s=(16 * SIZE,) * 2).abs().square().sum(0)
        length = 1 / (2 * power.max() + 2 * PULL)
        start, change = SIGMA * noisy, torch.zeros_like(noisy)
        for _ in range(steps):
            slopes = price_slope(functional.conv2d(start + change, kernels))
            change -= length * (functional.conv_transpose2d(slopes, kernels) + 2 * PULL * change)
        return change / SIGMA
