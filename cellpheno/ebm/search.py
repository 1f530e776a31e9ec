"""Lowering the energy site by site: greedy descent, and annealed Gibbs sampling before it."""

from dataclasses import dataclass

import torch
from torch import Tensor

from cellpheno.ebm.energy import PATCH, REACH, WINDOW, Increments

MOST_SWEEPS = 12
CORNER_ALIKE = 4  # of 8 neighbours; on a straight edge a site has 5, and needs no second look
CORNER_GAIN = 5.0  # hardly one change of a corner in a hundred gains more from the constraints
# A lone site of the wrong class costs 10 to 20, so even the first is cool enough to keep objects.
TEMPERATURES = [4 * 0.85**sweep for sweep in range(24)]


@dataclass
class Choices:
    """Label images to start from, the sites that may change, and what each may change to."""

    start: Tensor  # (N, Y, X)
    sites: tuple[Tensor, ...]  # frame, y and x
    labels: Tensor  # (sites, choices); the first is the one that the site starts with
    costs: Tensor  # the association term of each


class Search:
    """Sites five apart share no window, so each of 25 lattices of them can move at once."""

    def __init__(self, choices: Choices, increments: Increments) -> None:
        self.increments, self.labels, self.costs = increments, choices.labels, choices.costs
        self.images = with_margin(choices.start)
        self.flat = self.images.view(-1)
        (frame, y, x), (height, width) = choices.sites, self.images.shape[1:]
        self.site = (frame * height + y + REACH) * width + x + REACH
        self.lattice = y % WINDOW * WINDOW + x % WINDOW
        steps = torch.arange(-1, 2, device=y.device)
        self.ring = (steps[:, None] * width + steps).flatten()
        self.to_corner = REACH * (width + 1)
        corners = len(self.flat) - 2 * self.to_corner
        self.patches = self.flat.as_strided((corners, PATCH, PATCH), (1, width, 1))

    @property
    def result(self) -> Tensor:
        return self.images[:, REACH:-REACH, REACH:-REACH]

    def anneal(self, generator: torch.Generator) -> None:
        """The least of E − T · Gumbel noise is a draw from exp(−E / T)."""
        for temperature in TEMPERATURES:
            noise = torch.empty(self.costs.shape).exponential_(generator=generator).log_()
            everywhere = torch.arange(len(self.site), device=self.site.device)
            self.sweep(everywhere, temperature * noise.to(self.costs.device))

    def descend(self, *, spare_edges: bool) -> None:
        """Each sweep goes back only to the sites next to a change."""
        stirred = torch.ones_like(self.flat, dtype=torch.bool)
        for _ in range(MOST_SWEEPS):
            due = stirred[self.site].nonzero()[:, 0]
            if spare_edges:
                around = self.flat[self.site[due, None] + self.ring]
                alike = (around == self.labels[due, :1]).sum(1) - 1
                near = self.costs[due, 1] - self.costs[due, 0] < CORNER_GAIN
                due = due[alike < CORNER_ALIKE + near]
            if not len(due):
                break
            stirred.zero_()
            stirred[self.site[self.sweep(due), None] + self.ring] = True

    def sweep(self, due: Tensor, noise: Tensor | None = None) -> Tensor:
        """Give each of these sites its best label, the others held. Returns those that moved."""
        lattice, moves = self.lattice[due], [due[:0]]
        groups = torch.split(due[lattice.argsort(stable=True)], lattice.bincount().tolist())
        for group in filter(len, groups):
            patches = self.patches[self.site[group] - self.to_corner]
            energies = self.costs[group] + (0 if noise is None else noise[group])
            energies[:, 1:] += self.increments.of(patches, self.labels[group, 1:])
            best = energies.argmin(1)
            moved, best = group[best > 0], best[best > 0]
            for table in (self.labels, self.costs):
                table[moved, 0], table[moved, best] = table[moved, best], table[moved, 0]
            self.flat[self.site[moved]] = self.labels[moved, 0].to(self.flat.dtype)
            moves.append(moved)
        return torch.cat(moves)


def with_margin(labels: Tensor) -> Tensor:
    """Label images (N, Y, X) with their edges repeated, so that a border site has 25 windows."""
    return torch.nn.functional.pad(labels[:, None], (REACH,) * 4, "replicate")[:, 0].contiguous()
