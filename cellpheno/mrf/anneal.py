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
    whole lattice of them is drawn at once. While the lattices of some slices are drawn, the slices
    between them stay as they are, and their pull is summed only once.
    """
    radius, (depth, height, width) = len(weights) // 2, spins.shape[2:]
    period, padded = radius + 1, _slices_last(functional.pad(spins[:, 0], [radius] * 6))
    inner = (..., slice(radius, radius + height), slice(radius, radius + width))
    fields = [_slices_last(field[:, 0, z::period]) for z in range(min(period, depth))]
    for temperature, (z, pull) in product(temperatures, enumerate(fields)):
        around = [padded[:, z + dz : depth + dz : period] for dz in range(len(weights))]
        for dz, slices in enumerate(around):
            if dz != radius:
                pull = _within_slices(weights[dz], slices).add_(pull)
        own = _slices_last(around[radius])
        for y, x in product(range(min(period, height)), range(min(period, width))):
            lattice = (..., slice(y, None, period), slice(x, None, period))
            total = _within_slices(weights[radius], own[..., y:, x:], period).add_(pull[lattice])
            chance = torch.rand(total.shape, generator=rng, device=total.device)
            noise = chance.logit_(1e-7).mul_(temperature / 2)
            own[inner][lattice] = total.ge_(noise).mul_(2).sub_(1)
        around[radius].copy_(own)
    return padded[:, None, radius : radius + depth][inner]


def _within_slices(weights: Tensor, slices: Tensor, stride: int = 1) -> Tensor:
    """A square filter on each slice of volumes (N, Z, Y, X), where it fits."""
    count = slices.shape[1]
    kernels = weights.expand(count, 1, *weights.shape)
    return functional.conv2d(_slices_last(slices), kernels, stride=stride, groups=count)


def _slices_last(volumes: Tensor) -> Tensor:
    """With Z innermost in memory, a processor filters many slices with each instruction."""
    return volumes.contiguous(memory_format=torch.channels_last)


def anneal(weights: Tensor, field: Tensor, sweeps: int, rng: torch.Generator) -> Tensor:
    """Spins near the likeliest, starting from what the field alone says."""
    temperatures = [*np.geomspace(HOT, COLD, sweeps).tolist(), *[0.0] * QUENCHES]
    return gibbs(weights, field, torch.where(field >= 0, 1.0, -1.0), temperatures, rng)
