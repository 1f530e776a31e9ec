"""A batch of movies, into a folder of results."""

from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from cellpheno.console import counted, say
from cellpheno.errors import DataError
from cellpheno.formats.faults import writing
from cellpheno.measure.tables import SCHEMAS
from cellpheno.report.player import Player
from cellpheno.screen.genes import SCHEMAS as SCREEN_SCHEMAS
from cellpheno.stages.extract import Reading
from cellpheno.stages.job import Engine, Job, Outcome
from cellpheno.stages.report import claim_page, write_report
from cellpheno.stages.results import read_results
from cellpheno.stages.screen import samples_of, screen_samples
from cellpheno.store.container import is_ours
from cellpheno.store.output import claim
from cellpheno.store.sheets import claim_csv

ALL_SHOWN = 24  # movies that the report has room for, so that the workers can prepare them


def _is_result(path: Path) -> bool:
    """One that holds a person's edits may be replaced too, since a job carries them forward."""
    return is_ours(path, "movie")


class Batch:
    """Every output is claimed at the start, so that no refusal comes after a night's work."""

    def __init__(
        self,
        movies: Mapping[str, Path],
        folder: Path,
        sheet: Path | None,
        *,
        report: bool,
        force: bool,
    ) -> None:
        self.movies, self.folder, self.sheet, self.force = movies, folder, sheet, force
        self.samples = samples = samples_of(sheet, movies) if sheet else {}
        with writing(folder):
            folder.mkdir(parents=True, exist_ok=True)
        inputs = [sheet, *(p for p in movies.values() if p.parent.resolve() == folder.resolve())]
        self.schemas = dict(SCHEMAS)
        if any(sample.control for sample in samples.values()):
            if blank := [movie for movie, sample in samples.items() if not sample.condition]:
                raise DataError(f"{sheet}: {blank[0]} has no gene or condition; fill in every row")
            self.schemas["genes"] = SCREEN_SCHEMAS["genes"]
        self.tables = {
            name: claim_csv(folder / f"{name}.csv", inputs, [schema], force=force)
            for name, schema in self.schemas.items()
        }
        self.page = claim_page(folder / "report.html", inputs, force=force) if report else None
        self.players: dict[str, list[Player]] = {}
        self.files = {
            name: claim(folder / f"{name}.h5", [path, *inputs], _is_result, force=force)
            for name, path in movies.items()
        }

    def jobs(
        self, reading: Reading, anterior_px: tuple[float, float] | None, engine: Engine
    ) -> list[Job]:
        """A movie's own row of the sheet outranks the options, which are for all movies."""
        jobs, shown = [], bool(self.page) and len(self.movies) <= ALL_SHOWN
        for name, path in self.movies.items():
            own = reading
            if sample := self.samples.get(name):
                own = replace(own, pixel_size_um=sample.pixel_size_um or own.pixel_size_um)
                own = replace(own, interval_s=sample.interval_s or own.interval_s)
            output = self.files[name]
            jobs.append(Job(name, path, output, own, anterior_px, engine, self.force, shown))
        return jobs

    def write_tables(self, outcomes: Iterable[Outcome]) -> int:
        """Write the tables as the outcomes come. Returns how many movies failed."""
        count, failures, reused = len(self.movies), 0, 0
        with ExitStack() as stack:
            files = {name: stack.enter_context(self.tables[name].open()) for name in SCHEMAS}
            for name, file in files.items():
                file.write(SCHEMAS[name].header())
            shown = counted(outcomes, "run", count) if count > 1 else outcomes
            for outcome, movie in zip(shown, self.movies, strict=True):
                if outcome.players is not None:
                    self.players[movie] = outcome.players
                if outcome.error:
                    say(outcome.error)
                failures, reused = failures + bool(outcome.error), reused + outcome.reused
                for name, file in files.items():
                    file.write(outcome.rows[name])
        if failures or reused:
            say(f"{count - failures - reused} analysed, {reused} up to date, {failures} failed")
        return failures

    def write_summaries(self, fdr: float) -> None:
        """The genes and the report, from the tables as they were written."""
        for name, fresh in (("genes.csv", "genes" in self.tables), ("report.html", self.page)):
            if not fresh and (self.folder / name).exists():
                say(f"{self.folder / name}: is from an earlier run, and may not match the tables")
        if not self.page and "genes" not in self.tables:
            return
        results, compared = read_results([self.folder], with_events=True), None
        if self.sheet and (schema := self.schemas.get("genes")):
            compared = screen_samples(results, self.samples, self.sheet, fdr)
            with self.tables["genes"].open() as file:
                file.write(schema.header() + schema.body(compared["genes"]))
        if self.page:
            write_report(self.page, results, compared, self.players)
