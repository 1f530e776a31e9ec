"""A label image a view, kept as runs so that a long movie takes little memory."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from cellpheno.arrays import Array
from cellpheno.runs import runs


class _Runs(NamedTuple):
    labels: Array
    lengths: Array
    shape: tuple[int, ...]
    present: list[int]


class LabelSeries:
    """8-bit images of one shape. What is read is a copy."""

    def __init__(self, images: Iterable[Array] = ()) -> None:
        self._packed: list[_Runs] = list(map(_pack, images))

    def __len__(self) -> int:
        return len(self._packed)

    def __getitem__(self, index: int) -> Array:
        packed = self._packed[index]
        return packed.labels.repeat(packed.lengths).reshape(packed.shape)

    def __setitem__(self, index: int, image: Array) -> None:
        self._packed[index] = _pack(image)

    def append(self, image: Array) -> None:
        self._packed.append(_pack(image))

    def present(self, index: int) -> list[int]:
        """The labels in an image, less 0."""
        return self._packed[index].present


def _pack(image: Array) -> _Runs:
    _, lengths, labels = runs(image)
    return _Runs(labels, lengths.astype(np.int32), image.shape, sorted(set(labels.tolist()) - {0}))
