"""The tables of a report, in the form that the page reads."""

import math
from collections import defaultdict
from typing import Any

import numpy as np

from cellpheno import __version__
from cellpheno.measure.traits import TRAITS
from cellpheno.table import Row

Screen = dict[str, list[Row]] | None

RANK = {"abnormal": 0, "undetermined": 2, "normal": 3}  # an outlier among the others is 1
EMBRYO_KEYS = (
    *("movie", "embryo", "gene", "control", "batch", "status", "verdict", "phenotypes"),
    *("phenotype_ids", "evidence", "scenario", "confidence", "frames", "interval_s"),
    "anterior_cue",
)


def most_suspect_first(embryos: list[Row], screen: Screen) -> list[Row]:
    """The embryos, each with what the screen says of it."""
    compared = {(row["movie"], row["embryo"]): row for row in (screen["embryos"] if screen else [])}
    rows = [row | compared.get((row["movie"], row.get("embryo")), {}) for row in embryos]
    keys = [f"z_{name}" for name in TRAITS]
    for row in rows:
        distances = [abs(z) for z in map(row.get, keys) if z is not None and math.isfinite(z)]
        row["furthest_z"] = _plain(max(distances, default=None))

    def order(row: Row) -> tuple[int, float]:
        rank = RANK.get(row.get("verdict", ""), 2)
        return min(rank, 1) if row.get("outlying_traits") else rank, -(row["furthest_z"] or 0)

    return sorted(rows, key=order)


def contents(embryos: list[Row], events: list[Row], screen: Screen) -> dict[str, Any]:
    seen = defaultdict(list)
    for event in (event for event in events if event.get("frame") is not None):
        values = [_plain(event.get(key)) for key in ("event", "cell", "frame", "time_s", "status")]
        seen[event["movie"], event["embryo"]].append(values)
    effects = {(row["gene"], row["trait"]): row for row in (screen["effects"] if screen else [])}

    def across(gene: Row, key: str) -> list[Any]:
        return [_plain(effects.get((gene["gene"], name), {}).get(key)) for name in TRAITS]

    return {
        "version": __version__,
        "traits": [[name, trait.definition.replace("`", "")] for name, trait in TRAITS.items()],
        "embryos": [
            {key: _plain(row.get(key)) for key in (*EMBRYO_KEYS, "furthest_z")}
            | {"values": [_plain(row.get(name)) for name in TRAITS]}
            | {"z": [_plain(row.get(f"z_{name}")) for name in TRAITS] if screen else None}
            | {"events": seen[row["movie"], row.get("embryo")]}
            for row in embryos
        ],
        "genes": [
            {key: _plain(value) for key, value in gene.items()}
            | {"effects": across(gene, "effect"), "q_values": across(gene, "q_value")}
            for gene in (screen["genes"] if screen else [])
        ],
    }


def _plain(value: Any) -> Any:
    if isinstance(value, float | np.floating):
        return float(f"{value:.5g}") if math.isfinite(value) else None
    return value
