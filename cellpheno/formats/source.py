"""One file's images and what its header says of them, in the same form for every format."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from cellpheno.arrays import Array
from cellpheno.errors import DataError
from cellpheno.formats.calibration import Duration, Length
from cellpheno.formats.faults import check_size, damaged

Stamps = Callable[[Sequence[int]], list[float]]


@dataclass(frozen=True)
class Source:
    """A file whose header has been read. It holds nothing open.

    Attributes:
        stack_axes: A letter for each axis longer than one along which images are stacked.
        stack_shape: Their lengths. Images are numbered through them, the last axis fastest.
        image_axes: YX, with a letter before or after it if a pixel has several samples. That
            letter is S where the samples are a colour.
        image_shape: Their lengths.
        read: Given image numbers that never go down, those images as Y, X and then any samples.
        channel_names: What the file says of each channel.
        stamps: Given image numbers, the seconds at which they were taken, from any origin.
        is_series: Whether this is one of the file's several series, which --position chose.
    """

    path: Path
    stack_axes: str
    stack_shape: tuple[int, ...]
    image_axes: str
    image_shape: tuple[int, ...]
    read: Callable[[Sequence[int]], Iterator[Array]]
    pixel: Length | None = None
    interval: Duration | None = None
    notes: list[str] = field(default_factory=list)
    channel_names: Sequence[str] = ()
    stamps: Stamps | None = None
    is_series: bool = False

    @property
    def layout(self) -> str:
        """The axes and their lengths, for messages."""
        lengths = " x ".join(map(str, self.stack_shape + self.image_shape))
        return f"{self.stack_axes}{self.image_axes} ({lengths})"


def split_axes(
    path: Path, axes: Sequence[tuple[str, int]]
) -> tuple[str, tuple[int, ...], str, tuple[int, ...]]:
    """An array's axes as a stack's and an image's, which start at Y; its size is checked."""
    kept = [(letter, length) for letter, length in axes if length != 1 or letter in "YX"]
    letters, shape = "".join(letter for letter, _ in kept), tuple(length for _, length in kept)
    depth = letters.find("YX")
    if depth < 0 or len(letters) > depth + 3:
        raise DataError(f"{path}: its axes, {letters}, are not a stack of YX. Save it as TYX.")
    check_size(path, shape[depth], shape[depth + 1], math.prod(shape[:depth] + shape[depth + 2 :]))
    return letters[:depth], shape[:depth], letters[depth:], shape[depth:]


def whole_part(
    path: Path, claimed: tuple[int, ...], count: int, notes: list[str]
) -> tuple[int, ...]:
    """The shape of a stack of which only the first `count` images are there."""
    if count >= math.prod(claimed):
        return claimed
    notes.append(f"the header claims {math.prod(claimed)} images; {count} are there")
    if count < math.prod(claimed[1:]):
        raise damaged(path, notes[-1])
    return (count // math.prod(claimed[1:]), *claimed[1:])


def all_alike(images: Iterable[tuple[Path, Array]]) -> Iterator[Array]:
    """Images in native byte order, checked to be of one size and type. Each comes with its file."""
    first = None
    for number, (path, image) in enumerate(images):
        if image.dtype.kind not in "buif":
            raise DataError(f"{path}: holds {image.dtype} values. Save it as a grey image.")
        dtype = np.dtype("u1") if image.dtype == bool else image.dtype.newbyteorder("=")
        native = np.require(image, dtype, ["C", "W", "O"])  # a view may not outlive its file
        form = f"{native.shape[1]} x {native.shape[0]} {native.dtype}"
        first = first or form
        if form != first:
            raise DataError(
                f"{path}: frame {number} is {form}, but the first is {first}. "
                "Keep only the frames of one movie together."
            )
        yield native
