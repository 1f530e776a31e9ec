"""Verdicts, scenarios and events on simulated embryos that no model was trained on.

Every embryo goes through the pixels, under a microscope of its own, so the optics are unseen too.
"""

import tempfile
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from benchmarks.common import Models, cellpheno, model_options, print_table, read_csv
from cellpheno.simulate.scenarios import SCENARIOS
from cellpheno.store.fits import read_fit
from cellpheno.store.movie import reading_movie
from cellpheno.threads import cores

EXPECTED = {
    "par_2": "equal_first_division",
    "par_3": "equal_first_division",
    "failed_cytokinesis": "cytokinesis_failure",
    "no_meeting": "no_pronuclear_meeting",
    "misplaced_spindle": "excessive_asymmetry",
    "p1_delay": "p1_delay",
    "extra_pronuclei": "extra_nuclei",
    "karyomeres": "extra_nuclei",
    "one_cell_arrest": "arrest",
}
CLEAR = (0.8, 1.0)
SEVERITIES = (0.2, 0.5, *CLEAR, *CLEAR)
WILD_TYPES_A_ROUND = 5


@dataclass(frozen=True)
class Case:
    seed: int
    scenario: str
    severity: float

    def simulate(self, folder: Path) -> Path:
        rng, path = np.random.default_rng(self.seed), folder / f"{self.seed}.h5"
        options: list[object] = ["--scenario", self.scenario, "--severity", self.severity]
        options += [
            "--pixel-size",
            rng.choice([0.22, 0.26, 0.3]),
            "--interval",
            rng.choice([15, 20, 30]),
        ]
        options += ["--jpeg", 75] * (rng.random() < 0.2) + ["--debris"] * (rng.random() < 0.15)
        if not path.exists():
            cellpheno("simulate", "--seed", self.seed, *options, "-o", path)
        return path


def cases_from(first_seed: int, rounds: int) -> list[Case]:
    names = ["wild_type"] * (WILD_TYPES_A_ROUND - 1) + list(SCENARIOS)
    pairs = [(name, SEVERITIES[n % len(SEVERITIES)]) for n in range(rounds) for name in names]
    return [Case(seed, *pair) for seed, pair in enumerate(pairs, start=first_seed)]


def _share(hits: list[bool]) -> str:
    return f"{sum(hits)} of {len(hits)}"


def report(rows: dict[Case, dict[str, str]]) -> None:
    def found(case: Case) -> bool:
        return EXPECTED[case.scenario] in rows[case]["phenotypes"].split(";")

    wild = [row["verdict"] for case, row in rows.items() if case.scenario == "wild_type"]
    clear = [case for case in rows if case.severity in CLEAR or case.scenario == "wild_type"]
    print_table(
        ("Figure", "Embryos"),
        [
            (
                "Clear defects found, by name",
                _share([found(c) for c in clear if c.scenario in EXPECTED]),
            ),
            ("Wild types called abnormal", _share([verdict == "abnormal" for verdict in wild])),
            (
                "Wild types left undetermined",
                _share([verdict == "undetermined" for verdict in wild]),
            ),
            ("Scenario right", _share([rows[case]["scenario"] == case.scenario for case in clear])),
        ],
    )
    levels = sorted(set(SEVERITIES))
    print_table(
        ("Defect found at severity", *map(str, levels)),
        (
            (
                name,
                *(
                    _share([found(c) for c in rows if (c.scenario, c.severity) == (name, s)])
                    for s in levels
                ),
            )
            for name in EXPECTED
        ),
    )
    called = {
        name: Counter(rows[c]["scenario"] or "(empty)" for c in clear if c.scenario == name)
        for name in SCENARIOS
    }
    print_table(
        ("True scenario", "Called"),
        (
            (name, ", ".join(f"{k} {n}" for k, n in each.most_common()))
            for name, each in called.items()
        ),
    )


def report_events(cases: list[Case], movies: Path, results: Path) -> None:
    """On the wild types."""
    errors = defaultdict(list)
    for case in (case for case in cases if case.scenario == "wild_type"):
        with reading_movie(movies / f"{case.seed}.h5") as truth:
            (true,), interval_s = read_fit(truth, "truth_fit"), truth.calibration.interval_s or 0
        with reading_movie(results / f"{case.seed}.h5") as result:
            events = [event for embryo in read_fit(result)[:1] for event in embryo.events]
        frames = {(event.event, event.cell): event.frame for event in reversed(events)}
        for event in true.events:
            pair = np.array([frames.get((event.event, event.cell)), event.frame], float)
            errors[event.event].append((pair[0] - pair[1]) * interval_s)
    print_table(
        ("Event", "Seen", "Median error, s", "90% within, s"),
        (
            (
                name,
                _share(np.isfinite(each).tolist()),
                f"{np.nanmedian(each):+.0f}",
                f"{np.nanpercentile(np.abs(each), 90):.0f}",
            )
            for name, each in errors.items()
        ),
    )


def main(
    rounds: Annotated[int, typer.Option(help="Each has 15 embryos.")] = 18,
    first_seed: int = 1000,
    keep: Annotated[Path | None, typer.Option(help="A folder to keep the movies in.")] = None,
    models: Models = None,
) -> None:
    cases = cases_from(first_seed, rounds)
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(cores()) as pool:
        work = keep or Path(folder)
        work.mkdir(exist_ok=True)
        movies = list(pool.map(lambda case: case.simulate(work), cases))
        cellpheno("run", *movies, *model_options(models), "--no-report", "-o", work / "results")
        rows = {int(row["movie"]): row for row in reversed(read_csv(work / "results/embryos.csv"))}
        report({case: rows[case.seed] for case in cases})
        report_events(cases, work, work / "results")


if __name__ == "__main__":
    typer.run(main)
