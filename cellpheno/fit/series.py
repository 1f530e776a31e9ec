"""Time series whose samples may be unevenly spaced. Windows are in seconds."""

import numpy as np

from cellpheno.arrays import Array

BRIEF_S = 45.0  # a step in which the pronuclei, having met, have not moved far
LONG_GAP_S = 150.0


def between(times_s: Array, index: int, before_s: float, after_s: float) -> slice:
    """The samples from `before_s` before one to `after_s` after it, both included."""
    first = np.searchsorted(times_s, times_s[index] - before_s)
    return slice(int(first), int(np.searchsorted(times_s, times_s[index] + after_s, "right")))


def steady(values: Array, times_s: Array, reach_s: float) -> Array:
    """A running median, which drops flickers and leaves steps and ramps where they are."""
    medians = np.empty(values.shape)
    for index in range(len(values)):
        around = between(times_s, index, reach_s, reach_s)
        half = min(index - around.start, around.stop - 1 - index)
        medians[index] = np.sort(values[index - half : index + half + 1], axis=0)[half]
    return medians


def runs(mask: Array) -> list[tuple[int, int]]:
    """The start and the exclusive end of each stretch of True."""
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False)).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))


def after_long_gap(times_s: Array) -> Array:
    """Which samples follow a wait in which a mitosis could have passed unseen."""
    steps_s = np.diff(times_s, prepend=times_s[0])
    return steps_s >= LONG_GAP_S
