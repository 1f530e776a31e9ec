"""The elastic links of a template (thesis, section 5.3), and the motion of its nodes.

Every fourth node of an outline belongs to its sparse skeleton, all of whose nodes are linked so
that it does not collapse. The others are linked to their neighbours, as far as the skeleton's.
"""

from collections.abc import Sequence
from functools import cache

import numpy as np

from cellpheno.arrays import Array

NODES_A_SPAN = 4  # from one skeleton node to the next
ACROSS = 0.03  # the stiffness of a link through the skeleton; one between neighbours has 1
GLUE = 1.0  # and of one between two cells, across their wall
STEPS = 3


class Springs:
    """Links among the `nodes` of several outlines, at rest as they are now.

    `counts` says how many nodes each outline has. `glued` are pairs of nodes of different ones.
    """

    def __init__(self, nodes: Array, counts: Sequence[int], glued: Array, stiffness: float) -> None:
        starts = np.cumsum([0, *counts[:-1]])
        own = [_links(count) for count in counts]
        ends = [pairs + start for (pairs, _), start in zip(own, starts, strict=True)]
        self.first, self.second = np.concatenate([*ends, glued]).T
        strengths = np.concatenate([*(each for _, each in own), np.full(len(glued), GLUE)])
        self.strengths = stiffness * strengths
        self.rest = np.abs(self._spans(nodes))
        coupling = np.zeros((len(nodes), len(nodes)))
        np.add.at(coupling, (self.first, self.second), self.strengths)
        coupling += coupling.T
        self._yielding = np.linalg.inv(np.diag(1 + coupling.sum(1)) - coupling)

    def move(self, nodes: Array, desired: Array, drag: Array) -> Array:
        """Simulate dx/dt = drag · (desired − x) + Σ k (length − rest) · direction, for `STEPS`.

        The links' pull is taken at the end of each step, so any stiffness is stable.
        """
        for _ in range(STEPS):
            spans = self._spans(nodes)
            push = self.strengths * self.rest * spans / np.maximum(np.abs(spans), 1e-9)
            pushes = [
                np.bincount(self.first, part, len(nodes))
                - np.bincount(self.second, part, len(nodes))
                for part in (push.real, push.imag)
            ]
            nodes = self._yielding @ (
                nodes + drag[:, None] * (desired - nodes) + np.transpose(pushes)
            )
        return nodes

    def _spans(self, nodes: Array) -> Array:
        """Each link as a complex number."""
        points = nodes[:, 0] + 1j * nodes[:, 1]
        spans: Array = points[self.first] - points[self.second]
        return spans


@cache
def _links(count: int) -> tuple[Array, Array]:
    """The pairs of nodes that are linked within a closed outline, and their stiffness."""
    first, second = np.triu_indices(count, 1)
    apart = np.minimum(second - first, count - (second - first))
    near = apart < NODES_A_SPAN
    linked = near | ((first % NODES_A_SPAN == 0) & (second % NODES_A_SPAN == 0))
    return np.column_stack([first, second])[linked], np.where(near, 1 / apart**2, ACROSS)[linked]
