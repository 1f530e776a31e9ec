"""A movie's open file, whose layout a volume's shares."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, fields
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

import h5py
from numpy.typing import DTypeLike

from cellpheno.arrays import Array
from cellpheno.calibration import Calibration
from cellpheno.classes import BOTH
from cellpheno.errors import ContentError
from cellpheno.preprocess.method import Preprocessing
from cellpheno.store import container, journal
from cellpheno.store.chunks import append_frames
from cellpheno.store.history import record
from cellpheno.store.input import name_of
from cellpheno.store.layout import MADE_BY, SPARSE, derived_from
from cellpheno.store.output import Output
from cellpheno.store.values import attributes, set_attributes

if TYPE_CHECKING:
    from cellpheno.grid import Grid

MOVIE, VOLUME, EITHER = ("movie",), ("volume",), container.IMAGES
CHUNK_SIDE = 256  # of a volume's slices, so that a block is read without all of each
RESTS_ON = {"fit": "", "truth": "frame/"}  # the start of the keys of the edits that each takes


class MovieFile:
    """An open file. Stacks are read and written a frame at a time."""

    def __init__(self, h5: h5py.File, *, compress: bool = True) -> None:
        self.h5, self.compress = h5, compress
        self._digests: dict[str, str] = {}

    def __contains__(self, name: str) -> bool:
        return name in self.h5

    def __getitem__(self, name: str) -> Any:
        if name in RESTS_ON and self.lags(name):
            raise ContentError(
                f"its /{name} lacks its latest edits; finish in the editor, or run `cellpheno fit`"
            )
        if name not in self.h5:
            stage = MADE_BY.get(name) or ("label" if name.startswith("truth") else "preprocess")
            raise ContentError(f"has no /{name}; it comes from `cellpheno {stage}`")
        return self.h5[name]

    def attributes(self, name: str = "/") -> dict[str, Any]:
        return attributes(self[name])

    @cached_property
    def entries(self) -> journal.Entries:
        """A person's edits, as they stood when first asked for."""
        return journal.read_entries(self.h5)

    def write_entries(self, entries: journal.Entries, spare_bytes: int = 0) -> None:
        journal.write_entries(self.h5, entries, spare_bytes)
        self.entries, self._digests = entries, {}

    def edits_digest(self, name: str) -> str:
        """Of the edits that /fit or /truth must reflect."""
        if name not in self._digests:
            self._digests[name] = journal.digest(self.entries, RESTS_ON[name])
        return self._digests[name]

    def stamp(self, name: str) -> None:
        """Note that /fit or /truth reflects the edits."""
        set_attributes(self.h5[name], edits=self.edits_digest(name))

    def lags(self, name: str) -> bool:
        """Whether /fit or /truth is behind the edits. They make a truth, but never a fit."""
        if name not in self.h5:
            return name == "truth" and bool(self.edits_digest(name))
        return bool(attributes(self.h5[name]).get("edits", "") != self.edits_digest(name))

    @property
    def name(self) -> str:
        return str(self.attributes()["movie"])

    @property
    def is_volume(self) -> bool:
        return bool(self.attributes()["kind"] == "volume")

    @property
    def frame_count(self) -> int:
        return len(self.h5["ticks"])

    def check_frames(self, frames: Collection[int]) -> None:
        if (last := max(frames, default=0)) >= self.frame_count:
            raise ContentError(f"has no frame {last}; the last is {self.frame_count - 1}")

    @property
    def source_frames(self) -> range:
        """Which of the source's frames these are."""
        found = self.attributes()
        first, step = found.get("first_frame", 0), found.get("frame_step", 1)
        return range(first, first + step * self.frame_count, step)

    @property
    def calibration(self) -> Calibration:
        found = self.attributes()
        return Calibration(
            found.get("pixel_size_um"), found.get("interval_s"), self.h5["ticks"][()]
        )

    @property
    def grid(self) -> "Grid":
        from cellpheno.grid import Grid  # it brings OpenCV, which `extract` need not wait for

        found = self._working()
        return Grid(**{field.name: found[field.name] for field in fields(Grid)})

    @property
    def preprocessing(self) -> Preprocessing:
        found = self._working()
        return Preprocessing(found["method"], found["scale_um"])

    @property
    def calibrated(self) -> bool:
        """Whether the working scale rests on the stated pixel size."""
        return bool(self._working()["calibrated"])

    def _working(self) -> dict[str, Any]:
        return self.attributes("grid")

    def write_grid(self, grid: "Grid", **details: Any) -> None:
        set_attributes(self.h5.create_group("grid"), **asdict(grid), **details)

    def write_stack(self, name: str, frames: Iterable[Array], **attributes: Any) -> int:
        """Store frames of one shape under a checksum, and count them."""
        remaining = iter(frames)
        if (first := next(remaining, None)) is None:
            return 0
        return append_frames(
            self.new_stack(name, 0, first, **attributes), chain([first], remaining)
        )

    def new_stack(
        self, name: str, count: int, like: Array, fill: int = 0, **attributes: Any
    ) -> h5py.Dataset:
        """A stack in which frames that are never written take no room."""
        return self.new_volume(name, (count, *like.shape), like.dtype, fill, **attributes)

    def new_volume(
        self, name: str, shape: tuple[int, ...], dtype: DTypeLike, fill: int = 0, **attributes: Any
    ) -> h5py.Dataset:
        """The same, by its shape."""
        chunk, axes = shape[1:], "TYX" if len(shape) == 3 else "TCYX"
        if self.is_volume:
            chunk = (*(1 for _ in shape[1:-2]), *(min(side, CHUNK_SIDE) for side in shape[-2:]))
            axes = axes.replace("T", "Z")
        # At level 0 deflate only adds its checksum, which is far faster than Fletcher's.
        level = int(name.startswith(SPARSE)) if self.compress else None
        dataset = self.h5.create_dataset(
            name,
            shape,
            dtype,
            maxshape=(None, *shape[1:]),
            chunks=(1, *chunk),
            fillvalue=fill,
            compression="gzip" if self.compress else None,
            compression_opts=level,
        )
        set_attributes(dataset, axes=axes, **attributes)
        return dataset

    def record(self, stage: str, **details: Any) -> None:
        record(self.h5, stage, **details)

    def outdated_by(self, name: str) -> list[str]:
        """A dataset, and all in this file that was derived from it."""
        paired = "classes" in self and self.attributes("classes").get("target") == BOTH
        return derived_from(name, list(self.h5), paired=paired)

    def copy_from(self, source: "MovieFile", without: Collection[str]) -> None:
        self.h5.attrs.update(source.h5.attrs)
        self.h5.attrs.pop("fingerprint", None)  # the copy is no longer what `run` made
        for name in source.h5:
            if name not in without and name != journal.NAME:
                source.h5.copy(name, self.h5)
        if journal.NAME not in without:
            self.write_entries(source.entries)


@contextmanager
def reading_movie(path: Path, kinds: tuple[str, ...] = MOVIE) -> Iterator[MovieFile]:
    with container.opening(path, *kinds) as h5:
        yield MovieFile(h5)


@contextmanager
def new_movie(file: IO[bytes], *, compress: bool = True) -> Iterator[MovieFile]:
    """An empty file. A scratch file does without compression and checksums."""
    with container.creating(file, "movie") as h5:
        yield MovieFile(h5, compress=compress)


@contextmanager
def extending(
    path: Path, output: Output, adds: str, kinds: tuple[str, ...] = MOVIE
) -> Iterator[MovieFile]:
    """A copy of the input, less what `adds` outdates, which becomes the output."""
    with (
        reading_movie(path, kinds) as source,
        output.open() as file,
        new_movie(file) as movie,
        container.blaming(name_of(path)),
    ):
        movie.copy_from(source, source.outdated_by(adds))
        yield movie
