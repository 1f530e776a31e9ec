"""Finding the movies of a batch."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from cellpheno.errors import DataError
from cellpheno.formats import kinds
from cellpheno.formats.faults import reading
from cellpheno.formats.names import by_name
from cellpheno.formats.opening import open_source
from cellpheno.formats.series import find_series

# HDF5 files are not searched for: beside movies, they are mostly results.
_NOT_FRAMES = kinds.VIDEO_SUFFIXES | kinds.VENDOR_SUFFIXES
_PROBED_FILES = 8


def find_movies(paths: Sequence[Path]) -> dict[str, Path]:
    """The movies among files and folders, by name.

    A folder is one movie if it holds single frames in one numbered series; otherwise its files
    are movies. The folders within it are searched in the same way. The files of one OME-TIFF are
    one movie. A path that cannot be read is listed, to fail by itself, unless it is the only one.
    """
    found: dict[Path, Path] = {}
    parts: set[Path] = set()
    for path in paths:
        try:
            movies = _movies_at(path)
        except DataError:
            if len(paths) == 1:
                raise
            movies = [path]
        for movie in movies:
            if _real(movie) not in parts:
                whole, others = _whole_and_parts(movie)
                parts.update(map(_real, others))
                found.setdefault(_real(whole), whole)
    if not found:
        raise DataError(f"No movie was given. Give {kinds.WHAT_IS_READ}.")
    return by_name(list(found.values()))


def files_of(movie: Path) -> list[Path]:
    """Every file that a movie is read from."""
    return kinds.entries(movie) if movie.is_dir() else sorted({movie, *_whole_and_parts(movie)[1]})


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))


def _movies_at(path: Path) -> list[Path]:
    with reading(path):
        path.stat()
        movies = list(_search(path, set())) if path.is_dir() else [path]
    if not movies:
        raise DataError(f"{path}: holds no movie. Give {kinds.WHAT_IS_READ}.")
    return movies


def _search(folder: Path, seen: set[Path]) -> Iterator[Path]:
    if folder.resolve() in seen:  # A link may lead back up.
        return
    seen.add(folder.resolve())
    if _is_one_movie(folder):
        yield folder
    else:
        yield from kinds.files_in(folder, kinds.IMAGE_SUFFIXES | _NOT_FRAMES)
    for entry in filter(kinds.is_folder, kinds.entries(folder)):
        try:
            with reading(entry):
                yield from _search(entry, seen)
        except DataError:
            yield entry


def _whole_and_parts(movie: Path) -> tuple[Path, set[Path]]:
    with suppress(DataError), reading(movie):  # A fault is reported when the movie is read.
        if kinds.kind_of(movie) == "TIFF":
            from cellpheno.formats.ome import whole_and_parts

            return whole_and_parts(movie)
    return movie, set()


def _is_one_movie(folder: Path) -> bool:
    try:
        files = find_series(folder).files
    except DataError:
        return False
    if len(files) == 1 or kinds.files_in(folder, _NOT_FRAMES):
        return False
    any_frame = False
    # Any stack is among the largest, and one that is not is reported when the movie is read.
    for file in sorted(files, key=_size, reverse=True)[:_PROBED_FILES]:
        with suppress(DataError):  # A damaged file tells nothing here, and is reported when read.
            if open_source(file).stack_axes:
                return False
            any_frame = True
    return any_frame


def _size(file: Path) -> int:
    return file.stat().st_size if file.exists() else 0
