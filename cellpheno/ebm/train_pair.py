"""Training the thesis's own EBM, on the labels of an M1 and an M2 network (chapter 4)."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from cellpheno import classes
from cellpheno.arrays import Array
from cellpheno.ebm.association import count_table
from cellpheno.ebm.energy import PATCH, REACH
from cellpheno.ebm.train import PATCHES, Training
from cellpheno.model import Model

ROUNDS = 4
SCALES = (0.5, 2.0, 8.0)  # of the table, against the constraints


class PairTraining(Training):
    """A run on frames of M1's and M2's labels (2, Y, X) and their truth in five classes.

    The best wrong answer is sought where the thesis seeks it: next to the truth, and by descent
    from M1. The descent is done anew in each round, under the energy learned so far.
    """

    count = classes.THESIS_COUNT
    c1, c2 = 2000.0, 0.05  # a narrower margin leaves edges rough, and a wider one wears walls away

    @cached_property
    def table(self) -> Array:
        return count_table(self.examples)

    def steps(self) -> Iterator[float]:
        rounds = 1
        for loss in super().steps():
            yield loss
            if rounds <= self.budget.progress * ROUNDS < ROUNDS:
                self.patches, self.offsets = self.answers()
                rounds += 1

    def answers(self) -> tuple[Array, Array]:
        ends = zip(self.tuning, self.cleaned(self.scaled(1.0)), strict=True)
        patches, offsets = zip(*(self._around_sites(*each, end) for each, end in ends), strict=True)
        return np.concatenate(patches), np.concatenate(offsets)

    def _around_sites(self, pair: Array, truth: Array, found: Array) -> tuple[Array, Array]:
        """The truth, the truth with each other label at the centre, and what descent found."""
        images = np.pad(
            [truth, found, *pair], ((0,), (REACH,), (REACH,)), constant_values=classes.UNLABELLED
        )
        sites = self.rng.permutation(np.argwhere(pair[0] != pair[1]))
        y, x = sites[: PATCHES // len(self.tuning)].T
        windows = sliding_window_view(images, (PATCH, PATCH), (1, 2))[:, y, x]
        right, wrong, m1, m2 = windows[:, (windows[0] != classes.UNLABELLED).all((1, 2))]
        patches = np.stack([right] * self.count + [wrong], 1)
        centres = patches[:, :, REACH, REACH]
        centres[:, :-1] += np.arange(self.count, dtype=np.uint8)
        centres %= self.count
        centres[:, -1] = np.where(centres[:, -1] == centres[:, 0], centres[:, 1], centres[:, -1])
        return patches, self.table[m1[:, None], m2[:, None], patches].sum((2, 3))

    def scaled(self, scale: float) -> Model:
        model = self.model_with(arch="ning", association=scale)
        model.weights["table"] = self.table
        return model

    def model(self) -> Model:
        """The model, with the table at the scale that gives the best mean IoU."""
        return max(map(self.scaled, SCALES), key=lambda model: self.score(model).mean_iou)
