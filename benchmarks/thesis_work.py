"""The thesis benchmark's files, and the networks and the EBM that it trains."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import tifffile

from benchmarks.accuracy import MAP
from benchmarks.common import cellpheno
from recipe import real

TRAINING_SEEDS, TEST_SEEDS = range(801, 810), range(811, 816)
NETWORK_STEPS, EBM_STEPS = 20_000, 800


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
