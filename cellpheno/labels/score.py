"""How well class images agree with their truth, over the labelled pixels."""

from collections.abc import Iterable
from dataclasses import dataclass

import cv2
import numpy as np

from cellpheno import classes
from cellpheno.arrays import Array
from cellpheno.classes import GROUPS

SPECK_PIXELS = 16  # a square micron of the default working grid


@dataclass
class PixelScore:
    confusion: Array  # pixels by true and by given class
    specks: int  # small pieces of a class that hold no pixel truly of that class

    @classmethod
    def of(cls, pairs: Iterable[tuple[Array, Array]]) -> "PixelScore":
        """Pool pairs of given and true classes."""
        score = cls(np.zeros((classes.COUNT, classes.COUNT), int), 0)
        for given, truth in pairs:
            labelled = truth != classes.UNLABELLED
            pair = truth[labelled].astype(int) * classes.COUNT + given[labelled]
            score.confusion += np.bincount(pair, minlength=classes.COUNT**2).reshape(
                -1, classes.COUNT
            )
            for index in range(classes.COUNT):
                count, piece = cv2.connectedComponents((given == index).view(np.uint8))
                small = np.bincount(piece.ravel(), minlength=count) <= SPECK_PIXELS
                small[piece[(truth == index) | ~labelled]] = False
                score.specks += int(small[1:].sum())
        return score

    def grouped(self) -> "PixelScore":
        """The same by `GROUPS`, as three-class masks would have it."""
        member = np.array([np.isin(range(classes.COUNT), group) for group in GROUPS.values()], int)
        return PixelScore(member @ self.confusion @ member.T, self.specks)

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


def _ratio(part: int, whole: int) -> float:
    return float(part / whole) if whole else np.nan
