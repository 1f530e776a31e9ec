"""The sample sheet: what was done to the embryos of each movie."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path, PureWindowsPath

from cellpheno.errors import DataError
from cellpheno.formats.kinds import IMAGE_SUFFIXES, VENDOR_SUFFIXES, VIDEO_SUFFIXES
from cellpheno.formats.sheet import read_sheet
from cellpheno.formats.sheet_line import Line
from cellpheno.sample import Sample

COLUMNS = {
    "movie": ("movies?", "movie(name|file|id)", "file(name)?", "path"),
    "condition": ("genes?", "condition", "gene(name|orcondition)", "rnai", "treatment"),
    "control": ("(is)?controls?",),
    "batch": ("batch", "batch(id|name)"),
    "temperature": ("temp(?!late|orar)(erature)?(in)?(?P<unit>.{0,10})",),
    "pixel size": ("pixel(size|width)(in)?(?P<unit>.*)", "umperpx|umperpixel|umpx"),
    "interval": ("(frame|time)?interval(in)?(?P<unit>.*)",),
}
MICRONS = dict.fromkeys(
    ("um", "umpx", "umpixel", "umperpx", "umperpixel", "micron", "microns"), 1.0
)
SECONDS = dict.fromkeys(("s", "sec", "secs", "seconds"), 1.0)
UNITS = {
    "temperature": dict.fromkeys(("c", "degc", "degreesc", "oc", "celsius", "°"), 1.0),
    "pixel size": MICRONS | {"nm": 1e-3},
    "interval": SECONDS | {"ms": 1e-3, "min": 60.0, "minutes": 60.0},
}
RANGES = {"temperature": (8, 32), "pixel size": (0.01, 10), "interval": (0.01, 3600)}
YES = {"yes", "y", "true", "t", "1", "1.0", "x", "control", "ctrl", "wahr", "vrai"}
NO = {"no", "n", "false", "f", "0", "0.0", "", "-", "falsch", "faux"}
SUFFIXES = IMAGE_SUFFIXES | VIDEO_SUFFIXES | VENDOR_SUFFIXES | {".h5"}


def read_samples(
    path: Path, movies: Mapping[str, Path | None], needed: tuple[str, ...] = ()
) -> tuple[dict[str, Sample], list[str]]:
    """The sample of each of these movies that the sheet lists, and the rows that match none.

    Where a movie's path is known, a row that gives another folder is not its row.
    """
    by_key = defaultdict(list)
    for movie in movies:
        by_key[_key(movie)].append(movie)
    samples: dict[str, Sample] = {}
    spellings: dict[tuple[str, str], str] = {}
    unmatched = []
    for line in read_sheet(path, COLUMNS, ("movie", *needed)):
        sample, written = _sample(line, spellings), line.text("movie")
        if "condition" in needed and not sample.condition:
            raise line.error("has no gene or condition; fill in every row")
        named = next(filter(None, map(by_key.get, _keys(written))), [])
        named = [movie for movie in named if _same_folder(written, movies[movie])]
        unmatched += [] if named else [written]
        for movie in named:
            if samples.setdefault(movie, sample) != sample:
                raise line.error(f"{movie} has another, different row; name each movie once")
    if movies and not samples:
        example = next(iter(movies))
        raise DataError(f"{path}: lists none of the movies; name them as the results do: {example}")
    _check_temperatures(path, samples.values())
    return samples, unmatched


def _same_folder(written: str, movie: Path | None) -> bool:
    if movie is None or (folder := PureWindowsPath(written).parent.name) in ("", ".."):
        return True
    return _key(folder) in (_key(each.parent.name) for each in (movie.absolute(), movie.resolve()))


def _check_temperatures(path: Path, samples: Iterable[Sample]) -> None:
    given: dict[str, bool] = {}
    for sample in samples:
        if given.setdefault(sample.batch, has := sample.temperature_c is not None) != has:
            where = f" of batch {sample.batch}" if sample.batch else ""
            raise DataError(f"{path}: only some movies{where} have a temperature; give all or none")


def _sample(line: Line, spellings: dict[tuple[str, str], str]) -> Sample:
    if not line.text("movie"):
        raise line.error("names no movie; fill in every row")
    control = line.text("control").casefold()
    if control not in YES | NO:
        raise line.error(f"control is {line.text('control')!r}; write yes or no")
    numbers = {column: line.value(column, units) for column, units in UNITS.items()}
    for column, (lowest, highest) in RANGES.items():
        if (number := numbers[column]) is not None and not lowest <= number <= highest:
            raise line.error(
                f"{column} is {number:g}, outside {lowest} to {highest}; check its unit"
            )
    # PAR-2 and par-2 are one gene, which is spelled as it first was.
    condition, batch = (
        spellings.setdefault((column, _key(line.text(column))), line.text(column))
        for column in ("condition", "batch")
    )
    return Sample(
        condition or "control" * (control in YES), control in YES, batch, *numbers.values()
    )


def _keys(written: str) -> Iterator[str]:
    """What a movie may be called in the results, from the fullest form of its path to its stem."""
    yield _key(written)
    *folders, name = PureWindowsPath(written).parts or [""]
    stem, dot, suffix = name.rpartition(".")
    names = [name, f"{stem}_{suffix}", stem] if dot + suffix.lower() in SUFFIXES else [name]
    joined = ("_".join([*folders[start:], n]) for start in range(len(folders) + 1) for n in names)
    yield from map(_key, joined)


def _key(name: str) -> str:
    return re.sub(r"\s+", " ", unicodedata.normalize("NFKC", name).casefold()).lstrip("'")
