"""The tables of a screen."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from cellpheno.arrays import Array
from cellpheno.screen import statistics
from cellpheno.screen.cohort import LEAST_CONTROLS, NAMES, Cohort, groups, median
from cellpheno.table import COARSE, MEDIUM, SIGNIFICANT, TEXT, WHOLE, Row, Schema

OUTLIER_Z = 6.0  # far out, since each embryo has some sixty chances
LEAST_SIMILARITY = 0.5
MOST_SIMILAR = 3
LEAST_SCORED = 0.75  # of the measured embryos
SUGGESTIVE_P = 0.05  # the profile of a gene with less evidence is noise
PROFILE_Z = (2.0, 10.0)  # an effect below the first is noise, and above the second no more telling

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
        | {f"z_{name}": COARSE for name in NAMES}
    ),
}


def screen(cohort: Cohort, fdr: float) -> dict[str, list[Row]]:
    """A row a gene, the most suspect first; a row a gene and trait; and a row an embryo."""
    members = groups([f"{s.control:d}{s.condition}" for s in cohort.samples]).values()
    effects = [list(_effects(cohort, each)) for each in members]
    genes = [_gene(cohort, each, own) for each, own in zip(members, effects, strict=True)]
    for rows in (genes, [row for own in effects for row in own]):
        q_values = statistics.adjusted(np.array([row["p_value"] for row in rows], float))
        for row, q_value in zip(rows, q_values.tolist(), strict=True):
            row["q_value"] = q_value
    for gene in genes:
        if gene["q_value"] >= 0:
            gene["hit"] = _yes(gene["q_value"] <= fdr)
    _add_similar(genes, np.array([median(cohort.z[each]) for each in members]))
    genes.sort(key=lambda g: (np.nan_to_num(g["p_value"], nan=2), -g["n_abnormal"], g["gene"]))
    return {
        "genes": genes,
        "effects": [row for own in effects for row in own],
        "embryos": list(_embryos(cohort)),
    }


def _yes(holds: bool) -> str:
    return "yes" if holds else "no"


def _by_batch(cohort: Cohort, members: Array) -> dict[str, Array]:
    return {b: members[at] for b, at in groups([cohort.samples[i].batch for i in members]).items()}


def _effects(cohort: Cohort, members: Array) -> Iterator[Row]:
    sample = cohort.samples[members[0]]
    if sample.control:
        return
    wins, rivals = cohort.wins
    batches = _by_batch(cohort, members).values()
    sizes = np.array([[(rivals[each] > 0).sum(0), rivals[each].max(0)] for each in batches])
    values = np.where(rivals[members] > 0, cohort.values[members], np.nan)
    usual = np.where(rivals[members] > 0, cohort.usual[members], np.nan)
    columns = (wins[members].sum(0), median(values), median(usual), median(cohort.z[members]))
    for name, pairs, won, value, control, effect in zip(
        NAMES,
        sizes.transpose(2, 0, 1).tolist(),
        *(column.tolist() for column in columns),
        strict=True,
    ):
        if strata := tuple(sorted((n, m) for n, m in pairs if n)):
            yield {
                "gene": sample.condition,
                "trait": name,
                "n": sum(n for n, _ in strata),
                "n_controls": sum(m for _, m in strata),
                "median": value,
                "control_median": control,
                "effect": effect,
                "p_value": statistics.rank_p(won, strata),
            }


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
    for batch, own in _by_batch(cohort, members).items():
        others = cohort.batches[batch][cohort.is_control[cohort.batches[batch]]]
        (n, _, hit), (m, _, missed) = _counts(cohort, own), _counts(cohort, others)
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
    named = Counter(
        n for i in members for n in (cohort.rows[i].get("phenotypes") or "").split(";") if n
    )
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
        "phenotypes": ";".join(f"{name}:{count}" for name, count in named.most_common()),
        "top_trait": top.get("trait"),
        "top_effect": top.get("effect"),
        "p_value": min(min(halves) * len(halves), 1.0) if halves else np.nan,
    }


def _add_similar(genes: list[Row], effects: Array) -> None:
    """By the cosine between profiles: the effects beyond noise, and each defect's penetrance."""
    counts = [
        dict(item.split(":") for item in gene["phenotypes"].split(";") if item) for gene in genes
    ]
    defects = sorted({name for each in counts for name in each})
    shares = [
        [int(c.get(d, 0)) / max(g["n_scored"], 1) for d in defects]
        for c, g in zip(counts, genes, strict=True)
    ]
    beyond = np.sign(effects) * (np.clip(np.abs(effects), *PROFILE_Z) - PROFILE_Z[0])
    profiles = np.hstack([np.nan_to_num(beyond), np.array(shares) * 2 * PROFILE_Z[1]])
    profiles[[not gene["p_value"] <= SUGGESTIVE_P for gene in genes]] = 0
    profiles /= np.maximum(np.linalg.norm(profiles, axis=1, keepdims=True), 1e-9)
    for index, gene in enumerate(genes):
        alike = profiles @ profiles[index]
        alike[index] = 0
        nearest = [i for i in np.argsort(-alike)[:MOST_SIMILAR] if alike[i] >= LEAST_SIMILARITY]
        gene["similar_genes"] = ";".join(genes[i]["gene"] for i in nearest)


def _embryos(cohort: Cohort) -> Iterator[Row]:
    for row, sample, z in zip(cohort.rows, cohort.samples, cohort.z.tolist(), strict=True):
        outlying = [name for name, value in zip(NAMES, z, strict=True) if abs(value) >= OUTLIER_Z]
        yield {
            **{key: row.get(key) for key in ("movie", "embryo", "status", "verdict", "phenotypes")},
            "gene": sample.condition,
            "control": _yes(sample.control),
            "batch": sample.batch,
            "outlying_traits": ";".join(outlying),
            **{f"z_{name}": value for name, value in zip(NAMES, z, strict=True)},
        }
