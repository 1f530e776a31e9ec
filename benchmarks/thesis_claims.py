"""The claims of the thesis's chapters 2 and 4, on the network and the clean-up."""

import time
from collections.abc import Iterator
from typing import Any

import numpy as np
import torch

from benchmarks.common import read_csv
from benchmarks.thesis_work import NETWORK_STEPS, TEST_SEEDS, Work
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

Claim = tuple[str, str, str, str]  # the claim, the thesis's figure, ours, and the data
UNSEEN = "5 simulated movies, not trained on"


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
