"""A movie's frames and calibration, into a new file."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path

import numpy as np

from cellpheno.arrays import Array
from cellpheno.console import counted, say
from cellpheno.errors import ContentError, UsageError
from cellpheno.formats.faults import reading as blame
from cellpheno.formats.hdf5 import is_foreign
from cellpheno.formats.kinds import kind_of
from cellpheno.formats.movie import Movie, Selection
from cellpheno.formats.read import open_movie
from cellpheno.store.container import set_attributes, write_array
from cellpheno.store.movie import MovieFile, reading_movie


@dataclass(frozen=True)
class Reading:
    """Which frames to read, and the calibration that overrides the file's."""

    selection: Selection = field(default_factory=Selection)
    pixel_size_um: float | None = None
    interval_s: float | None = None


def _open(source: Path, selection: Selection) -> Movie:
    """Another tool's movie, or the frames of one of our own files."""
    with blame(source):
        ours = source.is_file() and kind_of(source) == "HDF5" and not is_foreign(source)
    if not ours:
        return open_movie(source, selection)
    with reading_movie(source) as stored:
        if selection != Selection(frames=selection.frames):
            raise UsageError(
                f"{source}: is already extracted; leave out --axes, --channel, --plane, "
                "--position and --dataset"
            )
        calibration, chosen = stored.calibration, range(len(stored["frames"]))[selection.frames]
        if not chosen:
            raise ContentError(f"--frames chooses none of its {stored.frame_count} frames")

    def frames() -> Iterator[Array]:
        with reading_movie(source) as stored:
            yield from (stored["frames"][frame] for frame in chosen)

    ticks = calibration.ticks[chosen] - calibration.ticks[chosen[0]]
    counts = np.array(chosen) - chosen[0] if ticks.dtype.kind == "f" else None
    return Movie(
        frames(), calibration.pixel_size_um, calibration.interval_s, lambda _: ticks, [], counts
    )


def extract(movie: MovieFile, source: Path, name: str, reading: Reading) -> None:
    opened = _open(source, reading.selection)
    for note in filter(None, [*opened.notes, None if reading.interval_s else opened.stamps_note]):
        say(f"{source}: {note}")
    ticks = opened.ticks(movie.write_stack("frames", counted(opened.frames, "extract")))
    counts = ticks if opened.counts is None else opened.counts
    step = int(np.gcd.reduce(counts)) or 1
    stamped = opened.counts is not None and not reading.interval_s
    interval_s = reading.interval_s or opened.interval_s
    write_array(movie.h5, "ticks", ticks / step if stamped else counts // step)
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
    movie.record("extract", source=str(source.resolve()), **asdict(reading))
