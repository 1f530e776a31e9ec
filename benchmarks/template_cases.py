"""Movies of five classes with known outlines, on which the templates are scored."""

from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from benchmarks.common import cellpheno, read_csv
from cellpheno import classes
from cellpheno.arrays import Array
from cellpheno.calibration import Calibration
from cellpheno.fit.evidence import combine
from cellpheno.fit.result import Embryo
from cellpheno.formats.rois import read_rois
from cellpheno.grid import Grid
from cellpheno.morphology import contours, dilate, smooth
from cellpheno.stages.fit_input import evidence_of
from cellpheno.store.fits import read_fit
from cellpheno.store.movie import reading_movie
from cellpheno.templates.movie import five_classes
from cellpheno.templates.shapes import mask_of


@dataclass
class Case:
    """A movie's evidence, and the truth: outlines by frame, kind and name, in source pixels."""

    evidence: list[Array]
    grid: Grid
    calibration: Calibration
    outlines: dict[int, dict[tuple[str, str], Array]]
    events: dict[tuple[str, str], int]
    five: list[Array] = field(init=False)

    def __post_init__(self) -> None:
        self.five = [five_classes(probs) for probs in self.evidence]
        divisions = [frame for (event, _), frame in self.events.items() if event == "division"]
        self.outlines = {
            frame: parts
            for frame, parts in self.outlines.items()
            if min(abs(frame - division) for division in divisions) > 2
        }

    def iou(self, found: Array | None, true: Array) -> float:
        if found is None:
            return 0
        first, second = (mask_of(each, self.grid.source_shape) for each in (found, true))
        return float((first & second).sum() / (first | second).sum())


def degraded(truth: Array, random: np.random.Generator) -> Array:
    """True classes at 0.25 µm a pixel, as a poor network of five classes might give them.

    Edges wander, a fifth of the walls and envelopes is missing, and specks lie everywhere.
    """

    def patches(sigma_px: float) -> Array:
        noise = smooth(random.standard_normal(truth.shape, np.float32), sigma_px)
        return noise / noise.std()  # type: ignore[no-any-return]

    labels = np.where(truth == classes.SPINDLE, classes.NUCLEUS, truth).astype(np.uint8)
    missing = patches(6) > 0.84
    labels[missing & np.isin(labels, (classes.WALL, classes.MEMBRANE))] = classes.CYTOPLASM
    for wrong in range(classes.SPINDLE):
        near = dilate(truth > 0, 12) if wrong else truth > 0
        labels[(patches(2) > 2.4) & near] = wrong
    y, x = (
        np.clip(at + 1.2 * patches(5), 0, at.max()).round().astype(int)
        for at in np.indices(truth.shape)
    )
    return labels[y, x]  # type: ignore[no-any-return]


def simulated(seed: int, work: Path) -> Case:
    path = work / f"templates-{seed}.h5"
    cellpheno("simulate", "--seed", seed, "--pixel-size", 0.25, "--interval", 20, "-o", path)
    with reading_movie(path) as movie:
        (true,), truths = read_fit(movie, "truth_fit"), movie["truth"][()]
        calibration = movie.calibration
    random = np.random.default_rng(seed)
    evidence = [combine(None, degraded(truth, random), 0.25) for truth in truths]
    grid = Grid.whole(truths.shape[1:], 0.25, 0.25)
    return Case(evidence, grid, calibration, outlines_by_frame(true), seen_events(true))


def real(movie: Path, work: Path, labelled: Path | None) -> Case:
    if labelled is None:
        frames, probs, labelled = (
            work / f"templates-{n}.h5" for n in ("frames", "probs", "classes")
        )
        cellpheno("extract", movie / "frames", "--interval", 20, "-o", frames)
        cellpheno("convnet", "apply", frames, "-o", probs)
        cellpheno("ebm", "clean", probs, "-o", labelled)
    with reading_movie(labelled) as stored:
        evidence, grid, calibration = list(evidence_of(stored)), stored.grid, stored.calibration
    outlines: dict[int, dict[tuple[str, str], Array]] = defaultdict(dict)
    for roi in read_rois(movie / "cells-RoiSet.zip", len(evidence)):
        outline = contours(roi.mask(grid.source_shape))[0].astype(float)
        outlines[roi.frame]["cell", roi.name.split("-")[0]] = outline
    events = {(e["event"], e["cell"]): int(e["frame"]) for e in read_csv(movie / "events.csv")}
    return Case(evidence, grid, calibration, outlines, events)


def outlines_by_frame(embryo: Embryo) -> dict[int, dict[tuple[str, str], Array]]:
    outlines: dict[int, dict[tuple[str, str], Array]] = defaultdict(dict)
    for part in embryo.parts:
        outlines[part.frame][part.kind, part.name] = part.outline
    return outlines


def seen_events(embryo: Embryo) -> dict[tuple[str, str], int]:
    return {(e.event, e.cell): e.frame for e in embryo.events if e.frame is not None}
