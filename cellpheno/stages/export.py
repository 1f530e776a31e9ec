"""Which exporter an output's name means; and those of stacks and pictures."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from cellpheno.arrays import each_frame
from cellpheno.console import counted
from cellpheno.errors import ContentError, UsageError
from cellpheno.formats.palette import class_palette, object_palette
from cellpheno.formats.tiff_write import write_label_tiff
from cellpheno.formats.write import write_png, write_video
from cellpheno.report.overlay import Overlay
from cellpheno.report.sheet import TILE_SIDE, chosen_frames, tiled
from cellpheno.stages.export_rois import export_rois
from cellpheno.stages.export_tracks import TRACKED, export_ctc, export_geff
from cellpheno.stages.images import KINDS, believed_calibration, classes_in_source, label_images
from cellpheno.stages.volume_export import export_volume
from cellpheno.store.container import checked
from cellpheno.store.fits import read_fit
from cellpheno.store.movie import MovieFile
from cellpheno.store.slim import picture

PLAYBACK_FPS = 10


def export_tiff(movie: MovieFile, what: str, path: Path, *, ome: bool = False) -> None:
    """A TYX stack in the source's pixels, or a volume's ZYX."""
    if movie.is_volume:
        export_volume(movie, what, path, ome=ome)
        return
    if what == "objects":
        raise UsageError("--what objects: is for a volume; a movie has cells and nuclei")
    calibration, count, palette = movie.calibration, movie.frame_count, class_palette()
    if what in ("frames", "truth"):
        frames, shape, dtype = each_frame(movie[what]), movie[what].shape[1:], movie[what].dtype
        if dtype not in (np.uint8, np.uint16, np.float32):
            raise ContentError(f"its frames are {dtype}, which ImageJ's TIFF cannot hold")
    elif what == "classes":
        frames = classes_in_source(movie, range(count))
        shape, dtype = movie.grid.source_shape, np.uint8
    else:
        embryos, shape, palette = read_fit(movie), movie.grid.source_shape, object_palette()
        frames = label_images(embryos, KINDS[what], range(count), shape)
        highest = max((part.label for embryo in embryos for part in embryo.parts), default=0)
        dtype = np.uint8 if ome and highest < palette.shape[1] else np.uint16
    believed = "grid" not in movie or movie.calibrated
    write_label_tiff(
        path,
        counted(checked(frames), "export", count),
        shape=(count, shape[0], shape[1]),
        dtype=dtype,
        pixel_size_um=calibration.pixel_size_um if believed else None,
        interval_s=calibration.interval_s,
        palette=None if what == "frames" else palette,
        ome=ome,
        times_s=calibration.times_s,
    )


def export_video(movie: MovieFile, what: str, path: Path, *, suffix: str) -> None:
    embryos = read_fit(movie)
    overlay = Overlay(embryos, movie.grid, believed_calibration(movie, embryos))
    frames = (overlay.draw(frame, picture(movie, frame)) for frame in range(movie.frame_count))
    write_video(
        path, counted(checked(frames), "export", movie.frame_count), suffix=suffix, fps=PLAYBACK_FPS
    )


def export_sheet(movie: MovieFile, what: str, path: Path) -> None:
    embryos = read_fit(movie)
    overlay = Overlay(embryos, movie.grid, believed_calibration(movie, embryos), TILE_SIDE)
    shown = chosen_frames(embryos, movie.frame_count)
    tiles = (overlay.draw(frame, picture(movie, frame), events) for frame, events in shown.items())
    write_png(path, tiled(list(checked(tiles))))


@dataclass(frozen=True)
class Exporter:
    write: Callable[[MovieFile, str, Path], None]
    holds: tuple[str, ...]  # values of --what, the default first
    folder: bool = False


STACKS = ("classes", *KINDS, "objects", "frames", "truth")
# By the end of the output's name. The longer ends come first.
EXPORTERS = {
    **dict.fromkeys((".ome.tif", ".ome.tiff"), Exporter(partial(export_tiff, ome=True), STACKS)),
    **dict.fromkeys((".tif", ".tiff"), Exporter(export_tiff, STACKS)),
    **{
        suffix: Exporter(partial(export_video, suffix=suffix), ("overlay",))
        for suffix in (".mp4", ".mov", ".avi")
    },
    ".png": Exporter(export_sheet, ("overlay",)),
    ".zip": Exporter(export_rois, ("outlines", *KINDS, "classes", "truth")),
    ".geff": Exporter(export_geff, tuple(TRACKED), folder=True),
    ".ctc": Exporter(export_ctc, tuple(TRACKED), folder=True),
}


def exporter_for(output: Path, what: str | None, *, stream: bool) -> Exporter:
    """A name with no extension is a CTC folder. A stream gets the first plain format that suits."""
    name = output.name.lower() if output.suffix or stream else ".ctc"
    named = next((each for end, each in EXPORTERS.items() if name.endswith(end)), None)
    suiting = {end: each for end, each in EXPORTERS.items() if what in (None, *each.holds)}
    if named in suiting.values() and named and not (stream and named.folder):
        return named
    if stream:
        return next(each for end, each in suiting.items() if not end.startswith(".ome"))
    subject = f"--what {what} is" if what else "an export is"
    raise UsageError(f"{output}: {subject} written as {', '.join(suiting)}")
