"""Training the thesis's energy by contrastive divergence."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from cellpheno.arrays import Array
from cellpheno.budget import Budget
from cellpheno.denoise.hmc import hmc_step
from cellpheno.denoise.ning import KERNELS, SIZE, UNIT, block_energy, block_slope
from cellpheno.denoise.patches import cut
from cellpheno.model import Model

PATCHES, PATCH, EPOCHS = 2000, 32, 100
MARGIN = 15.0
L1 = 1e-5
# The thesis gives none of these. At a higher rate all ten kernels end on the finest patterns,
# which lowers the loss and leaves the rest of the noise in.
BATCH = 100
RATE = 1.3e-6
START = 0.003  # the spread of the random weights
LEAP = 0.17  # the length of a leapfrog step
DELTA = 1.0  # a sample is a rival if it lies this far from its patch


def margin_loss(patches: Tensor, samples: Tensor, kernels: Tensor) -> Tensor:
    """The mean of E(X) + (m − E(Y))⁺, and the L1 penalty. A sample within δ of X is no rival."""
    rival: Tensor = (samples - patches).flatten(1).norm(dim=1) >= DELTA
    shortfall = (MARGIN - block_energy(samples, kernels)).relu()
    return (block_energy(patches, kernels) + rival * shortfall).mean() + L1 * kernels.abs().sum()


class Training:
    DEFAULT_STEPS = EPOCHS * PATCHES // BATCH
    SMALLEST_SIDE = PATCH

    def __init__(
        self, images: Sequence[Array], budget: Budget, device: torch.device, seed: int
    ) -> None:
        self.budget, self.seed = budget, seed
        self.rng, self.generator = np.random.default_rng(seed), torch.Generator(device)
        self.generator.manual_seed(seed)
        squares = torch.tensor(np.stack([cut(images, PATCH, self.rng) for _ in range(PATCHES)]))
        blocks = functional.unfold(squares[:, None] / UNIT, SIZE, stride=SIZE)
        self.patches = blocks.mT.contiguous().to(device)
        start = START * self.rng.standard_normal((KERNELS, SIZE * SIZE), np.float32)
        self.kernels = _zero_sum(torch.tensor(start, device=device))
        self.accepted = 0

    def steps(self) -> Iterator[float]:
        """Plain gradient descent until the budget is spent, yielding each step's loss."""
        while self.budget.progress < 1:
            first = self.budget.steps_done * BATCH % PATCHES
            patches = self.patches[first : first + BATCH]
            energy, slope = (partial(f, kernels=self.kernels) for f in (block_energy, block_slope))
            samples, accepted = hmc_step(patches, energy, slope, LEAP, self.generator)
            kernels = self.kernels.clone().requires_grad_()
            loss = margin_loss(patches, samples, kernels)
            self.kernels = _zero_sum(self.kernels - RATE * torch.autograd.grad(loss, kernels)[0])
            self.accepted += int(accepted.sum())
            self.budget.steps_done += 1
            yield loss.item()

    def model(self) -> Model:
        steps = self.budget.steps_done
        settings = {"arch": "ning", "seed": self.seed, "steps": steps}
        settings["acceptance"] = self.accepted / (BATCH * steps)
        return Model("denoiser", settings, {"kernels": self.kernels.cpu().numpy()})


def _zero_sum(kernels: Tensor) -> Tensor:
    """So that an image's offset costs nothing."""
    return kernels - kernels.mean(1, keepdim=True)
