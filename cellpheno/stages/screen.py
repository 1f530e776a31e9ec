"""Results and a sample sheet to the tables of a screen."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from cellpheno.console import say
from cellpheno.formats.samples import read_samples
from cellpheno.sample import Sample
from cellpheno.screen.cohort import LEAST_CONTROLS, Cohort
from cellpheno.screen.genes import screen as compare
from cellpheno.stages.results import Results
from cellpheno.table import Row

NAMED = 3


def samples_of(
    sheet: Path, movies: Mapping[str, Path | None], needed: tuple[str, ...] = ()
) -> dict[str, Sample]:
    """The sheet's samples, with a word on whatever it and the movies do not share."""
    samples, unmatched = read_samples(sheet, movies, needed)
    if unlisted := [movie for movie in movies if movie not in samples]:
        say(f"{sheet}: leaves out {len(unlisted)} of the movies: {_some(unlisted)}")
    if unmatched:
        say(f"{sheet}: {len(unmatched)} of its rows match no movie: {_some(unmatched)}")
    return samples


def screen(results: Results, sheet: Path, fdr: float) -> dict[str, list[Row]]:
    samples = samples_of(sheet, dict.fromkeys(results.movies), ("condition", "control"))
    return screen_samples(results, samples, sheet, fdr)


def screen_samples(
    results: Results, samples: Mapping[str, Sample], sheet: Path, fdr: float
) -> dict[str, list[Row]]:
    cohort = Cohort.of(results.embryos, samples)
    tables = compare(cohort, fdr)
    if len(cohort.batches) > 1 and "" in cohort.batches:  # as merged cells leave them
        loose = list(dict.fromkeys(cohort.rows[index]["movie"] for index in cohort.batches[""]))
        say(
            f"{sheet}: gives no batch for {_some(loose)}, which are taken as one; fill in every row"
        )
    if short := [
        b for b, members in cohort.batches.items() if np.isnan(cohort.usual[members]).all()
    ]:
        where = f" in batch {_some([b for b in short if b])}" if any(short) else ""
        say(
            f"{sheet}: too few controls{where}, so those embryos are not tested; "
            f"a batch needs {LEAST_CONTROLS} that could be measured"
        )
    return tables


def _some(names: list[str]) -> str:
    return ", ".join(names[:NAMED]) + (" and others" if len(names) > NAMED else "")
