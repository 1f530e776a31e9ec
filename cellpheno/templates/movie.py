"""`fit --method templates` and `--method som`: every embryo of a movie."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from cellpheno import classes, polygon
from cellpheno.arrays import Array, Stack
from cellpheno.calibration import Calibration
from cellpheno.errors import ContentError
from cellpheno.fit.course import Course
from cellpheno.fit.evidence import View, coarse_grid
from cellpheno.fit.movie import fit_movie
from cellpheno.fit.result import TEMPLATE_FIT, Embryo
from cellpheno.grid import Grid
from cellpheno.templates.choice import choose
from cellpheno.templates.course import course_of
from cellpheno.templates.library import MetaTemplate, place
from cellpheno.templates.search import Fitter, search
from cellpheno.templates.shapes import Shape

START_LENGTH = (0.5, 1.5)  # of the egg's


@dataclass(frozen=True)
class Start:
    """Where a template lies in an embryo's first frame, in the source's pixels. See `place`."""

    template: MetaTemplate
    centre: tuple[float, float]
    angle_deg: float
    length: float
    mirrored: bool = False


def five_classes(probs: Array) -> Array:
    """A frame's evidence as the thesis has it: any spindle is cytoplasm, and its plane is empty."""
    five = np.zeros((classes.COUNT, *probs.shape[1:]), np.uint8)
    five[: classes.SPINDLE] = probs[: classes.SPINDLE]
    five[classes.CYTOPLASM] = np.minimum(
        probs[[classes.CYTOPLASM, *range(classes.SPINDLE, len(probs))]].sum(0), 255
    )
    return five


def fit_by_templates(
    evidence: Stack,
    images: Stack | None,
    grid: Grid,
    calibration: Calibration,
    anterior_px: tuple[float, float] | None = None,
    *,
    templates: Sequence[MetaTemplate],
    fitter: Fitter,
    start: Start | None = None,
) -> list[Embryo]:
    """As `fit_movie`, on evidence from `five_classes`. A `fitter` is `fit_elastic`, say."""
    started = []

    def follow(views: Sequence[View]) -> Course:
        shapes = _placed(start, views[0], coarse_grid(grid)) if start else None
        given = (start.template, shapes) if start and shapes else None
        started.append(given is not None)
        trials = list(search(views, templates, fitter, given))
        times_s = np.array([view.time_s for view in views])
        chosen = choose(trials, templates, times_s, given[0] if given else None)
        fits = [each[index].fit for each, index in zip(trials, chosen, strict=True)]
        return course_of(views, fits, [templates[index].name for index in chosen])

    embryos = fit_movie(evidence, images, grid, calibration, anterior_px, method=follow)
    if start and not any(started):
        raise ContentError(
            "--start lies on no embryo; give an egg's centre and length in source pixels, x first"
        )
    for embryo in embryos:
        embryo.flags.append(TEMPLATE_FIT)
        _doubt_pronuclei(embryo)
    return embryos


def _placed(start: Start, view: View, grid: Grid) -> list[Shape] | None:
    """In the view's window, if it is meant for this embryo."""
    centre = grid.from_source(np.array(start.centre)) - view.corner
    rim = np.concatenate(view.outlines)
    share = start.length / grid.step / polygon.extent(rim, polygon.long_axis(view.outlines[0]))
    if (
        polygon.distances(centre[None], cv2.convexHull(rim))[0]
        or not START_LENGTH[0] < share < START_LENGTH[1]
    ):
        return None
    return place(
        start.template, centre, start.angle_deg, start.length / grid.step, mirrored=start.mirrored
    )


def _doubt_pronuclei(embryo: Embryo) -> None:
    """With no division to follow them, they may be the nuclei and furrow of one that failed."""
    if all(event.frame is None for event in embryo.events if event.event == "division"):
        for event in embryo.events:
            event.status = "low_confidence" if event.status == "ok" else event.status
