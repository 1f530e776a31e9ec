"""A file's results, in other tools' formats."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from cellpheno.arrays import Array, each_frame
from cellpheno.console import counted
from cellpheno.errors import ContentError
from cellpheno.fit.result import Embryo
from cellpheno.formats.roi_pixels import fill
from cellpheno.formats.write import write_label_tiff, write_video
from cellpheno.labels.targets import from_target
from cellpheno.measure.subject import believed_pixel_size
from cellpheno.report.overlay import Overlay
from cellpheno.store.fits import read_fit
from cellpheno.store.movie import MovieFile
from cellpheno.store.slim import picture

KINDS = {"cells": ("cell",), "nuclei": ("spindle", "nucleus")}
PLAYBACK_FPS = 10


def export_tiff(movie: MovieFile, what: str, path: Path) -> None:
    """A TYX stack in the source's pixels."""
    calibration = movie.calibration
    if what in ("frames", "truth"):
        frames, shape, dtype = each_frame(movie[what]), movie[what].shape[1:], movie[what].dtype
        if dtype not in (np.uint8, np.uint16, np.float32):
            raise ContentError(f"its frames are {dtype}, which ImageJ's TIFF cannot hold")
    elif what == "classes":
        frames, shape, dtype = _classes(movie), movie.grid.source_shape, np.uint8
    else:
        embryos, shape, dtype = read_fit(movie), movie.grid.source_shape, np.uint16
        frames = label_images(embryos, KINDS[what], movie.frame_count, shape)
    write_label_tiff(
        path,
        counted(frames, "export", movie.frame_count),
        shape=(movie.frame_count, *shape),
        dtype=dtype,
        pixel_size_um=calibration.pixel_size_um
        if "grid" not in movie or movie.calibrated
        else None,
        interval_s=calibration.interval_s,
    )


def _classes(movie: MovieFile) -> Iterator[Array]:
    grid = movie.grid
    if "classes" in movie:
        return map(grid.labels_in_source, each_frame(movie["classes"]))
    target = movie.attributes("probs")["target"]
    likeliest = (probs.argmax(0).astype(np.uint8) for probs in each_frame(movie["probs"]))
    return (grid.labels_in_source(from_target(each, target, grid.scale_um)) for each in likeliest)


def label_images(
    embryos: list[Embryo], kinds: tuple[str, ...], frame_count: int, shape: tuple[int, int]
) -> Iterator[Array]:
    """Each object's pixels, with its label. Later kinds lie on top."""
    by_frame = defaultdict(list)
    for part in (p for kind in kinds for embryo in embryos for p in embryo.parts if p.kind == kind):
        by_frame[part.frame].append(part)
    for frame in range(frame_count):
        image = np.zeros(shape, np.uint16)
        for part in by_frame[frame]:
            left, top = np.maximum(part.outline.min(0), 0).astype(int)
            right, bottom = np.maximum(part.outline.max(0), 0).astype(int) + 2
            box = image[top:bottom, left:right]
            box[fill([part.outline + 0.5 - (left, top)], box.shape)] = part.label
        yield image


def export_overlay(movie: MovieFile, path: Path, suffix: str) -> None:
    embryos, calibration = read_fit(movie), movie.calibration
    size_um = believed_pixel_size(embryos, calibration) if movie.calibrated else None
    overlay = Overlay(embryos, movie.grid, replace(calibration, pixel_size_um=size_um))
    frames = (overlay.draw(frame, picture(movie, frame)) for frame in range(movie.frame_count))
    write_video(path, counted(frames, "export", movie.frame_count), suffix=suffix, fps=PLAYBACK_FPS)
