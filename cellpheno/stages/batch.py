"""A batch of movies, into a folder of results."""

from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from dataclasses import replace

from cellpheno.console import counted, say
from cellpheno.measure.tables import SCHEMAS
from cellpheno.sample import Sample
from cellpheno.stages.extract import Reading
from cellpheno.stages.job import Outcome
from cellpheno.store.output import Output


def reading_for(reading: Reading, sample: Sample | None) -> Reading:
    """A movie's own row of the sheet outranks the options, which are for all movies."""
    if sample is None:
        return reading
    return replace(
        reading,
        pixel_size_um=sample.pixel_size_um or reading.pixel_size_um,
        interval_s=sample.interval_s or reading.interval_s,
    )


def write_tables(outcomes: Iterable[Outcome], count: int, sheets: Mapping[str, Output]) -> int:
    """Write the tables as the outcomes come. Returns how many movies failed."""
    failures = reused = 0
    with ExitStack() as stack:
        files = {name: stack.enter_context(sheets[name].open()) for name in SCHEMAS}
        for name, file in files.items():
            file.write(SCHEMAS[name].header())
        for outcome in counted(outcomes, "run", count) if count > 1 else outcomes:
            if outcome.error:
                say(outcome.error)
            failures, reused = failures + bool(outcome.error), reused + outcome.reused
            for name, file in files.items():
                file.write(outcome.rows[name])
    if failures or reused:
        say(f"{count - failures - reused} analysed, {reused} up to date, {failures} failed")
    return failures
