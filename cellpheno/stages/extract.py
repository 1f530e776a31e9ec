"""A movie's frames and calibration, into a new file."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from cellpheno.arrays import Array
from cellpheno.console import counted, say
from cellpheno.errors import ContentError, UsageError
from cellpheno.formats.faults import reading as blame
from cellpheno.formats.hdf5 import is_foreign
from cellpheno.formats.kinds import kind_of
from cellpheno.formats.movie import Movie, Selection
from cellpheno.formats.read import open_movie
from cellpheno.store.history import history, write_history
from cellpheno.store.movie import EITHER, MovieFile, reading_movie
from cellpheno.store.values import set_attributes, write_array

MAKE_FRAMES = ("simulate", "extract", "ebm denoise")  # the stages that a result must tell of


@dataclass(frozen=True)
class Reading:
    """Which frames to read, and the calibration that overrides the file's."""

    selection: Selection = field(default_factory=Selection)
    pixel_size_um: float | None = None
    interval_s: float | None = None
    voxel_depth_um: float | None = None


def _open(source: Path, selection: Selection) -> tuple[Movie, list[dict[str, Any]]]:
    """Another tool's movie, or the frames of one of our own files, with the history of those."""
    with blame(source):
        ours = source.is_file() and kind_of(source) == "HDF5" and not is_foreign(source)
    if not ours:
        return open_movie(source, selection), []
    with reading_movie(source, EITHER) as stored:
        if selection != Selection(frames=selection.frames):
            raise UsageError(
                f"{source}: is already extracted; leave out --axes, --channel, --plane, "
                "--position and --dataset"
            )
        calibration, chosen = stored.calibration, range(len(stored["frames"]))[selection.frames]
        is_volume, depth_um = stored.is_volume, stored.attributes().get("voxel_depth_um")
        earlier = [entry for entry in history(stored.h5) if entry["stage"] in MAKE_FRAMES]
        if not chosen:
            raise ContentError(f"--frames chooses none of its {stored.frame_count} frames")

    def frames() -> Iterator[Array]:
        with reading_movie(source, EITHER) as stored:
            yield from (stored["frames"][frame] for frame in chosen)

    ticks = calibration.ticks[chosen] - calibration.ticks[chosen[0]]
    counts = np.array(chosen) - chosen[0] if ticks.dtype.kind == "f" else None
    movie = Movie(
        frames(), calibration.pixel_size_um, calibration.interval_s, lambda _: ticks, [], counts
    )
    return replace(movie, is_volume=is_volume, voxel_depth_um=depth_um), earlier


def extract(
    movie: MovieFile, source: Path, name: str, reading: Reading, *, volumes: bool = False
) -> None:
    """`volumes` says whether the caller has a use for one."""
    opened, earlier = _open(source, reading.selection)
    if opened.is_volume:
        if not volumes:
            raise ContentError("is a volume, where a movie is needed; for time, give --axes TYX")
        if reading.interval_s:
            raise UsageError("--interval: a volume has no time; --voxel-depth gives its step")
        if reading.voxel_depth_um and not (reading.pixel_size_um or opened.pixel_size_um):
            raise UsageError(f"{source}: states no pixel size, so give --pixel-size too")
        set_attributes(movie.h5, kind="volume")
    elif reading.voxel_depth_um:
        raise UsageError("--voxel-depth: is for a volume; give --axes ZYX")
    for note in filter(None, [*opened.notes, None if reading.interval_s else opened.stamps_note]):
        say(f"{source}: {note}")
    ticks = opened.ticks(movie.write_stack("frames", counted(opened.frames, "extract")))
    counts = ticks if opened.counts is None else opened.counts
    step = int(np.gcd.reduce(counts)) or 1
    stamped = opened.counts is not None and not reading.interval_s
    interval_s = reading.interval_s or opened.interval_s
    depth_um = reading.voxel_depth_um or opened.voxel_depth_um
    write_array(movie.h5, "ticks", ticks / step if stamped else counts // step)
    chosen = reading.selection.frames
    set_attributes(
        movie.h5,
        movie=name,
        axes="ZYX" if opened.is_volume else "TYX",
        pixel_size_um=reading.pixel_size_um or opened.pixel_size_um,
        interval_s=interval_s and interval_s * step,
        voxel_depth_um=depth_um and depth_um * step,
    )
    if chosen != slice(None):
        set_attributes(movie.h5, first_frame=chosen.start or 0, frame_step=chosen.step or 1)
    if earlier:
        write_history(movie.h5, earlier)
    movie.record("extract", source=str(source.resolve()), **asdict(reading))
