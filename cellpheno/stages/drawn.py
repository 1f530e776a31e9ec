"""Drawn or fitted outlines to /truth."""

from collections.abc import Iterable

import numpy as np

from cellpheno import classes, polygon
from cellpheno.arrays import Array
from cellpheno.correct.edits import Drawn
from cellpheno.fit.result import Part
from cellpheno.formats.roi_pixels import fill
from cellpheno.labels.outlines import Outline, from_outlines, without_furrows
from cellpheno.labels.targets import to_target
from cellpheno.preprocess.method import Preprocessing
from cellpheno.preprocess.movie import survey
from cellpheno.stages.images import classes_in_source
from cellpheno.store.edits import edits_of, source_shape
from cellpheno.store.fits import read_uncorrected
from cellpheno.store.layout import COVERED
from cellpheno.store.movie import MovieFile
from cellpheno.store.values import write_array


def pixel_size_of(movie: MovieFile) -> float:
    """In µm, stated or estimated."""
    if "grid" in movie:
        return movie.grid.pixel_size_um
    found = survey(movie["frames"], movie.calibration.pixel_size_um, Preprocessing())
    return found.grid.pixel_size_um


def truth_of(shapes: Iterable[Drawn | Part], shape: tuple[int, int], pixel_size_um: float) -> Array:
    """The classes of one frame. Where outlines overlap, the smaller is on top."""
    outlines = [
        Outline(each.kind, fill([each.outline + 0.5], shape), closed=True)
        for each in sorted(shapes, key=lambda each: -polygon.area(each.outline))
    ]
    if not outlines:
        return np.full(shape, classes.UNLABELLED, np.uint8)
    return from_outlines(outlines, pixel_size_um, partial=False)


def settle_truth(movie: MovieFile) -> None:
    """Draw the corrected frames. Labels that they cover are kept, for when they are taken back."""
    if not movie.lags("truth"):
        return
    h5, drawings, shape = movie.h5, edits_of(movie).drawings, source_shape(movie)
    if "truth" not in movie:
        blank = np.zeros(shape, np.uint8)
        deflated = MovieFile(h5)  # even in a scratch file, from which `run` copies it as it is
        deflated.new_stack("truth", movie.frame_count, blank, classes.UNLABELLED, target="plain")
    movie.stamp("truth")
    stack, target = movie["truth"], movie.attributes("truth")["target"]
    labelled = set(h5["truth_frames"][()].tolist()) if "truth_frames" in h5 else set()

    def put(frame: int, truth: Array) -> None:
        stack[frame] = truth
        (labelled.add if (truth != classes.UNLABELLED).any() else labelled.discard)(frame)

    for frame, covered in h5.get(COVERED, {}).items():
        put(int(frame), covered[()])
    for name in (COVERED, "truth_frames"):
        h5.pop(name, None)
    size_um, fitted_cells = pixel_size_of(movie), _fitted_cells(movie)
    for frame, shapes in drawings.items():
        truth = truth_of(shapes, shape, size_um)
        # Where cells were merged, the network's wall is what was wrong.
        merged = sum(each.kind == "cell" for each in shapes) < fitted_cells.count(frame)
        if ("classes" in movie or "probs" in movie) and not merged:
            truth = without_furrows(truth, next(classes_in_source(movie, [frame])), size_um)
        write_array(h5.require_group(COVERED), str(frame), stack[frame])
        put(frame, to_target(truth, target, size_um))
    if labelled or drawings:
        write_array(h5, "truth_frames", np.array(sorted(labelled), int))
    else:
        del h5["truth"]


def _fitted_cells(movie: MovieFile) -> list[int]:
    """The frame of each."""
    embryos = read_uncorrected(movie) if "fit" in movie else []
    return [part.frame for embryo in embryos for part in embryo.parts if part.kind == "cell"]
