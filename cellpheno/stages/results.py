"""Finished results, from wherever a user has them: folders of `run`, tables, or fitted files."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from cellpheno.errors import DataError
from cellpheno.formats.kinds import files_in
from cellpheno.formats.our_table import read_table
from cellpheno.measure.tables import SCHEMAS, VERDICTS, Tables
from cellpheno.stages.correct import reading_settled
from cellpheno.stages.measure import measure
from cellpheno.store.container import is_hdf5, is_ours
from cellpheno.table import Row


@dataclass
class Results:
    embryos: list[Row] = field(default_factory=list)
    events: list[Row] = field(default_factory=list)
    files: dict[str, Path] = field(default_factory=dict)  # each movie's, where it has one
    sources: list[Path] = field(default_factory=list)  # every file that was read

    @property
    def movies(self) -> list[str]:
        return list(dict.fromkeys(row["movie"] for row in self.embryos))


def read_results(paths: Sequence[Path], *, with_events: bool = False) -> Results:
    results, seen = Results(), dict[tuple[str, int | None], Path]()
    for path in (each for given in paths for each in _sources(given)):
        results.sources.append(path)
        if is_hdf5(path):
            with reading_settled(path) as movie:
                tables, results.files[movie.name] = measure(movie), path
        else:
            tables = _tables_at(path, with_events=with_events)
            stored = {file.stem: file for file in files_in(path.parent, {".h5"})}
            results.files |= {
                n: stored[n] for row in tables["embryos"] if (n := row["movie"]) in stored
            }
        for row in tables["embryos"]:
            if (key := (row["movie"], row.get("embryo"))) in seen:
                raise _twice(key[0], seen[key], path)
            seen[key] = path
        results.embryos += tables["embryos"]
        results.events += tables["events"]
    return results


def _tables_at(path: Path, *, with_events: bool) -> Tables:
    """A table of embryos, and their events if those lie beside it."""
    tables = {"embryos": read_table(path, SCHEMAS["embryos"]), "events": []}
    _check_verdicts(path, tables["embryos"])
    if with_events and (beside := path.with_name("events.csv")).is_file():
        own = {(row["movie"], row.get("embryo")) for row in tables["embryos"]}
        events = read_table(beside, SCHEMAS["events"])
        tables["events"] = [row for row in events if (row["movie"], row.get("embryo")) in own]
    return tables


def _check_verdicts(path: Path, rows: list[Row]) -> None:
    """A person may have typed one, and any word but abnormal would count as normal."""
    for row in (row for row in rows if row.get("verdict")):
        row["verdict"] = row["verdict"].lower()
        if row["verdict"] not in VERDICTS:
            raise DataError(
                f"{path}: the verdict of {row['movie']} is {row['verdict']!r}; "
                f"write one of {', '.join(VERDICTS)}"
            )


def _twice(movie: str, first: Path, second: Path) -> DataError:
    if first == second:
        return DataError(
            f"{first}: gives an embryo of {movie} twice; "
            "give each result once, and of its tables the one of embryos"
        )
    return DataError(
        f"{second}: has a movie {movie}, as {first} does; "
        "run them together, which tells their names apart"
    )


def _sources(path: Path) -> Iterator[Path]:
    if not path.is_dir():
        yield path
    elif (path / "embryos.csv").is_file():
        yield path / "embryos.csv"
    elif files := [file for file in files_in(path, {".h5"}) if is_ours(file, "movie")]:
        yield from files
    else:
        raise DataError(f"{path}: holds no results; give the folder that `cellpheno run` wrote")
