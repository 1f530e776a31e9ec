"""The elastic links of a template (thesis, section 5.3), and the motion of its nodes.

Every fourth node of an outline belongs to its sparse skeleton, all of whose nodes are linked so
that it does not collapse. The others are linked to their neighbours, as far as the skeleton's.
"""

from collections.abc import Sequence
from functools import cache

import numpy as np
from scipy.linalg import lapack

from cellpheno.arrays import Array

NODES_A_SPAN = 4  # from one skeleton node to the next
ACROSS = 0.03  # the stiffness of a link through the skeleton; one between neighbours has 1
GLUE = 1.0  # and of one between two cells, across their wall
STEPS = 3
TO_COMPLEX = np.array([1, 1j])


class Springs:
    """Links among the `nodes` of several outlines, at rest as they are now.

    `counts` says how many nodes each outline has. `glued` are pairs of nodes of different ones.
    """

    def __init__(self, nodes: Array, counts: Sequence[int], glued: Array, stiffness: float) -> None:
        (within, strengths), count = _links_of_all(tuple(counts)), len(nodes)
        self.first, self.second = np.concatenate([within, glued]).T.copy()
        strengths = stiffness * np.append(strengths, np.full(len(glued), GLUE))
        points = nodes @ TO_COMPLEX
        self._pushes = strengths * abs(points[self.first] - points[self.second])  # k · rest
        one_way = np.bincount(self.first * count + self.second, -strengths, count**2)
        system = one_way.reshape(count, count) + one_way.reshape(count, count).T
        np.fill_diagonal(system, 1 - system.sum(1))
        # Cholesky's factor, at a tenth of the cost of an inverse.
        self._factor, _ = lapack.dpotrf(system.T, overwrite_a=True, clean=False)

    def move(self, nodes: Array, desired: Array, drag: Array) -> Array:
        """Simulate dx/dt = drag · (desired − x) + Σ k (length − rest) · direction, for `STEPS`.

        The links' pull is taken at the end of each step, so any stiffness is stable.
        """
        goals = desired @ TO_COMPLEX
        for _ in range(STEPS):
            points = nodes @ TO_COMPLEX
            spans = points[self.first] - points[self.second]
            pushes = spans * (self._pushes / np.maximum(abs(spans), 1e-9))
            points += drag * (goals - points)
            np.add.at(points, self.first, pushes)
            np.subtract.at(points, self.second, pushes)
            nodes, _ = lapack.dpotrs(self._factor, points.view(float).reshape(-1, 2))
        return nodes


@cache
def _links_of_all(counts: tuple[int, ...]) -> tuple[Array, Array]:
    """`_links` for several outlines, whose nodes are numbered on from one to the next."""
    own, starts = [_links(count) for count in counts], np.cumsum([0, *counts[:-1]])
    ends = [pairs + start for (pairs, _), start in zip(own, starts, strict=True)]
    return np.concatenate(ends), np.concatenate([strengths for _, strengths in own])


def _links(count: int) -> tuple[Array, Array]:
    """The pairs of nodes that are linked within a closed outline, and their stiffness."""
    first, second = np.triu_indices(count, 1)
    apart = np.minimum(second - first, count - (second - first))
    near = apart < NODES_A_SPAN
    linked = near | ((first % NODES_A_SPAN == 0) & (second % NODES_A_SPAN == 0))
    return np.column_stack([first, second])[linked], np.where(near, 1 / apart**2, ACROSS)[linked]
