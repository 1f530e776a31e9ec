"""Opening a movie, whether it is one file or a folder of frames."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from cellpheno.arrays import Array
from cellpheno.errors import DataError, UsageError
from cellpheno.formats import calibration
from cellpheno.formats.movie import Movie, Selection
from cellpheno.formats.opening import open_source
from cellpheno.formats.series import find_series
from cellpheno.formats.source import all_alike
from cellpheno.formats.stamps import with_stamps
from cellpheno.formats.timeline import Timeline, find_timeline

_SAME_PIXEL_SIZE = 1e-3  # Allows for the rounding of a resolution to a fraction.


def open_movie(path: Path, selection: Selection) -> Movie:
    """Open a stack, still, video or folder of frames.

    Pixels are read here only to find a channel or a plane that the selection leaves open.
    """
    if selection.frames.step is not None and selection.frames.step < 1:
        raise UsageError("--frames: the step must be 1 or more, since time runs forwards.")
    return _open_folder(path, selection) if path.is_dir() else _open_file(path, selection)


def _open_file(path: Path, selection: Selection) -> Movie:
    source = open_source(path, selection)
    timeline = find_timeline(source, selection)
    ticks = _chosen_ticks(path, range(len(timeline.pictures)), selection.frames)
    notes = source.notes + timeline.notes
    pixel_size_um = calibration.pixel_size_um(path, source.pixel, notes)
    interval_s = calibration.interval_s(source.interval, notes)
    stacks = timeline.pictures[selection.frames]
    planes = _planes(
        stacks.shape, lambda times: timeline.read(stacks[times].ravel()), pixel_size_um, notes
    )
    pictures = stacks[np.arange(len(stacks)), planes]
    frames = all_alike((path, frame) for frame in timeline.read(pictures))
    movie = Movie(frames, pixel_size_um, interval_s, lambda count: ticks[:count], notes)
    if selection.is_volume:
        depth_um = calibration.voxel_depth_um(source.pixel) if pixel_size_um else None
        return replace(movie, is_volume=True, voxel_depth_um=depth_um)
    return with_stamps(movie, timeline.stamps_s(pictures))


def _open_folder(folder: Path, selection: Selection) -> Movie:
    series = find_series(folder)
    if len(series.files) > 1 and 1 not in np.diff(series.ticks):
        raise DataError(
            f"{folder}: the numbers of {series.files[0].name}, {series.files[1].name} and the rest "
            "do not count frames, as no two are one step apart. Number the files 1, 2, 3 and so on."
        )
    # Files that are stacks themselves are time points, each with its focal planes.
    is_volume = selection.is_volume and "Z" not in _own_axes(series.files[0], selection)
    if is_volume:
        if gaps := series.describe_gaps():
            raise DataError(
                f"{folder}: the slices numbered {gaps} are missing, and a volume has no gaps. "
                "Put a copy of a neighbour in the place of each."
            )
        selection = replace(selection, axes=str(selection.axes).upper().replace("Z", "T"))
    ticks = _chosen_ticks(folder, series.ticks, selection.frames)
    files = series.files[selection.frames]
    first = _time_point(files[0], selection)
    if first.channel is not None:  # Found once, for every file.
        selection = replace(selection, channel=first.channel)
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

    def time_point(file: Path) -> Timeline:
        timeline = _time_point(file, selection)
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
        if timeline.pictures.size != first.pictures.size:
            raise DataError(
                f"{file}: has {timeline.pictures.size} planes, but {files[0].name} has "
                f"{first.pictures.size}. Choose one with --plane."
            )
        return timeline

    def stacks(times: list[int]) -> Iterator[Array]:
        for timeline in (time_point(files[time]) for time in times):
            yield from timeline.read(timeline.pictures[0])

    planes = _planes((len(files), first.pictures.size), stacks, pixel_size_um, notes)

    def chosen() -> Iterator[tuple[Timeline, Array]]:
        for timeline, plane in zip(map(time_point, files), planes, strict=True):
            yield timeline, timeline.pictures[:, plane]

    frames = all_alike((each.source.path, next(each.read(picture))) for each, picture in chosen())
    movie = Movie(frames, pixel_size_um, interval_s, lambda count: ticks[:count], notes)
    if is_volume:
        depth_um = calibration.voxel_depth_um(first.source.pixel) if series.step == 1 else None
        return replace(movie, is_volume=True, voxel_depth_um=depth_um if pixel_size_um else None)
    if first.source.stamps is None:
        return movie
    return with_stamps(movie, [(each.stamps_s(one) or [math.nan])[0] for each, one in chosen()])


def _own_axes(file: Path, selection: Selection) -> str:
    """Those of --axes that are a file's own, and not its folder's."""
    letters, source = str(selection.axes).upper(), open_source(file, selection)
    count = len(source.stack_axes) + 2 + (not letters.endswith("YX"))
    return letters[-count:]


def _time_point(file: Path, selection: Selection) -> Timeline:
    """One file of a folder. The folder is the time axis, so a leading T in --axes is its own."""
    own = replace(selection, axes=selection.axes and selection.axes.upper().removeprefix("T"))
    timeline = find_timeline(open_source(file, own), own, in_series=True)
    if len(timeline.pictures) > 1:
        raise DataError(
            f"{file}: holds {len(timeline.pictures)} images, so its folder is not one movie. Give "
            "the file itself or, if each file is one time point, --axes TZYX or --axes TCYX."
        )
    return timeline


def _planes(
    shape: tuple[int, ...],
    read: Callable[[list[int]], Iterator[Array]],
    pixel_size_um: float | None,
    notes: list[str],
) -> Array:
    """The plane of each stack in (T, Z). `read` gives every plane of some of the stacks."""
    count, depth = shape
    if depth == 1:
        return np.zeros(count, int)
    from cellpheno.formats.focus import follow_focus, sharpness  # OpenCV is slow to import.

    def score(times: list[int]) -> Array:
        return np.reshape([sharpness(image, pixel_size_um) for image in read(times)], (-1, depth))

    return follow_focus(count, score, notes)


def _chosen_ticks(path: Path, ticks: Sequence[int], frames: slice) -> Array:
    chosen = np.array(ticks[frames], dtype=np.int64)
    if not len(chosen):
        raise DataError(
            f"{path}: --frames chooses none of its {len(ticks)} frames. "
            f"They count from 0 to {len(ticks) - 1}."
        )
    return chosen - int(chosen[0])
