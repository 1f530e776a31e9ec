"""The stages as functions on arrays, in a process that has already run them once."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from cellpheno.calibration import Calibration
from cellpheno.compute import use_device
from cellpheno.convnet.apply import Labeller
from cellpheno.ebm.clean import Cleaner
from cellpheno.fit.evidence import combine
from cellpheno.fit.movie import fit_movie
from cellpheno.formats.movie import Selection
from cellpheno.formats.read import open_movie
from cellpheno.measure.movie import measure_movie
from cellpheno.preprocess.method import Preprocessing
from cellpheno.preprocess.movie import survey
from cellpheno.store.models import read_model

Result = TypeVar("Result")


def stage_rates(path: Path, size_um: float, interval_s: float) -> dict[str, float]:
    """Frames a second, by the stage's command."""
    seconds: dict[str, float] = {}

    def timed(stage: str, call: Callable[[], Result]) -> Result:
        call()
        started = time.perf_counter()
        result = call()
        seconds[stage] = seconds.get(stage, 0) + time.perf_counter() - started
        return result

    device = use_device("cpu")
    labeller = Labeller(read_model(None, "convnet"), device)
    cleaner = Cleaner(read_model(None, "ebm"), device)
    frames = timed("extract", lambda: list(open_movie(path, Selection()).frames))
    calibration = Calibration(size_um, interval_s, open_movie(path, Selection()).ticks(len(frames)))
    found = timed("preprocess", lambda: survey(frames, size_um, Preprocessing()))
    images = timed("preprocess", lambda: list(map(found.convert, frames)))
    probs = timed("convnet apply", lambda: list(labeller.apply(images)))
    pairs = list(zip(probs, timed("ebm clean", lambda: list(cleaner.clean(probs))), strict=True))
    evidence = timed("fit", lambda: [combine(*pair, found.grid.scale_um) for pair in pairs])
    embryos = timed("fit", lambda: fit_movie(evidence, images, found.grid, calibration))
    timed("measure", lambda: measure_movie("movie", embryos, calibration))
    return {stage: len(frames) / each for stage, each in seconds.items()}
