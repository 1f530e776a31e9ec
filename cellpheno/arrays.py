"""Array types that every stage shares."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


class Stack(Protocol):
    """Frames that are read one at a time: an array, a list or an HDF5 dataset."""

    def __len__(self) -> int: ...

    def __getitem__(self, frame: int, /) -> Any: ...


def each_frame(stack: Stack) -> Iterator[Array]:
    """The frames of a stack, in order."""
    return (stack[frame] for frame in range(len(stack)))


def in_batches(frames: Iterable[Array], pixels: int) -> Iterator[Array]:
    """Consecutive frames, stacked so that a batch has about `pixels` in its last two axes."""
    remaining = iter(frames)
    for first in remaining:
        count = pixels // (first.shape[-2] * first.shape[-1])
        yield np.stack([first, *islice(remaining, max(count - 1, 0))])


def spread(count: int, at_most: int) -> list[int]:
    """Up to `at_most` indices, evenly spaced over `count`, both ends included."""
    return np.linspace(0, count - 1, min(count, at_most)).round().astype(int).tolist()  # type: ignore[no-any-return]


def window(image: Array, corner: Array, shape: tuple[int, ...], fill: int = 0) -> Array:
    """The part of an image's last two axes from an x, y corner, filled beyond its edges."""
    (x, y), (height, width) = corner.tolist(), shape
    part = np.full((*image.shape[:-2], height, width), fill, image.dtype)
    top, left = max(y, 0), max(x, 0)
    inside = image[..., top : max(y + height, 0), left : max(x + width, 0)]
    part[..., top - y :, left - x :][..., : inside.shape[-2], : inside.shape[-1]] = inside
    return part
