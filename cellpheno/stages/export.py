"""A file's results, in other tools' formats."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from cellpheno.arrays import each_frame
from cellpheno.console import counted
from cellpheno.errors import ContentError
from cellpheno.formats.write import write_label_tiff, write_video
from cellpheno.measure.subject import believed_pixel_size
from cellpheno.report.overlay import Overlay
from cellpheno.stages.images import classes_in_source, label_images
from cellpheno.store.container import checked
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
        frames, shape, dtype = (
            classes_in_source(movie, range(movie.frame_count)),
            movie.grid.source_shape,
            np.uint8,
        )
    else:
        embryos, shape, dtype = read_fit(movie), movie.grid.source_shape, np.uint16
        frames = label_images(embryos, KINDS[what], range(movie.frame_count), shape)
    write_label_tiff(
        path,
        counted(checked(frames), "export", movie.frame_count),
        shape=(movie.frame_count, shape[0], shape[1]),
        dtype=dtype,
        pixel_size_um=calibration.pixel_size_um
        if "grid" not in movie or movie.calibrated
        else None,
        interval_s=calibration.interval_s,
    )


def export_overlay(movie: MovieFile, path: Path, suffix: str) -> None:
    embryos, calibration = read_fit(movie), movie.calibration
    size_um = believed_pixel_size(embryos, calibration) if movie.calibrated else None
    overlay = Overlay(embryos, movie.grid, replace(calibration, pixel_size_um=size_um))
    frames = (overlay.draw(frame, picture(movie, frame)) for frame in range(movie.frame_count))
    write_video(
        path, counted(checked(frames), "export", movie.frame_count), suffix=suffix, fps=PLAYBACK_FPS
    )
