"""A batch of movies, into a folder of results."""

from collections.abc import Sequence
from contextlib import ExitStack

from cellpheno.console import counted, say
from cellpheno.errors import DataError, WriteError
from cellpheno.measure.movie import failed
from cellpheno.measure.tables import SCHEMAS
from cellpheno.stages.pipeline import Job, Pipeline
from cellpheno.store.output import Output


def run_batch(jobs: Sequence[Job], pipeline: Pipeline, sheets: dict[str, Output]) -> int:
    """Analyse each movie and write the tables. Returns how many movies failed."""
    failures = 0
    with ExitStack() as stack:
        files = {name: stack.enter_context(output.open()) for name, output in sheets.items()}
        for name, file in files.items():
            file.write(SCHEMAS[name].header())
        for job in counted(jobs, "run", len(jobs)) if len(jobs) > 1 else jobs:
            try:
                tables = pipeline.analyse(job)
            except DataError as error:
                if isinstance(error, WriteError):  # the next movie would fare no better
                    raise
                say(str(error))
                tables, failures = failed(job.name, "unreadable"), failures + 1
            for name, file in files.items():
                file.write(SCHEMAS[name].body(tables[name]))
    return failures
