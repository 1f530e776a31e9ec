"""The claims of the thesis's chapter 5. It gives no figures, so ours stand by the default's."""

import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import typer

from benchmarks.common import Data, print_table
from benchmarks.template_cases import Case, real, simulated
from benchmarks.template_trials import SKELETON_NODES, single_frames, whole_movies

Row = tuple[str, str, str, str]
SEEDS = (911, 912, 913)  # no model was trained on these, and no constant chosen on them


def claims(cases: Sequence[Case], data: str) -> Iterator[Row]:
    movies, frames = whole_movies(cases), single_frames(cases)

    def tally(values: Sequence[float]) -> str:
        return f"{sum(values):.0f} of {len(values)}"

    def by_method(measure: str, form: str = "") -> str:
        return "; ".join(
            f"{method} {format(np.mean(values), form) if form else tally(values)}"
            for method, values in movies[measure].items()
        )

    def iou(name: str) -> str:
        return f"{np.mean(frames[name]):.3f}"

    rows = [
        (
            "The fittest template gives the stage",
            f"Cell count from one frame: {tally(frames['stage'])}. "
            f"Over the movie: {by_method('count')}",
        ),
        (
            "The template gives each cell's identity",
            f"Every cell named rightly from one frame: {tally(frames['names'])}",
        ),
        (
            "Fitting gives the cells' shapes and positions",
            f"IoU of cells by name: {by_method('cell', '.3f')}",
        ),
        (
            "The map's result is hard to read as objects",
            f"IoU of nuclei by name: {by_method('nucleus', '.3f')}",
        ),
        (
            "EM from an arbitrary start can be disastrous",
            f"Cell IoU: arbitrary start {iou('arbitrary')}; "
            f"placed on the egg {iou('placed')}; from the previous frame {iou('previous')}",
        ),
        (
            "A sparse model cannot fit curved contours",
            f"Cell IoU: {SKELETON_NODES} nodes a cell {iou('sparse')}; refined {iou('placed')}",
        ),
        (
            "Elastic links resist collapse",
            f"Cell IoU: without links {iou('limp')}; with {iou('placed')}",
        ),
        (
            "Templates lay the ground for global analysis",
            f"Meeting and divisions within two frames: {by_method('events')}",
        ),
        (
            "EM on a dense model is prohibitively expensive",
            f"CPU ms a frame, all templates: {by_method('ms', '.0f')}",
        ),
    ]
    yield from ((claim, "No figure", ours, data) for claim, ours in rows if not ours.endswith(": "))


def rows(data: Path, work: Path, labelled: Path | None = None) -> Iterator[Row]:
    """Claim, the thesis's figure, ours, and the data.

    `labelled` is the public movie with /classes; by default the bundled models make it.
    """
    source = "given classes" if labelled else "bundled models, trained on it"
    yield from claims([real(data / "embryo-movie", work, labelled)], f"Real movie; {source}")
    cases = [simulated(seed, work) for seed in SEEDS]
    yield from claims(cases, f"{len(cases)} simulated movies; five true classes, degraded")


def main(data: Data) -> None:
    with tempfile.TemporaryDirectory() as folder:
        print_table(("Claim", "Thesis", "Ours", "Data"), rows(data, Path(folder)))


if __name__ == "__main__":
    typer.run(main)
