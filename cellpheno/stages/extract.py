"""A movie's frames and calibration, into a new file."""

from dataclasses import asdict, dataclass, field
from pathlib import Path

import numpy as np

from cellpheno.console import counted, say
from cellpheno.formats.movie import Selection
from cellpheno.formats.read import open_movie
from cellpheno.store.container import set_attributes, write_array
from cellpheno.store.movie import MovieFile


@dataclass(frozen=True)
class Reading:
    """Which frames to read, and the calibration that overrides the file's."""

    selection: Selection = field(default_factory=Selection)
    pixel_size_um: float | None = None
    interval_s: float | None = None


def extract(movie: MovieFile, source: Path, name: str, reading: Reading) -> None:
    opened = open_movie(source, reading.selection)
    for note in opened.notes:
        say(f"{source}: {note}")
    ticks = opened.ticks(movie.write_stack("frames", counted(opened.frames, "extract")))
    step = int(np.gcd.reduce(ticks)) or 1
    interval_s = reading.interval_s or opened.interval_s
    write_array(movie.h5, "ticks", ticks // step)
    chosen = reading.selection.frames
    set_attributes(
        movie.h5,
        movie=name,
        axes="TYX",
        pixel_size_um=reading.pixel_size_um or opened.pixel_size_um,
        interval_s=interval_s and interval_s * step,
    )
    if chosen != slice(None):
        set_attributes(movie.h5, first_frame=chosen.start or 0, frame_step=chosen.step or 1)
    movie.record("extract", source=str(source), **asdict(reading))
