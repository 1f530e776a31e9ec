"""Gibbs sampling, and simulated annealing with it."""

from itertools import product

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

HOT, COLD = 2.0, 0.05  # the temperatures between which annealing cools
QUENCHES = 3  # last sweeps, at zero temperature


def gibbs(
    weights: Tensor, field: Tensor, spins: Tensor, temperatures: list[float], rng: torch.Generator
) -> Tensor:
    """Spins (N, 1, Z, Y, X) after a sweep at each temperature.

    Voxels that lie further apart than the filter reaches are independent given the rest, so a
    whole lattice of them is drawn at once.
    """
    radius = len(weights) // 2
    period, padded = radius + 1, functional.pad(spins, [radius] * 6)
    spins = padded[..., *(slice(radius, radius + side) for side in spins.shape[2:])]  # type: ignore[index]
    corners = list(product(*(range(min(period, side)) for side in spins.shape[2:])))
    for temperature, (z, y, x) in product(temperatures, corners):
        lattice = (..., *(slice(start, None, period) for start in (z, y, x)))
        total = functional.conv3d(padded[..., z:, y:, x:], weights[None, None], stride=period)
        chance = torch.rand(total.shape, generator=rng, device=total.device)
        noise = chance.logit_(1e-7).mul_(temperature / 2)
        spins[lattice] = torch.where(total + field[lattice] >= noise, 1.0, -1.0)  # type: ignore[index]
    return spins


def anneal(weights: Tensor, field: Tensor, sweeps: int, rng: torch.Generator) -> Tensor:
    """Spins near the likeliest, starting from what the field alone says."""
    temperatures = [*np.geomspace(HOT, COLD, sweeps).tolist(), *[0.0] * QUENCHES]
    return gibbs(weights, field, torch.where(field >= 0, 1.0, -1.0), temperatures, rng)
