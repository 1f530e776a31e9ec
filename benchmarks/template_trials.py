"""The templates, fitted to whole movies and to single frames, against the truth."""

import time
from collections import defaultdict
from collections.abc import Sequence
from functools import partial

import numpy as np

from benchmarks.template_cases import Case, outlines_by_frame, seen_events
from cellpheno import polygon
from cellpheno.arrays import Array
from cellpheno.fit.evidence import PIXEL_UM, coarse_grid
from cellpheno.fit.movie import fit_movie
from cellpheno.fit.spline import resampled
from cellpheno.morphology import contours
from cellpheno.templates import elastic
from cellpheno.templates.elastic import fit_elastic
from cellpheno.templates.homes import Pose
from cellpheno.templates.library import load_templates, place
from cellpheno.templates.movie import fit_by_templates
from cellpheno.templates.scene import Scene
from cellpheno.templates.search import Fitter, search_afresh
from cellpheno.templates.shapes import Shape, moved, of_kind
from cellpheno.templates.som import fit_som

SINGLE_FRAMES = 12  # of each movie, for the claims that need many fits a frame
SKELETON_NODES = 10
TEMPLATES = load_templates()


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
            fitted, seen = outlines_by_frame(embryo), seen_events(embryo)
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
            placed = max(Pose.of(scene.rim_pixels).homes(template), key=overlap)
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
    pixels = [np.concatenate([scene.rim_pixels, scene.wall_pixels])]
    spread = elastic.FIRST_SPREAD_UM / PIXEL_UM
    nodes, _ = elastic.relax(
        nodes, pixels, elastic.UNGLUED, spread, elastic.STIFFNESS, elastic.ROUNDS
    )
    return [Shape("cell", c.name, c.name, own) for c, own in zip(cells, nodes, strict=True)]
