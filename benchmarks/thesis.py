"""Each claim of the thesis beside what its methods give here, and its path beside the default.

As in the thesis, the networks learn from some 20 frames of each of ten movies and are tested on
five others. Here one of the ten is the public movie, and all the rest are simulated.
"""

import shlex
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import numpy as np
import tifffile
import typer

from benchmarks import templates
from benchmarks.common import Data, cellpheno, cost_of, print_table, read_csv
from benchmarks.denoise_photos import thesis_rows
from benchmarks.thesis_claims import Claim, clean_up_claims, network_claims, speed_claims
from benchmarks.thesis_work import Work, train
from cellpheno.arrays import Array
from recipe import real

WHOLE_SEEDS = (821, 822)
FEW_FRAMES, RELABELLING_STEPS = (10, 30, 55, 95), 500
EXAMPLE = Path(__file__).parents[1] / "examples/relabel.sh"


def relabelling_claim(work: Work, movie: Path) -> Claim:
    """A U-Net learns from a few frames, and then from its own fit to the whole movie."""
    if not (masks := work.folder / "few.tif").exists():
        tifffile.imwrite(
            masks,
            np.array(list(real.movie_truths(movie)))[list(FEW_FRAMES)],
            photometric="minisblack",
        )
    at = ("--masks", masks, "--scheme", "classes", "--at", ",".join(map(str, FEW_FRAMES)))
    frames, truth = work.public(movie)
    steps = ("--steps", RELABELLING_STEPS, "--threads", 1)
    first = work("few-network", "convnet", "train", work("few", "label", frames, *at), *steps)
    if not (work.folder / "round/after.csv").exists():
        command = (EXAMPLE, first, frames, truth, work.folder / "round", *steps)
        cost_of(shlex.join(map(str, command)), Path.cwd())
    before, after = (
        {
            row["of"]: float(row["value"] or "nan")
            for row in read_csv(work.folder / f"round/{n}.csv")
        }
        for n in ("before", "after")
    )
    ours = (
        f"Pixel error {before['three_classes']:.2%} to {after['three_classes']:.2%}; "
        f"nucleus IoU {before['nucleus_or_spindle']:.3f} to {after['nucleus_or_spindle']:.3f}"
    )
    data = f"The real movie's masks; {len(FEW_FRAMES)} of its frames were labelled"
    return "Iterative labelling improves the system", "No figure", ours, data


def side_by_side(work: Work, movie: Path) -> Iterator[tuple[str, ...]]:
    cases = {"Real, trained on by both": [work.public(movie)[1]]}
    cases["2 simulated, not trained on"] = [work.simulated(seed, 20) for seed in WHOLE_SEEDS]
    for title, files in cases.items():
        events = ("--events", movie / "events.csv") if title.startswith("Real") else ()
        for path_name in ("Thesis", "Default"):
            fits = (_fitted(work, each, path_name) for each in files)
            rows = [row for each in fits for row in cellpheno("score", each, *events)]
            errors = np.abs(_values(rows, "event_error_frames"))
            yield (
                title,
                path_name,
                f"{_values(rows, 'pixel_error', 'three').mean():.1%}",
                f"{_values(rows, 'iou', 'nucleus_or').mean():.2f}",
                f"{_values(rows, 'named_iou', 'cell').mean():.2f}" if not events else "",
                f"{(errors <= 2).sum()} of {len(errors)}",
            )


def _values(rows: list[dict[str, str]], metric: str, of: str = "") -> Array:
    chosen = (row for row in rows if row["metric"] == metric and row["of"].startswith(of))
    return np.array([float(row["value"] or "nan") for row in chosen])


def _fitted(work: Work, movie: Path, path_name: str) -> Path:
    if path_name == "Thesis":
        return work(f"{movie.stem}-templates", "fit", work.cleaned(movie), "--method", "templates")
    probs = work(f"{movie.stem}-probs", "convnet", "apply", movie)
    return work(f"{movie.stem}-fit", "fit", work(f"{movie.stem}-clean", "ebm", "clean", probs))


def main(
    data: Data,
    keep: Annotated[Path | None, typer.Option(help="A folder to keep the models in.")] = None,
    threads: Annotated[int, typer.Option(help="For training.")] = 1,
) -> None:
    movie, header = data / "embryo-movie", ("Claim", "Thesis", "Here", "Data")
    with tempfile.TemporaryDirectory() as folder:
        work = Work(keep or Path(folder))
        work.folder.mkdir(exist_ok=True)
        train(work, movie, threads)
        print_table(header, [*network_claims(work), *clean_up_claims(work), *speed_claims(work)])
        columns = ("Pixel error", "Nucleus IoU", "Cell IoU by name", "Events within 2 frames")
        print_table(("Movies", "Path", *columns), side_by_side(work, movie))
        classes_path = work.cleaned(work.public(movie)[1])
        fitting = templates.rows(data, work.folder, classes_path)
        print_table(header, [*fitting, relabelling_claim(work, movie)])
        print_table(header, thesis_rows(data))


if __name__ == "__main__":
    typer.run(main)
