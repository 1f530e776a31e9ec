"""The energy of Ning's thesis (2006, appendix C), on an image x:

    E(x) = Σ_places Σ_k g(w_k · x) + η ‖x − noisy‖²

with ten 8 x 8 kernels w_k. The places are 8 apart in training, and 1 apart in denoising.
"""

from itertools import product

import torch
from torch import Tensor, nn
from torch.nn import functional

from cellpheno.ebm.energy import price

KERNELS, SIZE = 10, 8
PULL = 0.01  # η
# The thesis gives no unit for x. In plain grey levels, η holds on to the noise.
UNIT = 4.0  # grey levels
SIGMA = 20 / UNIT  # the noise that η suits, to which any other is scaled
STEPS = 500
PHASES = 4


def price_slope(response: Tensor) -> Tensor:
    """The derivative of `price`."""
    return 2 * response / (1 + response.square()).square()


def block_energy(patches: Tensor, kernels: Tensor) -> Tensor:
    """The first term at stride 8, for patches cut into flat blocks (N, blocks, 64)."""
    return price(patches @ kernels.T).sum((1, 2))


def block_slope(patches: Tensor, kernels: Tensor) -> Tensor:
    return price_slope(patches @ kernels.T) @ kernels


class Ning(nn.Module):
    MIRROR, BLOCK = 0, 1  # it takes an image as it is, and prices the windows that fit

    def __init__(self) -> None:
        super().__init__()
        self.kernels = nn.Parameter(torch.zeros(KERNELS, SIZE * SIZE))

    def forward(self, noisy: Tensor, steps: int = STEPS) -> Tensor:
        """What gradient descent adds to images (N, 1, Y, X) whose noise is 1."""
        kernels = self.kernels.view(KERNELS, 1, SIZE, SIZE)
        # g curves by 2 at most, so this bounds E's curvature, and no step can raise E.
        power = torch.fft.rfft2(kernels, s=(16 * SIZE,) * 2).abs().square().sum(0)
        length = 1 / (2 * power.max() + 2 * PULL)
        shifted, start = _in_phases(_every_shift(kernels)), _in_phases(_padded(SIGMA * noisy))
        inside = _in_phases(_padded(torch.ones_like(noisy)))
        covered = functional.conv2d(inside, _in_phases(_every_shift(torch.ones_like(kernels))))
        fits = (covered.round() == SIZE**2).float()
        change = torch.zeros_like(start)
        for _ in range(steps):
            slopes = fits * price_slope(functional.conv2d(start + change, shifted))
            change -= length * (functional.conv_transpose2d(slopes, shifted) + 2 * PULL * change)
        height, width = noisy.shape[2:]
        return functional.pixel_shuffle(change, PHASES)[..., :height, :width] / SIGMA


def _every_shift(kernels: Tensor) -> Tensor:
    """Kernels that, at stride PHASES, do what these do at stride 1. That is four times as fast."""
    shifts = product(range(PHASES), repeat=2)
    return torch.cat([functional.pad(kernels, (x, PHASES - x, y, PHASES - y)) for y, x in shifts])


def _padded(images: Tensor) -> Tensor:
    height, width = images.shape[2:]
    return functional.pad(images, (0, SIZE + -width % PHASES, 0, SIZE + -height % PHASES))


def _in_phases(images: Tensor) -> Tensor:
    return functional.pixel_unshuffle(images, PHASES).contiguous(memory_format=torch.channels_last)
