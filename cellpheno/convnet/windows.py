"""The thesis's training set: single windows, with the classes' frequencies equalised."""

from collections.abc import Sequence

import numpy as np

from cellpheno import classes
from cellpheno.arrays import Array, window
from cellpheno.convnet.augment import Examples
from cellpheno.convnet.balance import MOST_WEIGHT
from cellpheno.labels.targets import in_thesis_classes
from cellpheno.preprocess.contrast import GREY, as_float

WINDOW = 40  # its label is that of the pixel at 20, 20
BATCH = 32


def repeats(frequency: Array) -> Array:
    """How often an epoch shows a window of each class: the commonest once, and none over ten."""
    return np.asarray(np.minimum(frequency.max() / np.maximum(frequency, 1e-12), MOST_WEIGHT))


class Windows:
    """Each is turned, mirrored and negated at random, so that any microscope's shear is served."""

    def __init__(self, sources: Sequence[Examples]) -> None:
        self.images = [image for source in sources for image in source.images]
        self.truths = [in_thesis_classes(truth) for source in sources for truth in source.truths]
        counts = np.array([np.bincount(t.ravel(), minlength=256) for t in self.truths], float)
        counts = counts[:, : classes.THESIS_COUNT]
        ends = np.cumsum([len(source.images) for source in sources])
        for source, own in zip(sources, np.split(counts, ends[:-1]), strict=True):
            own *= source.weight / own.sum()
        self.cumulative = (counts * repeats(counts.sum(0))).cumsum()

    def draw(self, rng: np.random.Generator) -> tuple[Array, ...]:
        """Float windows (N, 1, 40, 40) and their classes (N,)."""
        drawn = self.cumulative.searchsorted(rng.random(BATCH) * self.cumulative[-1], "right")
        frames, labels = np.divmod(drawn, classes.THESIS_COUNT)
        windows = np.empty((BATCH, 1, WINDOW, WINDOW), np.uint8)
        for target, frame, label, (place, turn) in zip(
            windows, frames, labels.tolist(), rng.integers((2**31, 8), size=(BATCH, 2)), strict=True
        ):
            places = np.flatnonzero(self.truths[frame] == label)
            y, x = divmod(int(places[place % len(places)]), self.truths[frame].shape[1])
            around = _around(self.images[frame], y, x)[:: 1 - 2 * (turn & 1), :: 1 - (turn & 2)]
            target[0] = (around.T if turn & 4 else around)[:WINDOW, :WINDOW]
        return as_float(windows) * rng.choice(np.array([-1, 1], "f4"), (BATCH, 1, 1, 1)), labels


def _around(image: Array, y: int, x: int) -> Array:
    """41 x 41 pixels, so that the centre stays put when they are turned."""
    half = WINDOW // 2
    return window(image, np.array([x - half, y - half]), (WINDOW + 1,) * 2, GREY)
