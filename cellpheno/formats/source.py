"""One file's images and what its header says of them, in the same form for every format."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from cellpheno.arrays import Array
from cellpheno.errors import DataError
from cellpheno.formats.calibration import Duration, Length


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

    @property
    def layout(self) -> str:
        """The axes and their lengths, for messages."""
        lengths = " x ".join(map(str, self.stack_shape + self.image_shape))
        return f"{self.stack_axes}{self.image_axes} ({lengths})"


def all_alike(images: Iterable[tuple[Path, Array]]) -> Iterator[Array]:
    """Images in native byte order, checked to be of one size and type. Each comes with its file."""
    first = None
    for number, (path, image) in enumerate(images):
        if image.dtype.kind not in "buif":
            raise DataError(f"{path}: holds {image.dtype} values. Save it as a grey image.")
        native = image.astype("u1" if image.dtype == bool else image.dtype.newbyteorder("="))
        form = f"{native.shape[1]} x {native.shape[0]} {native.dtype}"
        first = first or form
        if form != first:
            raise DataError(
                f"{path}: frame {number} is {form}, but the first is {first}. "
                "Keep only the frames of one movie together."
            )
        yield native
