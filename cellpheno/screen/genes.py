"""The tables of a screen."""

from collections import Counter
from collections.abc import Iterator
from itertools import compress
from math import isnan

import numpy as np

from cellpheno.arrays import Array
from cellpheno.screen import similar, statistics
from cellpheno.screen.cohort import LEAST_CONTROLS, NAMES, Cohort, groups, median
from cellpheno.screen.effects import effects_of
from cellpheno.table import COARSE, MEDIUM, SIGNIFICANT, TEXT, WHOLE, Row, Schema

OUTLIER_Z = 6.0  # far out, since each embryo has some sixty chances
LEAST_SCORED = 0.75  # of the measured embryos
SUGGESTIVE_P = 0.05  # the profile of a gene with less evidence is noise
Z_COLUMNS = [f"z_{name}" for name in NAMES]

SCHEMAS = {
    "genes": Schema(
        {"gene": TEXT, "control": TEXT, "status": TEXT}
        | dict.fromkeys(("n", "n_scored", "n_abnormal", "n_outliers", "n_controls"), WHOLE)
        | dict.fromkeys(("penetrance", "penetrance_low", "penetrance_high"), MEDIUM)
        | {"phenotypes": TEXT, "top_trait": TEXT, "top_effect": COARSE}
        | {"p_value": SIGNIFICANT, "q_value": SIGNIFICANT, "hit": TEXT, "similar_genes": TEXT}
    ),
    "effects": Schema(
        {"gene": TEXT, "trait": TEXT, "n": WHOLE, "n_controls": WHOLE}
        | {"median": MEDIUM, "control_median": MEDIUM, "effect": COARSE}
        | {"p_value": SIGNIFICANT, "q_value": SIGNIFICANT}
    ),
    "embryos": Schema(
        {"movie": TEXT, "embryo": WHOLE, "gene": TEXT, "control": TEXT, "batch": TEXT}
        | {"status": TEXT, "verdict": TEXT, "phenotypes": TEXT, "outlying_traits": TEXT}
        | dict.fromkeys(Z_COLUMNS, COARSE)
    ),
}


def screen(cohort: Cohort, fdr: float) -> dict[str, list[Row]]:
    """A row a gene, the most suspect first; a row a gene and trait; and a row an embryo."""
    members = list(groups([f"{s.control:d}{s.condition}" for s in cohort.samples]).values())
    by_gene = [list(effects_of(cohort, each)) for each in members]
    genes = [_gene(cohort, each, own) for each, own in zip(members, by_gene, strict=True)]
    effects = [row for own in by_gene for row in own]
    for rows in (genes, effects):
        q_values = statistics.adjusted(np.array([row["p_value"] for row in rows], float))
        for row, q_value in zip(rows, q_values.tolist(), strict=True):
            row["q_value"] = q_value
    for gene in genes:
        if not isnan(gene["q_value"]):
            gene["hit"] = _yes(gene["q_value"] <= fdr)
    _add_similar(cohort, members, genes)
    genes.sort(key=_suspicion)
    return {"genes": genes, "effects": effects, "embryos": list(_embryos(cohort))}


def _suspicion(gene: Row) -> tuple[float, int, str]:
    """A gene with no test comes last."""
    return 2 if isnan(gene["p_value"]) else gene["p_value"], -gene["n_abnormal"], gene["gene"]


def _yes(holds: bool) -> str:
    return "yes" if holds else "no"


def _counts(cohort: Cohort, members: Array) -> tuple[int, int, int]:
    """How many were measured, how many of those have a verdict, and how many are abnormal."""
    verdicts = cohort.verdicts[members]
    scored = verdicts != "undetermined"
    measured = scored | np.isfinite(cohort.values[members]).any(1)
    return int(measured.sum()), int(scored.sum()), int((verdicts == "abnormal").sum())


def _penetrance(measured: int, scored: int, abnormal: int) -> Row:
    """A short movie can be abnormal but never normal, so many such leave only bounds."""
    if scored >= LEAST_SCORED * measured > 0:
        share, (low, high) = abnormal / scored, statistics.wilson(abnormal, scored)
    else:
        share, low = np.nan, statistics.wilson(abnormal, measured)[0]
        high = statistics.wilson(abnormal + measured - scored, measured)[1]
    return {"penetrance": share, "penetrance_low": low, "penetrance_high": high}


def _gene(cohort: Cohort, members: Array, effects: list[Row]) -> Row:
    sample, (measured, scored, abnormal) = cohort.samples[members[0]], _counts(cohort, members)
    strata, affected, controls, lacking = [], 0, 0, False
    for batch, own in cohort.by_batch(members).items():
        (n, _, hit), (m, _, missed) = _counts(cohort, own), _counts(cohort, cohort.controls[batch])
        controls += m
        lacking |= not np.isfinite(cohort.usual[own]).any()
        if n and m >= LEAST_CONTROLS and not sample.control:
            strata.append((n, m, hit + missed))
            affected += hit
    # The verdicts and the traits each get half of the gene's allowance, by Bonferroni.
    halves = [statistics.excess_p(affected, tuple(strata))] if strata else []
    if effects:
        halves.append(np.nanmin(statistics.adjusted(np.array([row["p_value"] for row in effects]))))
    top = min(effects, key=lambda row: (row["p_value"], -abs(row["effect"])), default={})
    distances = np.abs(cohort.z[members])
    faults = {
        "too_few_controls": lacking,
        "too_few_verdicts": not scored >= LEAST_SCORED * measured > 0,
    }
    return {
        "gene": sample.condition,
        "control": _yes(sample.control),
        "status": ";".join(fault for fault, holds in faults.items() if holds) or "ok",
        "n": sum(cohort.rows[i].get("embryo") is not None for i in members),
        "n_scored": scored,
        "n_abnormal": abnormal,
        "n_outliers": int((distances >= OUTLIER_Z).any(1).sum())
        if (distances >= 0).any()
        else None,
        "n_controls": controls,
        **_penetrance(measured, scored, abnormal),
        "phenotypes": ";".join(f"{d}:{n}" for d, n in _defects(cohort, members).most_common()),
        "top_trait": top.get("trait"),
        "top_effect": top.get("effect"),
        "p_value": min(min(halves) * len(halves), 1.0) if halves else np.nan,
    }


def _defects(cohort: Cohort, members: Array) -> Counter[str]:
    named = (cohort.rows[index].get("phenotypes") or "" for index in members)
    return Counter(name for names in named for name in names.split(";") if name)


def _add_similar(cohort: Cohort, members: list[Array], genes: list[Row]) -> None:
    for gene in genes:
        gene["similar_genes"] = ""
    if not (kept := [i for i, gene in enumerate(genes) if gene["p_value"] <= SUGGESTIVE_P]):
        return
    profiles = similar.profiles(
        np.array([median(cohort.z[members[i]]) for i in kept]),
        [_defects(cohort, members[i]) for i in kept],
        [genes[i]["n_scored"] for i in kept],
    )
    for place, index in enumerate(kept):
        alike = (genes[kept[other]]["gene"] for other in similar.nearest(profiles, place))
        genes[index]["similar_genes"] = ";".join(alike)


def _embryos(cohort: Cohort) -> Iterator[Row]:
    is_far = np.abs(cohort.z) >= OUTLIER_Z
    for row, sample, z, far in zip(
        cohort.rows, cohort.samples, cohort.z.tolist(), is_far.tolist(), strict=True
    ):
        yield {
            **{key: row.get(key) for key in ("movie", "embryo", "status", "verdict", "phenotypes")},
            "gene": sample.condition,
            "control": _yes(sample.control),
            "batch": sample.batch,
            "outlying_traits": ";".join(compress(NAMES, far)),
            **dict(zip(Z_COLUMNS, z, strict=True)),
        }
