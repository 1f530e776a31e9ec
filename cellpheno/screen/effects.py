"""How far each trait of a gene's embryos lies from the controls, and how surely."""

from collections.abc import Iterator

import numpy as np

from cellpheno.arrays import Array
from cellpheno.screen import statistics
from cellpheno.screen.cohort import NAMES, Cohort, median
from cellpheno.table import Row


def effects_of(cohort: Cohort, members: Array) -> Iterator[Row]:
    """A row for each trait that can be tested. Controls have none."""
    sample = cohort.samples[members[0]]
    if sample.control:
        return
    wins, rivals = cohort.wins
    batches = cohort.by_batch(members).values()
    sizes = np.array([[(rivals[each] > 0).sum(0), rivals[each].max(0)] for each in batches])
    values = np.where(rivals[members] > 0, cohort.values[members], np.nan)
    usual = np.where(rivals[members] > 0, cohort.usual[members], np.nan)
    medians = (median(values), median(usual), median(cohort.z[members]))
    columns = (*sizes.sum(0), sizes.transpose(2, 0, 1), wins[members].sum(0), *medians)
    for name, count, controls, pairs, won, value, control, effect in zip(
        NAMES, *(column.tolist() for column in columns), strict=True
    ):
        if count:
            yield {
                "gene": sample.condition,
                "trait": name,
                "n": count,
                "n_controls": controls,
                "median": value,
                "control_median": control,
                "effect": effect,
                "p_value": statistics.rank_p(won, tuple(sorted([(n, m) for n, m in pairs if n]))),
            }
