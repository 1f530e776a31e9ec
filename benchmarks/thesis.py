"""Each claim of the thesis beside what its methods give here, and its path beside the default.

As in the thesis, the networks learn from some 20 frames of each of ten movies and are tested on
five others. Here one of the ten is the public movie, and all the rest are simulated.
"""

import shlex
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import tifffile
import torch
import typer

from benchmarks import denoise, templates
from benchmarks.accuracy import MAP
from benchmarks.common import Data, cellpheno, cost_of, print_table, read_csv
from cellpheno import classes
from cellpheno.arrays import Array
from cellpheno.compute import use_device
from cellpheno.convnet.apply import Labeller
from cellpheno.ebm.clean import Cleaner
from cellpheno.labels.score import PixelScore
from cellpheno.labels.targets import from_target
from cellpheno.stages.train_ebm import labelled_pairs
from cellpheno.store.models import read_model
from cellpheno.store.movie import reading_movie
from recipe import real

Claim = tuple[str, str, str, str]
TRAINING_SEEDS, TEST_SEEDS, WHOLE_SEEDS = range(801, 810), range(811, 816), (821, 822)
UNSEEN = "5 simulated movies, not trained on"
NETWORK_STEPS, EBM_STEPS = 20_000, 800
FEW_FRAMES, RELABELLING_STEPS = (10, 30, 55, 95), 500
EXAMPLE = Path(__file__).parents[1] / "examples/relabel.sh"


@dataclass
class Work:
    """A folder of files, each made once."""

    folder: Path

    def __call__(self, name: str, *command: object) -> Path:
        if not (path := self.folder / f"{name}.h5").exists():
            cellpheno(*command, "-o", path)
        return path

    def simulated(self, seed: int, interval_s: int = 100) -> Path:
        options = ("--seed", seed, "--pixel-size", 0.25, "--interval", interval_s)
        return self(str(seed), "simulate", *options)

    def public(self, movie: Path) -> tuple[Path, Path]:
        """The real movie, without and with its published masks."""
        frames = self("real", "extract", movie / "frames", "--interval", 20)
        return frames, self("real-truth", "label", frames, "--masks", movie / "masks", "--map", MAP)

    def with_both(self, movie: Path) -> Path:
        both = movie
        for target in ("m1", "m2"):
            options = ("--model", self.folder / f"{target}.h5", "--as", target)
            both = self(f"{movie.stem}-{target}", "convnet", "apply", both, *options)
        return both

    def cleaned(self, movie: Path) -> Path:
        model = ("--model", self.folder / "ebm.h5")
        return self(f"{movie.stem}-classes", "ebm", "clean", self.with_both(movie), *model)


def train(work: Work, movie: Path, threads: int) -> None:
    if not (masks := work.folder / "truth.tif").exists():
        tifffile.imwrite(masks, np.array(list(real.movie_truths(movie)))[::6])
    count = len(tifffile.imread(masks))
    frames = work("some", "extract", movie / "frames", "--frames", f":{6 * count}:6")
    files = [work("some-truth", "label", frames, "--masks", masks, "--scheme", "classes")]
    files += map(work.simulated, TRAINING_SEEDS)
    tests = [option for seed in TEST_SEEDS for option in ("--test", work.simulated(seed))]
    common = ("--arch", "ning", "--threads", threads)
    for target in ("m1", "m2"):
        options = ("--target", target, "--curves", work.folder / f"{target}.csv", *tests)
        work(target, "convnet", "train", *files, *common, *options, "--steps", NETWORK_STEPS)
    work("ebm", "ebm", "train", *map(work.with_both, files[:5]), *common, "--steps", EBM_STEPS)


def network_claims(work: Work) -> Iterator[Claim]:
    curves = {name: read_csv(work.folder / f"{name.lower()}.csv") for name in ("M1", "M2")}

    def errors(row: int) -> str:
        return ", ".join(f"{name} {float(each[row]['error']):.1%}" for name, each in curves.items())

    yield "M2's error is below M1's", "Yes", errors(-1), UNSEEN
    yield "Test error is close to training error", "Yes", f"Training: {errors(-2)}", "Trained on"
    spreads = [
        float(np.nanstd([float(row[f"{name}_error"] or "nan") for name in classes.NAMES]))
        for row in (curves["M1"][0], curves["M1"][-2])
    ]
    ours = "M1's standard deviation: {:.0%} after a tenth, {:.0%} at the end".format(*spreads)
    yield "Training evens out the classes' errors", "Yes", ours, "Trained on"
    ours = f"{NETWORK_STEPS:,} steps of 32 windows. At four fifths of them: {errors(-5)}"
    yield "Training converges", "5 epochs of 45 hours", ours, UNSEEN


def clean_up_claims(work: Work) -> Iterator[Claim]:
    examples = []
    for seed in TEST_SEEDS:
        with reading_movie(work.with_both(work.simulated(seed))) as movie:
            examples += labelled_pairs(movie)[::4]
    pairs, truths = zip(*examples, strict=True)
    agreed = np.concatenate([(pair[0] == truth)[pair[0] == pair[1]] for pair, truth in examples])
    share = len(agreed) / sum(truth.size for truth in truths)
    yield "M1 and M2 agree", "On over 90% of sites", f"{share:.1%}", UNSEEN
    yield "Where they agree, they are right", "Under 5% wrong", f"{1 - agreed.mean():.1%}", UNSEEN

    def score(labels: Iterator[Array]) -> PixelScore:
        return PixelScore.of(zip(labels, truths, strict=True))

    def cleaned(**options: Any) -> PixelScore:
        cleaner = Cleaner(read_model(work.folder / "ebm.h5", "ebm"), use_device("cpu"), **options)
        return score(next(cleaner.clean([pair])) for pair in pairs)

    before, after = score(from_target(pair[0], "m1", 0.25) for pair in pairs), cleaned()
    ours = (
        f"Specks {before.specks} to {after.specks}; error {before.error:.2%} to {after.error:.2%}"
    )
    yield "Clean-up removes isolated errors", "Yes", ours, UNSEEN
    ours = f"Wall recall {before.recall(classes.WALL):.2f} to {after.recall(classes.WALL):.2f}"
    yield "It erases true walls", "Some", ours, UNSEEN
    for claim, thesis, other in (
        ("The start is M1, or M2", "It says both", cleaned(start="m2")),
        ("Descent does as well as annealing", "Yes", cleaned(search="gibbs")),
    ):
        ours = f"Error {after.error:.2%} and {other.error:.2%}; "
        ours += f"specks {after.specks} and {other.specks}"
        yield claim, thesis, ours, UNSEEN


def speed_claims(work: Work) -> Iterator[Claim]:
    device, data = use_device("cpu"), "A simulated movie; wall time, less start-up"
    with reading_movie(work.with_both(work.simulated(TEST_SEEDS[0]))) as movie:
        pairs, images = [pair for pair, _ in labelled_pairs(movie)], movie["image"][()]

    def seconds(frames: Iterator[Array]) -> float:
        started = time.perf_counter()
        count = sum(1 for _ in frames)
        return (time.perf_counter() - started) / count

    cleaner = Cleaner(read_model(work.folder / "ebm.h5", "ebm"), device)
    ours = f"{1 / seconds(cleaner.clean(pairs)):.0f} frames a second"
    yield "Clean-up is efficient", "A minute a frame", ours, data
    labeller = Labeller(read_model(work.folder / "m1.h5", "convnet"), device)
    whole = seconds(labeller.apply(images))
    windows = np.lib.stride_tricks.sliding_window_view(images[0], (40, 40))[0]
    quarter = read_model(work.folder / "m1.h5", "convnet")
    quarter.settings["options"] = {"quarter": True}
    ours = (
        f"{1000 * whole:.0f} ms a frame at full resolution, and "
        f"{1000 * seconds(Labeller(quarter, device).apply(images)):.0f} at a quarter; "
        f"window by window, {images[0].size * _seconds_a_window(labeller, windows):.1f} s"
    )
    yield "One pass is cheaper than sliding the window", "Yes", ours, data


def _seconds_a_window(labeller: Labeller, windows: Array) -> float:
    batch, started = torch.tensor(windows[:, None], dtype=torch.float32), time.perf_counter()
    with torch.inference_mode():
        for _ in range(20):
            labeller.network(batch)
    return (time.perf_counter() - started) / (20 * len(batch))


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
            rows = [
                row
                for each in files
                for row in cellpheno("score", _fitted(work, each, path_name), *events)
            ]

            def values(metric: str, of: str = "", rows: list[dict[str, str]] = rows) -> Array:
                chosen = (r for r in rows if r["metric"] == metric and r["of"].startswith(of))
                return np.array([float(row["value"] or "nan") for row in chosen])

            errors = np.abs(values("event_error_frames"))
            yield (
                title,
                path_name,
                f"{values('pixel_error', 'three').mean():.1%}",
                f"{values('iou', 'nucleus_or').mean():.2f}",
                f"{values('named_iou', 'cell').mean():.2f}" if not events else "",
                f"{(errors <= 2).sum()} of {len(errors)}",
            )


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
        print_table(header, denoise.thesis_rows(data))


if __name__ == "__main__":
    typer.run(main)
