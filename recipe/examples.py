"""The mix of real, edited and simulated frames that the models learn from."""

from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import cv2
import numpy as np

from cellpheno.arrays import Array
from cellpheno.convnet.augment import Examples
from cellpheno.simulate.stills import simulated_still
from recipe import real
from recipe.edited import Editor

SIMULATED_FRAMES = 8000
EDITS_A_FRAME = 12


def _simulated(index: int) -> tuple[Array, Array]:
    return real.example(*simulated_still(index))


def simulated_examples(indices: range, weight: float) -> Examples:
    with ProcessPoolExecutor(None, get_context("spawn"), cv2.setNumThreads, (1,)) as pool:
        return real.as_examples(list(pool.map(_simulated, indices, chunksize=20)), weight)


def training_mix(data: Path, frames: int, seed: int) -> dict[str, Examples]:
    """The sources by name, each with its share of the batches."""
    drawn = simulated_examples(range(frames), 0.56)
    movie = real.movie(data / "embryo-movie")
    editor = Editor(movie, np.random.default_rng(seed))
    return {
        "simulated": drawn,
        "stills": real.as_examples(real.stills(data / "embryo-stills"), 0.08),
        "movie": real.as_examples(movie, 0.17),
        "edited": real.as_examples([editor.edit(pair) for pair in movie * EDITS_A_FRAME], 0.19),
    }
