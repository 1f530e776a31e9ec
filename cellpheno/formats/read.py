"""Opening a movie, whether it is one file or a folder of frames."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from cellpheno.arrays import Array
from cellpheno.errors import DataError, UsageError
from cellpheno.formats import calibration
from cellpheno.formats.axes import Timeline, find_timeline
from cellpheno.formats.movie import Movie, Selection
from cellpheno.formats.opening import open_source
from cellpheno.formats.series import find_series
from cellpheno.formats.source import all_alike

_SAME_PIXEL_SIZE = 1e-3  # Allows for the rounding of a resolution to a fraction.


def open_movie(path: Path, selection: Selection) -> Movie:
    """Open a stack, still, video or folder of frames. Only headers are read until frames are."""
    if selection.frames.step is not None and selection.frames.step < 1:
        raise UsageError("--frames: the step must be 1 or more, since time runs forwards.")
    return _open_folder(path, selection) if path.is_dir() else _open_file(path, selection)


def _open_file(path: Path, selection: Selection) -> Movie:
    source = open_source(path)
    timeline = find_timeline(source, selection)
    ticks = _chosen_ticks(path, range(len(timeline.images)), selection.frames)
    notes = source.notes + timeline.notes
    return Movie(
        all_alike((path, frame) for frame in timeline.read(selection.frames)),
        calibration.pixel_size_um(path, source.pixel, notes),
        calibration.interval_s(source.interval, notes),
        lambda count: ticks[:count],
        notes,
    )


def _open_folder(folder: Path, selection: Selection) -> Movie:
    series = find_series(folder)
    if len(series.files) > 1 and 1 not in np.diff(series.ticks):
        raise DataError(
            f"{folder}: the numbers of {series.files[0].name}, {series.files[1].name} and the rest "
            "do not count frames, as no two are one step apart. Number the files 1, 2, 3 and so on."
        )
    ticks = _chosen_ticks(folder, series.ticks, selection.frames)
    files = series.files[selection.frames]
    first = _single_frame(files[0], selection)
    notes = list(first.notes)
    pixel_size_um = calibration.pixel_size_um(files[0], first.source.pixel, notes)
    interval_s = calibration.interval_s(first.source.interval, notes)
    if series.step > 1:
        notes.append(f"the files are numbered in steps of {series.step}; one step is one interval")
        if interval_s is not None:
            notes.append(
                f"ignored the files' interval of {interval_s:g} s: "
                "it may be from number to number or from file to file"
            )
            interval_s = None
    if gaps := series.describe_gaps():
        notes.append(f"frames are missing, numbered {gaps}; each gap is kept in the clock")

    def frames() -> Iterator[tuple[Path, Array]]:
        for file in files:
            timeline = _single_frame(file, selection)
            own_um = calibration.pixel_size_um(file, timeline.source.pixel, [])
            if (
                own_um
                and pixel_size_um
                and not math.isclose(own_um, pixel_size_um, rel_tol=_SAME_PIXEL_SIZE)
            ):
                raise DataError(
                    f"{file}: has pixels of {own_um:g} µm, but {files[0].name} has "
                    f"{pixel_size_um:g} µm. Keep only the frames of one movie together."
                )
            yield file, next(timeline.read(slice(None)))

    return Movie(all_alike(frames()), pixel_size_um, interval_s, lambda count: ticks[:count], notes)


def _single_frame(file: Path, selection: Selection) -> Timeline:
    """One file of a folder. The folder is the time axis, so a leading T in --axes is its own."""
    axes = selection.axes and selection.axes.upper().removeprefix("T")
    timeline = find_timeline(open_source(file), Selection(axes, selection.channel, selection.plane))
    if len(timeline.images) > 1:
        raise DataError(
            f"{file}: holds {len(timeline.images)} images, so its folder is not one movie. Give "
            "the file itself or, if each file is one time point, --axes TZYX and --plane, "
            "or --axes TCYX and --channel."
        )
    return timeline


def _chosen_ticks(path: Path, ticks: Sequence[int], frames: slice) -> Array:
    chosen = np.array(ticks[frames], dtype=np.int64)
    if not len(chosen):
        raise DataError(
            f"{path}: --frames chooses none of its {len(ticks)} frames. "
            f"They count from 0 to {len(ticks) - 1}."
        )
    return chosen - int(chosen[0])
