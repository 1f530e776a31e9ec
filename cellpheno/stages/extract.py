"""A movie's frames and calibration, into a new file."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path

import numpy as np

from cellpheno.arrays import Array
from cellpheno.console import counted, say
from cellpheno.errors import ContentError, UsageError
from cellpheno.formats.movie import Movie, Selection
from cellpheno.formats.read import open_movie
from cellpheno.store.container import is_hdf5, set_attributes, write_array
from cellpheno.store.movie import MovieFile, reading_movie


@dataclass(frozen=True)
class Reading:
    """Which frames to read, and the calibration that overrides the file's."""

    selection: Selection = field(default_factory=Selection)
    pixel_size_um: float | None = None
    interval_s: float | None = None


def _open(source: Path, selection: Selection) -> Movie:
    """Another tool's movie, or the frames of one of our own files."""
    if not (source.is_file() and is_hdf5(source)):
        return open_movie(source, selection)
    if selection != Selection(frames=selection.frames):
        raise UsageError(
            f"{source}: has one channel and plane; leave out --axes, --channel and --plane"
        )
    with reading_movie(source) as stored:
        calibration, chosen = stored.calibration, range(len(stored["frames"]))[selection.frames]
        if not chosen:
            raise ContentError(f"--frames chooses none of its {stored.frame_count} frames")

    def frames() -> Iterator[Array]:
        with reading_movie(source) as stored:
            yield from (stored["frames"][frame] for frame in chosen)

    ticks = calibration.ticks[chosen] - calibration.ticks[chosen[0]]
    return Movie(frames(), calibration.pixel_size_um, calibration.interval_s, lambda _: ticks, [])


def extract(movie: MovieFile, source: Path, name: str, reading: Reading) -> None:
    opened = _open(source, reading.selection)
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
