"""How well class images agree with their truth, over the labelled pixels."""

from collections.abc import Iterable
from dataclasses import dataclass

import cv2
import numpy as np

from cellpheno import classes
from cellpheno.arrays import Array
from cellpheno.classes import GROUPS
from cellpheno.overlap import pair_counts

SPECK_PIXELS = 16  # a square micron of the default working grid


@dataclass
class Agreement:
    confusion: Array  # pixels by true and by given class

    def grouped(self) -> "Agreement":
        """The same by `GROUPS`, as three-class masks would have it."""
        member = np.array([np.isin(range(classes.COUNT), group) for group in GROUPS.values()], int)
        return Agreement(member @ self.confusion @ member.T)

    @property
    def embryo_iou(self) -> float:
        either = self.confusion.sum() - self.confusion[classes.OUTSIDE, classes.OUTSIDE]
        return _ratio(self.confusion[1:, 1:].sum(), either)

    @property
    def error(self) -> float:
        return float(1 - self.confusion.trace() / self.confusion.sum())

    def recall(self, index: int) -> float:
        return _ratio(self.confusion[index, index], self.confusion[index].sum())

    def iou(self, index: int) -> float:
        both = self.confusion[index, index]
        return _ratio(both, self.confusion[index].sum() + self.confusion[:, index].sum() - both)

    @property
    def mean_iou(self) -> float:
        """Over the classes that the truth has."""
        return float(np.mean([self.iou(int(i)) for i in np.flatnonzero(self.confusion.sum(1))]))


@dataclass
class PixelScore(Agreement):
    specks: int  # small pieces of a class that hold no pixel truly of that class

    @classmethod
    def of(cls, pairs: Iterable[tuple[Array, Array]]) -> "PixelScore":
        """Pool pairs of given and true classes."""
        score = cls(np.zeros((classes.COUNT, classes.COUNT), int), 0)
        for given, truth in pairs:
            score.confusion += confusion_of(given, truth)
            score.specks += sum(_specks(given, truth, index) for index in range(classes.COUNT))
        return score


def confusion_of(given: Array, truth: Array) -> Array:
    """The labelled pixels of one frame, by true and by given class."""
    return pair_counts(truth, given, (classes.COUNT, classes.COUNT))[: classes.COUNT]


def _specks(given: Array, truth: Array, index: int) -> int:
    _, piece = cv2.connectedComponents((given == index).view(np.uint8))
    excused = (truth == index) | (truth == classes.UNLABELLED)
    wrong, right = pair_counts(piece, excused, (1, 2))[1:].T
    return int(np.count_nonzero((wrong <= SPECK_PIXELS) & (right == 0)))


def _ratio(part: int, whole: int) -> float:
    return float(part / whole) if whole else np.nan
