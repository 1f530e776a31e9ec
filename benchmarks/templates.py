"""The claims of the thesis's chapter 5. It gives no figures, so ours stand by the default's."""

import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import numpy as np
import typer

from benchmarks.common import Data, cellpheno, print_table, read_csv
from cellpheno import classes, polygon
from cellpheno.arrays import Array
from cellpheno.calibration import Calibration
from cellpheno.fit.evidence import PIXEL_UM, coarse_grid, combine
from cellpheno.fit.movie import fit_movie
from cellpheno.fit.result import Embryo
from cellpheno.fit.spline import resampled
from cellpheno.formats.rois import read_rois
from cellpheno.grid import Grid
from cellpheno.morphology import contours, dilate, erode, smooth
from cellpheno.stages.fit_input import evidence_of
from cellpheno.store.fits import read_fit
from cellpheno.store.movie import reading_movie
from cellpheno.templates import elastic
from cellpheno.templates.elastic import fit_elastic
from cellpheno.templates.library import load_templates, place
from cellpheno.templates.movie import fit_by_templates, five_classes
from cellpheno.templates.scene import Scene
from cellpheno.templates.search import Fitter, on_egg, search_afresh
from cellpheno.templates.shapes import Shape, mask_of, moved, of_kind
from cellpheno.templates.som import fit_som

Row = tuple[str, str, str, str]
SEEDS = (911, 912, 913)  # no model was trained on these, and no constant chosen on them
SINGLE_FRAMES = 12  # of each movie, for the claims that need many fits a frame
SKELETON_NODES = 10
TEMPLATES = load_templates()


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


def degraded(truth: Array, random: np.random.Generator, spindle: int = classes.NUCLEUS) -> Array:
    """True classes at 0.25 µm a pixel, as a poor network of five classes might give them.

    Edges wander, a fifth of the walls and envelopes is missing, and specks lie everywhere.
    """

    def patches(sigma_px: float) -> Array:
        noise = smooth(random.standard_normal(truth.shape, np.float32), sigma_px)
        return noise / noise.std()  # type: ignore[no-any-return]

    labels = np.where(truth == classes.SPINDLE, spindle, truth).astype(np.uint8)
    missing = patches(6) > 0.84
    labels[missing & np.isin(labels, (classes.WALL, classes.MEMBRANE))] = classes.CYTOPLASM
    for wrong in range(classes.SPINDLE):
        near = dilate(truth > 0, 12) if wrong else erode(truth > 0, 0)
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
    return Case(evidence, grid, calibration, _by_frame(true), _seen(true))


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


def _by_frame(embryo: Embryo) -> dict[int, dict[tuple[str, str], Array]]:
    outlines: dict[int, dict[tuple[str, str], Array]] = defaultdict(dict)
    for part in embryo.parts:
        outlines[part.frame][part.kind, part.name] = part.outline
    return outlines


def _seen(embryo: Embryo) -> dict[tuple[str, str], int]:
    return {(e.event, e.cell): e.frame for e in embryo.events if e.frame is not None}


def _fitters() -> dict[str, Fitter]:
    return {"templates": fit_elastic, "som": partial(fit_som, random=np.random.default_rng(0))}


def whole_movies(cases: Sequence[Case]) -> dict[str, dict[str, list[float]]]:
    """Each measure's values, by method."""
    found: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for case in cases:
        for method, fitter in (*_fitters().items(), ("default", None)):
            started, given = time.process_time(), (None, case.grid, case.calibration)
            if fitter is None:
                embryo, *_ = fit_movie(case.evidence, *given)
            else:
                templates = list(TEMPLATES.values())
                embryo, *_ = fit_by_templates(case.five, *given, templates=templates, fitter=fitter)
            found["ms"][method].append(1000 * (time.process_time() - started) / len(case.five))
            fitted, seen = _by_frame(embryo), _seen(embryo)
            for frame, parts in case.outlines.items():
                counts = [
                    sum(kind == "cell" for kind, _ in each) for each in (parts, fitted[frame])
                ]
                found["count"][method].append(counts[0] == counts[1])
                for key, true in parts.items():
                    found[key[0]][method].append(case.iou(fitted[frame].get(key), true))
            for key, frame in case.events.items():
                if key[0] in ("meeting", "division"):
                    found["events"][method].append(abs(seen.get(key, np.inf) - frame) <= 2)
    return found


def single_frames(cases: Sequence[Case]) -> dict[str, list[float]]:
    """On frames of two cells or more, each fitted by itself."""
    found: dict[str, list[float]] = defaultdict(list)
    random = np.random.default_rng(0)
    for case in cases:
        grid = coarse_grid(case.grid)
        frames = [f for f, parts in case.outlines.items() if ("cell", "P0") not in parts]
        for frame in sorted(frames)[:: max(len(frames) // SINGLE_FRAMES, 1)]:
            true = {n: points for (k, n), points in case.outlines[frame].items() if k == "cell"}
            scene, earlier = Scene(case.five[frame]), Scene(case.five[frame - 1])
            best = min(
                (search_afresh(each, scene, fit_elastic) for each in TEMPLATES.values()),
                key=lambda trial: trial.cost_um,
            )
            cells = of_kind(moved(best.fit.shapes, grid.to_source), "cell")
            found["stage"].append(len(cells) == len(true))
            found["names"].append(
                all(c.name in true and case.iou(c.outline, true[c.name]) > 0.5 for c in cells)
            )

            template = next(t for t in TEMPLATES.values() if t.cell_count == len(true))
            overlap = partial(_overlap, case, list(true.values()))
            placed = max(on_egg(template, scene.rim_pixels), key=overlap)
            length = polygon.extent(scene.rim_pixels, polygon.long_axis(contours(scene.body)[0]))
            centre = scene.rim_pixels.mean(0) + random.uniform(-0.25, 0.25, 2) * length
            anywhere = place(template, centre, random.uniform(0, 360), length)
            found["arbitrary"].append(overlap(fit_elastic(anywhere, scene)))
            found["placed"].append(overlap(fit_elastic(placed, scene)))
            found["previous"].append(overlap(fit_elastic(fit_elastic(placed, earlier), scene)))
            found["limp"].append(overlap(fit_elastic(placed, scene, stiffness=0)))
            found["sparse"].append(overlap(_sparse(placed, scene)))
    return found


def _overlap(case: Case, true: Sequence[Array], shapes: Sequence[Shape]) -> float:
    """The mean IoU of the true cells with those that suit them best, whatever their names."""
    cells = of_kind(moved(shapes, coarse_grid(case.grid).to_source), "cell")
    return float(np.mean([max(case.iou(cell.outline, each) for cell in cells) for each in true]))


def _sparse(start: Sequence[Shape], scene: Scene) -> list[Shape]:
    """The same EM on a skeleton alone, whose nodes are joined by straight lines."""
    cells = of_kind(start, "cell")
    nodes = np.stack([resampled(cell.outline, SKELETON_NODES) for cell in cells])
    colours, unglued = np.zeros(nodes[..., 0].size, int), np.empty((0, 2), int)
    pixels = [np.concatenate([scene.rim_pixels, scene.wall_pixels])]
    spread = elastic.FIRST_SPREAD_UM / PIXEL_UM
    nodes, _ = elastic.relax(
        nodes, colours, pixels, unglued, spread, elastic.STIFFNESS, elastic.ROUNDS
    )
    return [Shape("cell", c.name, c.name, own) for c, own in zip(cells, nodes, strict=True)]


def claims(cases: Sequence[Case], data: str) -> Iterator[Row]:
    movies, frames = whole_movies(cases), single_frames(cases)

    def tally(values: Sequence[float]) -> str:
        return f"{sum(values):.0f} of {len(values)}"

    def by_method(measure: str, form: str = "") -> str:
        return "; ".join(
            f"{method} {format(np.mean(values), form) if form else tally(values)}"
            for method, values in movies[measure].items()
        )

    def iou(name: str) -> str:
        return f"{np.mean(frames[name]):.3f}"

    rows = [
        (
            "The fittest template gives the stage",
            f"Cell count from one frame: {tally(frames['stage'])}. "
            f"Over the movie: {by_method('count')}",
        ),
        (
            "The template gives each cell's identity",
            f"Every cell named rightly from one frame: {tally(frames['names'])}",
        ),
        (
            "Fitting gives the cells' shapes and positions",
            f"IoU of cells by name: {by_method('cell', '.3f')}",
        ),
        (
            "The map's result is hard to read as objects",
            f"IoU of nuclei by name: {by_method('nucleus', '.3f')}",
        ),
        (
            "EM from an arbitrary start can be disastrous",
            f"Cell IoU: arbitrary start {iou('arbitrary')}; "
            f"placed on the egg {iou('placed')}; from the previous frame {iou('previous')}",
        ),
        (
            "A sparse model cannot fit curved contours",
            f"Cell IoU: {SKELETON_NODES} nodes a cell {iou('sparse')}; refined {iou('placed')}",
        ),
        (
            "Elastic links resist collapse",
            f"Cell IoU: without links {iou('limp')}; with {iou('placed')}",
        ),
        (
            "Templates lay the ground for global analysis",
            f"Meeting and divisions within two frames: {by_method('events')}",
        ),
        (
            "EM on a dense model is prohibitively expensive",
            f"CPU ms a frame, all templates: {by_method('ms', '.0f')}",
        ),
    ]
    yield from ((claim, "No figure", ours, data) for claim, ours in rows if not ours.endswith(": "))


def rows(data: Path, work: Path, labelled: Path | None = None) -> Iterator[Row]:
    """Claim, the thesis's figure, ours, and the data.

    `labelled` is the public movie with /classes; by default the bundled models make it.
    """
    source = "given classes" if labelled else "bundled models, trained on it"
    yield from claims([real(data / "embryo-movie", work, labelled)], f"Real movie; {source}")
    cases = [simulated(seed, work) for seed in SEEDS]
    yield from claims(cases, f"{len(cases)} simulated movies; five true classes, degraded")


def main(data: Data) -> None:
    with tempfile.TemporaryDirectory() as folder:
        print_table(("Claim", "Thesis", "Ours", "Data"), rows(data, Path(folder)))


if __name__ == "__main__":
    typer.run(main)
