"""Learning curves, overall and by class (thesis, figures 2.6 and 2.7)."""

from collections.abc import Mapping, Sequence

import numpy as np

from cellpheno import classes
from cellpheno.arrays import Array, spread
from cellpheno.convnet.adapt import score_frames
from cellpheno.convnet.augment import Examples
from cellpheno.convnet.train import Training
from cellpheno.convnet.windows import repeats
from cellpheno.table import COARSE, TEXT, WHOLE, Row, Schema

POINTS = 10
FRAMES = 16  # of each set
ERRORS = ("error", "equalised_error", *(f"{name}_error" for name in classes.NAMES))
SCHEMA = Schema({"frames": TEXT, "step": WHOLE, "seconds": COARSE} | dict.fromkeys(ERRORS, ".4f"))


class Curves:
    """Scores a run at each tenth of its budget, on some frames of each named set."""

    def __init__(self, sets: Mapping[str, Sequence[Examples]]) -> None:
        self.frames = {name: _some(sources) for name, sources in sets.items() if sources}
        self.rows: list[Row] = []
        self.taken = 0

    def watch(self, training: Training) -> None:
        budget = training.budget
        if int(budget.progress * POINTS) <= self.taken:
            return
        self.taken, seconds = int(budget.progress * POINTS), budget.seconds_done
        for name, frames in self.frames.items():
            score = score_frames(training.model(), frames, training.device)
            wrong = np.array([1 - score.recall(index) for index in range(classes.COUNT)])
            pixels = score.confusion.sum(1)
            shown = pixels * repeats(pixels)
            errors = (score.error, np.nansum(wrong * shown) / shown.sum(), *wrong)
            when = {"frames": name, "step": budget.steps_done, "seconds": seconds}
            self.rows.append(when | dict(zip(ERRORS, errors, strict=True)))
        budget.resume(budget.steps_done, seconds)  # scoring is not training


def _some(sources: Sequence[Examples]) -> list[tuple[Array, Array]]:
    pairs = [pair for each in sources for pair in zip(each.images, each.truths, strict=True)]
    return [pairs[index] for index in spread(len(pairs), FRAMES)]
