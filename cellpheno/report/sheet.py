"""A contact sheet: the course of a movie on one page."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from cellpheno.arrays import Array, spread
from cellpheno.fit.result import Embryo

MOST_TILES, COLUMNS = 20, 5
TILE_SIDE = 560
GUTTER = 4


def chosen_frames(embryos: Sequence[Embryo], frame_count: int) -> dict[int, list[str]]:
    """The first and last frames, those of the events, and others in the longest waits.

    Each has the events that it shows. One that is in doubt ends in a question mark.
    """
    events = defaultdict(list)
    for number, embryo in enumerate(embryos, start=1):
        for event in embryo.events:
            if event.frame is not None:
                doubt = "?" * (event.status not in ("ok", "corrected"))
                whose = f"#{number} " * (len(embryos) > 1) + event.cell
                events[event.frame].append(f"{whose} {event.event.replace('_', ' ')}{doubt}")
    eventful = sorted(events)
    frames = {0, frame_count - 1, *(eventful[i] for i in spread(len(eventful), MOST_TILES - 2))}
    while len(frames) < min(MOST_TILES, frame_count):
        ordered = np.array(sorted(frames))
        longest = np.diff(ordered).argmax()
        frames.add(int(ordered[longest : longest + 2].mean()))
    return {frame: events[frame] for frame in sorted(frames)}


def tiled(pictures: Sequence[Array]) -> Array:
    """RGB pictures of one size, in rows, on white."""
    columns = min(COLUMNS, len(pictures))
    blanks = [np.full_like(pictures[0], 255)] * (-len(pictures) % columns)
    margin = ((GUTTER, GUTTER), (GUTTER, GUTTER), (0, 0))
    tiles = [np.pad(each, margin, constant_values=255) for each in (*pictures, *blanks)]
    return np.vstack([np.hstack(tiles[i : i + columns]) for i in range(0, len(tiles), columns)])
