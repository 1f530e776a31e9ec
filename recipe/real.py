"""Truth for the public movie and stills: their published masks, and the model-labelled rest."""

import json
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from cellpheno import classes
from cellpheno.arrays import Array
from cellpheno.convnet.augment import Examples
from cellpheno.formats.masks import read_masks
from cellpheno.formats.movie import Selection
from cellpheno.formats.read import open_movie
from cellpheno.formats.rois import read_rois
from cellpheno.labels.draw import Regions, draw_classes
from cellpheno.lineage import DAUGHTERS, NAMES
from cellpheno.morphology import (
    contours,
    depth,
    dilate,
    erode,
    filled,
    nearest_label,
    seams,
    signed_depth,
)
from cellpheno.preprocess.method import Preprocessing
from cellpheno.preprocess.movie import convert_whole

NUCLEI = json.loads(Path(__file__).with_name("nuclei.json").read_text())
MOVIE_UM, STILL_UM = 0.1017, 0.255
MALE_IN_FOCUS = 8  # before this frame the male pronucleus is a few flecks in the masks
FIRST_CLOSED = 41  # the frame of the first division, which has no outlines of its own


def example(frame: Array, truth: Array, pixel_size_um: float) -> tuple[Array, Array]:
    """A frame and its truth on the working grid."""
    return convert_whole(frame, truth, pixel_size_um, Preprocessing())


def as_examples(pairs: list[tuple[Array, Array]], weight: float) -> Examples:
    return Examples([image for image, _ in pairs], [truth for _, truth in pairs], weight)


def outlined_cells(folder: Path, shape: tuple[int, int], frame_count: int) -> dict[int, Array]:
    """The frames that have named outlines, as images labelled by `NAMES`."""
    outlined: dict[int, Array] = {}
    for roi in read_rois(folder / "cells-RoiSet.zip", frame_count):
        cells = outlined.setdefault(roi.frame, np.zeros(shape, np.int32))
        cells[roi.mask(shape)] = NAMES.index(roi.name.split("-")[0]) + 1
    return outlined


def movie(folder: Path) -> list[tuple[Array, Array]]:
    frames = open_movie(folder / "frames", Selection()).frames
    return [example(*pair, MOVIE_UM) for pair in zip(frames, movie_truths(folder), strict=False)]


def movie_truths(folder: Path) -> Iterator[Array]:
    """The classes of every frame up to the last that has outlines."""
    masks = list(read_masks(folder / "masks"))
    walls = json.loads((folder / "walls.json").read_text())
    outlined = outlined_cells(folder, masks[0].shape, len(masks))
    outlined = {t: nearest_label(cells, cells > 0) for t, cells in outlined.items()}
    for t in range(max(outlined) + 1):
        body, zone = (filled(contours(mask), mask.shape) for mask in (masks[t] > 0, masks[t] == 1))
        cells, doubt = _cells_at(t, outlined)
        furrows = np.zeros(body.shape, np.uint8)
        if str(t) in walls:
            lines = [np.array(line, np.int32) for line in walls[str(t)]["walls"]]
            cv2.polylines(furrows, lines, False, (1,))
        elif t < FIRST_CLOSED:
            doubt = _near_notches(body)  # a furrow may run on from the notch, and none was drawn
        elif str(t + 1) in walls:
            lines = [np.array(line, np.int32) for line in walls[str(t + 1)]["walls"]]
            cv2.polylines(furrows, lines, False, (1,))
            doubt |= dilate((furrows > 0) & ~dilate(seams(cells), 2.5 / MOVIE_UM), 2.5 / MOVIE_UM)
            furrows[:] = 0
        nuclei, unsure = _nuclei(t, cells, zone)
        open_lines = (furrows > 0) & ~dilate(seams(cells), 0.5 / MOVIE_UM)
        truth = draw_classes(Regions(cells * body, nuclei, zone, open_lines), MOVIE_UM)
        truth[unsure | doubt & (truth == classes.CYTOPLASM)] = classes.UNLABELLED
        yield truth


def _cells_at(t: int, outlined: dict[int, Array]) -> tuple[Array, Array]:
    """The cells, interpolated between outlined frames, and where their walls might be instead."""
    if t in outlined:
        return outlined[t], np.zeros(outlined[t].shape, bool)
    end = min(key for key in outlined if key > t)
    start = end if t == FIRST_CLOSED else max(key for key in outlined if key < t)
    before, after = outlined[start], outlined[end].copy()
    present = np.unique(before)
    for mother, daughters in DAUGHTERS.items():
        if NAMES.index(mother) + 1 in present:
            after[np.isin(after, [NAMES.index(name) + 1 for name in daughters])] = (
                NAMES.index(mother) + 1
            )
    part = (t - start) / max(end - start, 1) if end > start else 0
    depths = [
        (1 - part) * signed_depth(before == cell) + part * signed_depth(after == cell)
        for cell in present
    ]
    cells = present[np.argmax(depths, axis=0)]
    return cells, dilate(seams(cells), 1.5 / MOVIE_UM)


def _near_notches(body: Array) -> Array:
    reach = 5 / MOVIE_UM
    pad = round(reach) + 2
    padded = np.pad(body, pad)
    closed = erode(dilate(padded, reach), reach + 0.6 / MOVIE_UM)
    notches = (closed & ~padded)[pad:-pad, pad:-pad]
    return dilate(notches, 3.5 / MOVIE_UM)


def _discs(discs: list[list[int]], shape: tuple[int, ...], growth: float = 1.0) -> Array:
    """Numbered discs. Where they overlap, each pixel goes to the one that it is deeper in."""
    y, x = np.indices(shape)
    depths = [growth * radius - np.hypot(x - cx, y - cy) for cx, cy, radius in discs]
    numbered: Array = np.argmax([np.zeros(shape), *depths], axis=0)
    return numbered


def _nuclei(t: int, cells: Array, zone: Array) -> tuple[Array, Array]:
    """Nuclei are the largest discs in the published zones; what is left over is spindle."""
    discs = list(NUCLEI["discs"].get(str(t), []))
    unsure = np.zeros(zone.shape, bool)
    for label in np.unique(cells):
        name, own = NAMES[label - 1], zone & (cells == label)
        first, last = NUCLEI["envelope_frames"][name]
        if t in NUCLEI["unsure_frames"][name]:
            unsure |= own
        elif first <= t <= last and not any(cells[y, x] == label for x, y, _ in discs):
            inside = depth(own)
            for _ in range(2 if name == "P0" else 1):
                y, x = np.unravel_index(inside.argmax(), inside.shape)
                if inside[y, x] > 1.3 / MOVIE_UM:
                    discs.append([int(x), int(y), int(inside[y, x])])
                    inside[_discs(discs[-1:], zone.shape, 1.15) > 0] = 0
    nuclei = _discs(discs, zone.shape, 1.2) * zone
    if t < MALE_IN_FOCUS:
        unsure |= dilate(zone & ~dilate(nuclei > 0, 1 / MOVIE_UM), 2 / MOVIE_UM)
    return nuclei, unsure


def stills(folder: Path) -> list[tuple[Array, Array]]:
    """The stills that have an outline. Their nuclei are discs with an unlabelled surround."""
    pairs = []
    for name, marks in NUCLEI["stills"].items():
        (frame,) = open_movie(folder / f"{name}.tif", Selection()).frames
        regions = Regions.empty(frame.shape)
        outline = np.loadtxt(folder / f"{name}.roi.txt")
        cv2.fillPoly(regions.cells, [outline.round().astype(np.int32)], (1,))
        regions.nuclei = _discs(marks["nuclei"], frame.shape)
        truth = draw_classes(regions, STILL_UM)
        around = dilate(_discs(marks["nuclei"] + marks["unsure"], frame.shape) > 0, 2 / STILL_UM)
        truth[around & (truth == classes.CYTOPLASM)] = classes.UNLABELLED
        pairs.append(example(frame, truth, STILL_UM))
    return pairs
