"""One movie of a batch: the function that a process, or a Dask worker, is given."""

import hashlib
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from cellpheno import __version__
from cellpheno.errors import DataError, UsageError, WriteError
from cellpheno.formats.batch import files_of
from cellpheno.formats.faults import reading
from cellpheno.measure.movie import failed
from cellpheno.measure.tables import SCHEMAS, Tables
from cellpheno.report.player import Player
from cellpheno.stages.extract import Reading
from cellpheno.stages.measure import measure
from cellpheno.stages.report import players_of
from cellpheno.store.container import is_ours
from cellpheno.store.edits import can_take
from cellpheno.store.history import history
from cellpheno.store.journal import Entries, latest, values
from cellpheno.store.movie import EITHER, MovieFile, reading_movie
from cellpheno.store.output import Output

if TYPE_CHECKING:
    from cellpheno.stages.pipeline import Pipeline

CORRECTED_FOLDER = "corrected"


class EditsError(DataError):
    """A person's edits cannot be carried forward, so their movie is not analysed."""


@dataclass(frozen=True)
class Engine:
    """The models, by path and digest, and where they run."""

    network: Path | None
    ebm: Path | None
    digests: tuple[str, str]
    float32: bool
    device: str
    threads: int | None


@dataclass(frozen=True)
class Job:
    name: str
    source: Path
    output: Output
    reading: Reading
    anterior_px: tuple[float, float] | None
    engine: Engine
    force: bool = False  # whether the result may be replaced though its edits cannot be kept
    with_players: bool = False  # whether to make its part of the report too

    def fingerprint(self) -> str:
        """Changes with whatever the result depends on. Files are known by size and time."""
        with reading(self.source):
            files = [file for file in files_of(self.source) if file.exists()]
            stamps = [(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files]
        facts = (__version__, self.name, str(self.source.resolve()), stamps, self.reading)
        models = (self.engine.digests, self.engine.float32)
        return hashlib.sha256(repr((facts, models)).encode()).hexdigest()


@dataclass(frozen=True)
class Outcome:
    rows: dict[str, bytes]  # each table's, as CSV
    error: str | None = None
    reused: bool = False
    players: list[Player] | None = None

    @classmethod
    def of(cls, tables: Tables) -> "Outcome":
        return cls({name: SCHEMAS[name].body(rows) for name, rows in tables.items()})

    @classmethod
    def failure(cls, job: Job, status: str, error: str) -> "Outcome":
        return replace(cls.of(failed(job.name, status)), error=error)


def work(job: Job) -> Outcome:
    outcome = _analyse(job)
    if job.with_players and not outcome.error:
        return replace(outcome, players=players_of(job.output.path))
    return outcome


def _analyse(job: Job) -> Outcome:
    """Analyse a movie, unless its result is up to date. What is wrong with it is an outcome."""
    try:
        fingerprint = job.fingerprint()
        edited = _logs(job)
        with suppress(DataError), reading_movie(job.output.path) as stored:
            given = _given_anterior(stored, job.source)
            job = replace(job, anterior_px=job.anterior_px or given)
            same = (
                stored.attributes().get("fingerprint") == fingerprint and job.anterior_px == given
            )
            if same and values(latest(*edited.values())) == values(stored.entries):
                return replace(Outcome.of(measure(stored)), reused=True)
        return Outcome.of(_pipeline(job.engine).analyse(job, fingerprint, edited))
    except (WriteError, UsageError):  # the next movie would fare no better
        raise
    except EditsError as error:
        return Outcome.failure(job, "failed", str(error))
    except DataError as error:
        return Outcome.failure(job, "unreadable", str(error))
    except Exception as error:
        return Outcome.failure(
            job, "failed", f"{job.source}: failed ({type(error).__name__}: {error})"
        )


def _logs(job: Job) -> dict[Path, Entries]:
    """A person's edits of a movie may be in its result, their own copy of that, or its source."""
    result, logs = job.output.path, {}
    paths = [result, result.parent / CORRECTED_FOLDER / result.name]
    paths += [job.source] * (job.source.is_file() and is_ours(job.source, "movie"))
    for path in (path for path in paths if path.is_file() and path.stat().st_size):
        try:
            with reading_movie(path, EITHER) as edited:
                logs[path] = edited.entries
        except DataError as error:
            if not (job.force and path == job.output.path):
                raise EditsError(str(error)) from error
    return logs


def edits_for(movie: MovieFile, job: Job, logs: dict[Path, Entries]) -> Entries:
    """The edits to carry forward. Those of other frames are neither used nor lost."""
    kept = []
    for path in filter(logs.get, logs):
        with reading_movie(path, EITHER) as edited:
            fits = can_take(movie, edited)
        if fits:
            kept.append(logs[path])
        elif values(logs[path]) and not (job.force and path == job.output.path):
            raise EditsError(
                f"{path}: holds a person's edits of other frames than these of {job.source}; "
                "read the movie as before, or move that file away"
            )
    return latest(*kept)


def _given_anterior(stored: MovieFile, source: Path) -> tuple[float, float] | None:
    """A person's correction of this movie's earlier result, which outlives a rerun."""
    last = {entry["stage"]: entry for entry in history(stored.h5)}
    point = last.get("fit", {}).get("anterior_px")
    same = last.get("extract", {}).get("source") == str(source.resolve())
    return (point[0], point[1]) if point and same else None


@lru_cache(maxsize=1)
def _pipeline(engine: Engine) -> "Pipeline":
    from cellpheno.stages.pipeline import Pipeline  # a batch that is up to date needs no torch

    return Pipeline(engine)
