"""Results and a sample sheet to the tables of a screen."""

from pathlib import Path

import numpy as np

from cellpheno.console import say
from cellpheno.formats.samples import read_samples
from cellpheno.screen.cohort import LEAST_CONTROLS, Cohort
from cellpheno.screen.genes import screen as compare
from cellpheno.stages.results import Results
from cellpheno.store.container import blaming
from cellpheno.table import Row

NAMED = 3


def screen(results: Results, sheet: Path, fdr: float) -> dict[str, list[Row]]:
    samples = read_samples(sheet, results.movies, ("condition", "control"))
    if unlisted := [movie for movie in results.movies if movie not in samples]:
        say(f"{sheet}: leaves out {len(unlisted)} of the movies: {_some(unlisted)}")
    with blaming(str(sheet)):
        cohort = Cohort.of(results.embryos, samples)
        tables = compare(cohort, fdr)
    if short := [
        b for b, members in cohort.batches.items() if np.isnan(cohort.usual[members]).all()
    ]:
        where = f" in batch {_some(short)}" if any(short) else ""
        say(
            f"{sheet}: too few controls{where}, so those embryos are not tested; "
            f"a batch needs {LEAST_CONTROLS} that could be measured"
        )
    return tables


def _some(names: list[str]) -> str:
    return ", ".join(names[:NAMED]) + (" and others" if len(names) > NAMED else "")
