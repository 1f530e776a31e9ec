"""A movie's clock from its time stamps, where they can be believed."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from cellpheno.formats.movie import Movie

# Faster, and the stamps tell when a stack was assembled. Slower, and their unit is wrong.
SHORTEST_INTERVAL_S, LONGEST_INTERVAL_S = 0.01, 3600.0
AGREEMENT = 0.05  # A stated interval within this share of the stamps' needs no remark.
PAUSE = 1.5  # A step of this many intervals is worth a remark.


def with_stamps(movie: Movie, stamps_s: Sequence[float]) -> Movie:
    """The movie on the clock of its frames' stamps, in which NaN stands for none."""
    stamps = np.array(stamps_s, float)
    if len(stamps) < 2 or np.isnan(stamps).all():
        return movie
    counts, steps, stated = movie.ticks(len(stamps)), np.diff(stamps), movie.interval_s
    interval_s = float(np.median(steps / np.diff(counts)))

    def ignored(reason: str) -> Movie:
        return replace(movie, notes=[*movie.notes, f"ignored the time stamps: {reason}"])

    if not np.isfinite(stamps).all():
        return ignored("some frames have none")
    if steps.min() <= 0:
        return ignored("they do not always go up")
    if stated and math.isclose(max(stated / interval_s, interval_s / stated), 1e3, rel_tol=0.1):
        mixed = f"they are {interval_s:g} s apart, but the file's interval is {stated:g} s"
        return replace(ignored(f"{mixed}, and either may be in ms"), interval_s=None)
    if not SHORTEST_INTERVAL_S <= interval_s <= LONGEST_INTERVAL_S:
        return ignored(f"a frame every {interval_s:g} s is not a time lapse of an embryo")

    note = f"the time stamps give a frame every {interval_s:.4g} s"
    if stated and not math.isclose(stated, interval_s, rel_tol=AGREEMENT):
        note += f", not the {stated:g} s that the file states"
    if (steps / np.diff(counts)).max() > PAUSE * interval_s:
        note += f"; the longest step is {steps.max():.4g} s"
    ticks = (stamps - stamps[0]) / interval_s
    return replace(
        movie,
        interval_s=interval_s,
        ticks=lambda count: ticks[:count],
        counts=counts,
        stamps_note=note,
    )
