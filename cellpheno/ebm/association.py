"""What ties the labels to the networks: one's probabilities, or the thesis's table on two."""

import math
from collections.abc import Iterable

import numpy as np
import torch
from torch import Tensor

from cellpheno import classes
from cellpheno.arrays import Array
from cellpheno.ebm.energy import surprise
from cellpheno.ebm.search import Choices
from cellpheno.labels.decide import pooled

SURE = 204  # in 255ths: a site that the network gives 80% or more keeps its label
MOST_GAIN = 12.0  # hardly one change in a thousand gains more from the constraints


def doubts(probs: Tensor, association: float, wall_credit: float) -> Choices:
    """Of probabilities (N, class, Y, X): each doubtful site has the two likeliest classes."""
    first, highest = _likeliest(probs)
    # With a probability this high, whatever shares the rest costs too much. 2 is for rounding.
    safe = 2 + math.ceil(255 / (1 + math.exp(-(MOST_GAIN + abs(wall_credit)) / association)))
    frame, y, x = (highest < min(safe, SURE)).nonzero(as_tuple=True)
    odds = pooled(probs.transpose(0, 1)[:, frame, y, x].float())
    held = _likeliest(odds[None])[0].long()
    first[frame, y, x] = held[0].byte()
    labels = torch.cat([held, _likeliest(odds.scatter(0, held, -1)[None])[0].long()])
    costs = association * surprise(odds.gather(0, labels)) - wall_credit * (labels == classes.WALL)
    (near,) = (costs[1] - costs[0] < MOST_GAIN).nonzero(as_tuple=True)
    return Choices(first, (frame[near], y[near], x[near]), labels.T[near], costs.T[near])


def disagreements(pairs: Tensor, table: Tensor, start: int) -> Choices:
    """Of M1's and M2's labels (N, 2, Y, X): where they differ, a site may have any class."""
    frame, y, x = (pairs[:, 0] != pairs[:, 1]).nonzero(as_tuple=True)
    said = pairs[frame, :, y, x].long()
    labels = (said[:, start, None] + torch.arange(len(table), device=pairs.device)) % len(table)
    costs = table[said[:, 0], said[:, 1]].gather(1, labels)
    return Choices(pairs[:, start], (frame, y, x), labels, costs)


def count_table(examples: Iterable[tuple[Array, Array]]) -> Array:
    """T(i, j, k) = −log C(i, j, k), where C counts M1 saying i, M2 j, and the truth k.

    Each count starts at one. Each (i, j) is shifted, which changes no choice, so that
    T(i, i, i) = 0 and elsewhere the commonest truth has 0.
    """
    shape = (classes.THESIS_COUNT,) * 3
    counts = np.ones(shape)
    for pair, truth in examples:
        known = truth != classes.UNLABELLED
        cells = np.ravel_multi_index((*pair[:, known], truth[known]), shape)
        counts += np.bincount(cells, minlength=counts.size).reshape(shape)
    free, same = counts.max(2), np.arange(len(counts))
    free[same, same] = counts[same, same, same]
    return np.asarray(np.log(free[..., None] / counts), np.float32)


def _likeliest(probs: Tensor) -> tuple[Tensor, Tensor]:
    """The first class of highest probability, and that probability. `argmax` is far slower."""
    highest = probs.amax(1)
    first = torch.zeros_like(highest, dtype=torch.uint8)
    below = torch.ones_like(highest, dtype=torch.bool)
    for index in range(probs.shape[1] - 1):
        below &= probs[:, index] < highest
        first += below
    return first, highest
