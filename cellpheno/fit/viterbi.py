"""The cheapest path through a sequence of choices."""

import numpy as np

from cellpheno.arrays import Array


class Viterbi:
    """Takes a step at a time, so that a step's states may depend on the best path so far."""

    def __init__(self, costs: Array) -> None:
        self.totals = np.asarray(costs, float)
        self.back: list[Array] = []

    @property
    def best(self) -> int:
        return int(self.totals.argmin())

    def step(self, transitions: Array, costs: Array) -> None:
        """Add states with their own `costs`, reached at `transitions` (old state, new state)."""
        ways = self.totals[:, None] + transitions
        self.back.append(ways.argmin(0))
        self.totals = ways.min(0) + costs

    def path(self) -> list[int]:
        states = [self.best]
        for back in reversed(self.back):
            states.append(int(back[states[-1]]))
        return states[::-1]
