"""Hybrid Monte Carlo, for a batch of states (N, ...) with density exp(−energy)."""

from collections.abc import Callable

import torch
from torch import Tensor

LEAPFROGS = 30


def hmc_step(
    states: Tensor,
    energy: Callable[[Tensor], Tensor],
    slope: Callable[[Tensor], Tensor],
    length: float,
    generator: torch.Generator,
) -> tuple[Tensor, Tensor]:
    """The next states, and which moves were accepted. `length` is one leapfrog's."""

    def total(places: Tensor, momenta: Tensor) -> Tensor:
        return energy(places) + momenta.square().flatten(1).sum(1) / 2

    momenta = torch.randn(states.shape, generator=generator, device=states.device)
    before, places = total(states, momenta), states.clone()
    momenta.sub_(slope(places), alpha=length / 2)
    for leap in range(1, LEAPFROGS + 1):
        places.add_(momenta, alpha=length)
        momenta.sub_(slope(places), alpha=length if leap < LEAPFROGS else length / 2)
    chance = torch.rand(len(states), generator=generator, device=states.device)
    accepted = chance < torch.exp(before - total(places, momenta))
    places[~accepted] = states[~accepted]
    return places, accepted
