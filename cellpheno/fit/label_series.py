"""A label image a view, kept deflated so that a long movie takes little memory."""

import zlib
from collections.abc import Iterable

import numpy as np

from cellpheno.arrays import Array


class LabelSeries:
    """8-bit images of one shape. What is read is a read-only copy."""

    def __init__(self, images: Iterable[Array] = ()) -> None:
        self._packed: list[tuple[bytes, tuple[int, ...], list[int]]] = list(map(_pack, images))

    def __len__(self) -> int:
        return len(self._packed)

    def __getitem__(self, index: int) -> Array:
        data, shape, _ = self._packed[index]
        return np.frombuffer(zlib.decompress(data), np.uint8).reshape(shape)

    def __setitem__(self, index: int, image: Array) -> None:
        self._packed[index] = _pack(image)

    def append(self, image: Array) -> None:
        self._packed.append(_pack(image))

    def present(self, index: int) -> list[int]:
        """The labels in an image, less 0."""
        return self._packed[index][2]


def _pack(image: Array) -> tuple[bytes, tuple[int, ...], list[int]]:
    flat = image.ravel()
    starts = flat[1:][flat[1:] != flat[:-1]]  # the first pixel is always outside
    return zlib.compress(flat.data, 1), image.shape, np.unique(starts[starts > 0]).tolist()
