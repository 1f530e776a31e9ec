"""ROIs, masks and the fit to /truth."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from cellpheno import classes
from cellpheno.arrays import Array
from cellpheno.console import counted, say
from cellpheno.errors import ContentError, DataError
from cellpheno.formats.faults import MAX_IMAGES
from cellpheno.formats.masks import read_masks
from cellpheno.formats.rois import Roi, read_rois
from cellpheno.labels.masks import from_cells, from_values
from cellpheno.labels.outlines import Outline, from_outlines
from cellpheno.labels.targets import Target, to_target
from cellpheno.stages.correct import settle_fit
from cellpheno.stages.drawn import pixel_size_of, settle_truth
from cellpheno.stages.from_fit import fitted_classes
from cellpheno.store.container import blaming
from cellpheno.store.edits import source_shape
from cellpheno.store.movie import MovieFile
from cellpheno.store.values import write_array


@dataclass(frozen=True)
class Masks:
    path: Path
    mapping: dict[int, int] | None  # None where each value is a cell
    frames: list[int] | None  # of the file; None for all


@dataclass(frozen=True)
class FromFit:
    frames: list[int] | None


def label(
    movie: MovieFile,
    rois: Path | None,
    masks: Masks | FromFit | None,
    target: Target,
    *,
    partial: bool,
) -> None:
    """Frames that were drawn in the editor stay as they were drawn."""
    shape, pixel_size_um = source_shape(movie), pixel_size_of(movie)
    drawn = _rois_by_frame(movie, rois) if rois else {}
    layers: Iterable[tuple[int, Array]]
    if isinstance(masks, FromFit):
        settle_fit(movie)
        outlined = set(drawn)  # a person's word on a frame outranks the fit's
        layers = (each for each in fitted_classes(movie, masks.frames) if each[0] not in outlined)
        made: dict[str, object] = {"from_fit": True}
    else:
        layers = _mask_classes(movie, masks, pixel_size_um) if masks else ()
        made = {"masks": masks and masks.path}
    blank = np.zeros(shape, np.uint8)
    stack = movie.new_stack("truth", movie.frame_count, blank, classes.UNLABELLED, target=target)
    labelled, nuclei = [], False

    def store(frame: int, truth: Array | None) -> None:
        nonlocal nuclei
        if in_frame := drawn.pop(frame, None):
            outlines = [Outline(roi.name, roi.mask(shape), roi.closed) for roi in in_frame]
            with blaming(str(rois)):
                if stray := [outline.name for outline in outlines if not outline.mask.any()]:
                    raise ContentError(f"the ROI {stray[0]} covers no pixel of this movie's frames")
                truth = from_outlines(outlines, pixel_size_um, partial=partial, under=truth)
        assert truth is not None
        if (truth != classes.UNLABELLED).any():
            stack[frame] = to_target(truth, target, pixel_size_um)
            labelled.append(frame)
            nuclei |= classes.NUCLEUS in truth or classes.SPINDLE in truth

    for frame, truth in counted(layers, "label"):
        store(frame, truth)
    for frame in counted(sorted(drawn), "label", len(drawn)):
        store(frame, None)
    if not labelled:
        raise ContentError("these labels cover no pixel of its frames")
    if not nuclei:
        say(f"{movie.name}: no nucleus is labelled, so any that show count as cytoplasm")
    write_array(movie.h5, "truth_frames", np.array(sorted(labelled)))
    movie.record("label", rois=rois, **made, target=target)
    settle_truth(movie)


def _rois_by_frame(movie: MovieFile, path: Path) -> dict[int, list[Roi]]:
    """ROIs are placed in the source's frames, of which the file may hold only some."""
    found, held = movie.attributes(), movie.source_frames
    by_frame = defaultdict(list)
    for roi in read_rois(path, MAX_IMAGES if "first_frame" in found else len(held)):
        if roi.frame in held:
            by_frame[held.index(roi.frame)].append(roi)
    return by_frame


def _mask_classes(movie: MovieFile, masks: Masks, size_um: float) -> Iterator[tuple[int, Array]]:
    mapping = masks.mapping
    for frame, mask in placed_masks(movie, masks):
        with blaming(str(masks.path)):
            truth = from_values(mask, mapping, size_um) if mapping else from_cells(mask, size_um)
        yield frame, truth


def placed_masks(movie: MovieFile, masks: Masks) -> Iterator[tuple[int, Array]]:
    """Each mask, with the frame that it belongs to."""
    frames, shape = masks.frames or range(movie.frame_count), source_shape(movie)
    movie.check_frames(frames)
    count = 0
    planes = len(frames) if movie.is_volume else 1
    for count, mask in enumerate(read_masks(masks.path, planes), start=1):
        if count > len(frames):
            continue
        if mask.shape != shape:
            raise DataError(
                f"{masks.path}: its masks are {mask.shape[1]} x {mask.shape[0]} pixels, and the "
                f"frames {shape[1]} x {shape[0]}; give the masks of these frames"
            )
        yield frames[count - 1], mask
    if count != len(frames):
        raise DataError(
            f"{masks.path}: holds {count} masks for {len(frames)} frames; "
            "give one a frame, or list their frames with --at"
        )
