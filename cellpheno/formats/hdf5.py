"""Other tools' HDF5 files. Nothing that lies outside the file is ever read."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import h5py
import numpy as np

from cellpheno.arrays import Array
from cellpheno.errors import DataError
from cellpheno.formats.calibration import Length
from cellpheno.formats.choices import listed
from cellpheno.formats.faults import reading
from cellpheno.formats.movie import Selection
from cellpheno.formats.source import Source, split_axes

_SMALLEST_SIDE = 8  # A narrower dataset is a table, unless --dataset names it.
_CACHE_BYTES = 2**27  # A chunk may span many frames, and should be inflated once.


@contextmanager
def _opened(path: Path) -> Iterator[h5py.File]:
    """Going through a file object, HDF5 takes no lock."""
    with (
        reading(path),
        path.open("rb") as file,
        h5py.File(file, "r", rdcc_nbytes=_CACHE_BYTES) as h5,
    ):
        yield h5


def is_foreign(path: Path) -> bool:
    """Whether an HDF5 file is another tool's."""
    with _opened(path) as h5:
        return _text(h5.attrs.get("format", "")) != "cellpheno"


def open_hdf5(path: Path, selection: Selection) -> Source:
    """Read the header of the dataset that is named, or of the only one that holds images."""
    if not is_foreign(path):
        raise DataError(f"{path}: is a stage's output or a model. Give another tool's movie.")
    with _opened(path) as h5:
        name = _choose_dataset(path, h5, selection.dataset)
        dataset = h5[name]
        lengths = [length for length in dataset.shape if length != 1]
        axes = list(zip(_letters(dataset, selection.axes), lengths, strict=True))
        kept = [axis for axis, length in enumerate(dataset.shape) if length != 1]
        sides = np.ravel(dataset.attrs.get("element_size_um", []))  # Fiji's, as z, y, x.
    stack_axes, stack_shape, image_axes, image_shape = split_axes(path, axes)

    def read(numbers: Sequence[int]) -> Iterator[Array]:
        with _opened(path) as h5:
            dataset = h5[name]
            for number in numbers:
                place = dict(zip(kept, np.unravel_index(number, stack_shape), strict=False))
                index = tuple(place.get(axis, slice(None)) for axis in range(dataset.ndim))
                yield dataset[index].reshape(image_shape)

    x, y, z, *_ = (*map(float, sides[::-1]), 0, 0, 0)
    pixel = Length(x, y, "um", "um", z, "um") if len(sides) > 1 else None
    notes = [] if selection.dataset else [f"read /{name}, the only dataset of images"]
    return Source(path, stack_axes, stack_shape, image_axes, image_shape, read, pixel, notes=notes)


def _choose_dataset(path: Path, h5: h5py.File, wanted: str | None) -> str:
    shapes: dict[str, tuple[int, ...]] = {}
    links: list[str] = []

    def visit(name: str, link: object) -> None:
        if not isinstance(link, h5py.HardLink):  # A soft link may lead on to an external one.
            links.append(name)
        elif isinstance(item := h5[name], h5py.Dataset):
            if item.external or item.is_virtual:
                links.append(name)
            elif item.dtype.kind in "buif" and sum(side > 1 for side in item.shape or ()) > 1:
                shapes[name] = item.shape

    h5.visititems_links(visit)
    images = [name for name, shape in shapes.items() if sorted(shape)[-2] >= _SMALLEST_SIDE]
    if wanted is not None:
        wanted = wanted.strip("/")
        if wanted in shapes:
            return wanted
        links = [link for link in links if f"{wanted}/".startswith(f"{link}/")]
    elif len(images) == 1:
        return images[0]
    if links and (wanted or not images):
        raise DataError(
            f"{path}: /{links[0]} links to data elsewhere, which is never followed. "
            "Give the file and the dataset that hold the images."
        )
    if not images:
        raise DataError(f"{path}: is another tool's HDF5 file, with no images. Give a movie.")
    choices = [f"/{name} ({' x '.join(map(str, shapes[name]))})" for name in images]
    cause = f"{len(images)} datasets of images" if wanted is None else f"no images at /{wanted}"
    raise DataError(
        f"{path}: is another tool's HDF5 file, with {cause}. "
        f"Choose with --dataset: {listed(choices)}."
    )


def _letters(dataset: h5py.Dataset, given: str | None) -> str:
    """The axes longer than one: by --axes, or else by the file's labels. Q is an unnamed axis."""
    count = sum(length != 1 for length in dataset.shape)
    if given is not None:
        fits = len(given) == count and "YX" in given.upper()
        return given.upper() if fits else "YX".rjust(count, "Q")
    attrs = dataset.attrs
    if "axistags" in attrs:  # ilastik's
        labels = "".join(axis["key"] for axis in json.loads(attrs["axistags"])["axes"])
    else:
        labels = _text(attrs.get("axes", attrs.get("DIMENSION_LABELS", "")))
    if len(labels) != dataset.ndim:
        return "YX".rjust(count, "Q")
    return "".join(a for a, n in zip(labels.upper(), dataset.shape, strict=True) if n != 1)


def _text(value: object) -> str:
    """An attribute's text, however it is stored. A list is joined."""
    parts = np.ravel(np.asarray(value)).tolist()
    return "".join(p.decode(errors="replace") if isinstance(p, bytes) else str(p) for p in parts)
