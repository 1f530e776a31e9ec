"""The `fit` stage: every embryo of a movie, outlined and named."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import count

import numpy as np

from cellpheno.arrays import Array, Stack
from cellpheno.calibration import Calibration
from cellpheno.fit import polarity
from cellpheno.fit.confidence import embryo_flags, frame_status, usable
from cellpheno.fit.course import Course, follow
from cellpheno.fit.eggs import find_embryos
from cellpheno.fit.events import list_events
from cellpheno.fit.evidence import PIXEL_UM, View, coarse_grid
from cellpheno.fit.furrows import full_depth_um
from cellpheno.fit.mitosis import Mitosis
from cellpheno.fit.names import female_by_place, name_cells, name_mothers, name_nuclei
from cellpheno.fit.nuclei import Track
from cellpheno.fit.outlines import Outline, outline_all
from cellpheno.fit.result import Embryo, Part
from cellpheno.fit.shell import Pictures, fit_shell
from cellpheno.grid import Grid

# With no clock, time is first reckoned from a common interval, and then from the mitoses.
ASSUMED_INTERVAL_S = 15.0
MITOSIS_S = 300.0  # from envelope breakdown to division
CLOCK_TOLERANCE = 1.5
ANTERIOR_WITHIN_UM = 20.0  # of a tip; a point further off is meant for another embryo


def fit_movie(
    evidence: Stack,
    images: Stack | None,
    grid: Grid,
    calibration: Calibration,
    anterior_px: tuple[float, float] | None = None,
    *,
    method: Callable[[Sequence[View]], Course] | None = None,
) -> list[Embryo]:
    """Fit each frame's `evidence.combine`. The working `images` show the shell and polar body."""
    times_s = calibration.ticks * (calibration.interval_s or ASSUMED_INTERVAL_S)
    pictures = None if images is None else Pictures(images, grid.scale_um)
    labels: dict[str, Iterator[int]] = {"cell": count(1), "nucleus": count(1)}
    embryos = []
    for views in find_embryos(evidence, times_s):
        confidence = np.zeros(len(times_s))
        confidence[[view.frame for view in views]] = [view.confidence for view in views]
        views = usable(views)
        if method or calibration.interval_s:
            course, pace = (method or follow)(views), 1.0
        else:
            course, pace = _follow_without_clock(views)
        embryos.append(
            _describe(
                course, confidence, times_s * pace, coarse_grid(grid), pictures, anterior_px, labels
            )
        )
    return embryos


def _follow_without_clock(views: Sequence[View]) -> tuple[Course, float]:
    """The course, and the factor by which the assumed times were changed."""
    course = follow(views)
    spans_s = [
        course.times_s[mitosis.division] - course.times_s[mitosis.nebd]
        for mitosis in course.mitoses
        if mitosis.nebd is not None and mitosis.division is not None
    ]
    pace = MITOSIS_S / float(np.median(spans_s)) if spans_s else 1
    if 1 / CLOCK_TOLERANCE < pace < CLOCK_TOLERANCE:
        return course, 1
    return follow([replace(view, time_s=view.time_s * pace) for view in views]), pace


def _describe(
    course: Course,
    confidence: Array,
    clock_s: Array,
    grid: Grid,
    pictures: Pictures | None,
    anterior_px: tuple[float, float] | None,
    labels: dict[str, Iterator[int]],
) -> Embryo:
    views, frame_count = course.views, len(confidence)
    outlines = list(course.outlines) or outline_all(course)
    surfaces: list[list[Array]] = [[] for _ in views]
    for outline in outlines:
        surfaces[outline.index].append(outline.points)
    shell = fit_shell(views, [np.concatenate(each) for each in surfaces], pictures)
    ruler = polarity.Ruler(views, shell)
    given = None if anterior_px is None else grid.from_source(np.array(anterior_px))
    anterior, cue, female = orient(course, ruler, pictures, given)
    names = name_cells(course.lineage, course.mitoses, ruler, anterior)

    stages, dents_px = by_frame(course, frame_count, grid)
    status = frame_status(course, stages, confidence)
    frames = [view.frame for view in views]
    drift = np.column_stack([np.interp(range(frame_count), frames, d) for d in shell.drift.T])
    return Embryo(
        shell=grid.to_source(shell.outline),
        drift=drift * grid.step,
        poles=grid.to_source(shell.poles[:: -1 if anterior > 0 else 1]),
        anterior_cue=cue,
        stages=stages,
        frame_status=status,
        confidence=confidence,
        clock_s=clock_s,
        dents_px=dents_px,
        parts=_parts(course, outlines, names, female, grid, labels),
        events=list_events(course, names),
        flags=embryo_flags(status, shell.outline, course, stages),
    )


def by_frame(course: Course, frame_count: int, grid: Grid) -> tuple[list[str], Array]:
    """An embryo's `stages` and `dents_px`."""
    frames, stages = [view.frame for view in course.views], [""] * frame_count
    for frame, stage in zip(frames, course.stages(), strict=True):
        stages[frame] = stage
    dents_px = np.full(frame_count, np.nan)
    dents_px[frames[: len(course.early_dents_um)]] = (
        full_depth_um(course.early_dents_um) / grid.pixel_size_um
    )
    return stages, dents_px


def orient(
    course: Course, ruler: polarity.Ruler, pictures: Pictures | None, given: Array | None
) -> tuple[float, str, Track | None]:
    """The anterior's side of the ruler, or 0; the cue that gave it; and the female pronucleus."""
    side, female = polarity.by_pronuclei(course.pronuclei, ruler)
    cue = "pronuclei"
    if given is not None:
        distances_um = np.hypot(*(ruler.shell.poles - given).T) * PIXEL_UM
        if distances_um.min() <= ANTERIOR_WITHIN_UM:
            told = 2.0 * distances_um.argmin() - 1
            side, cue, female = told, "given", female if side == told else None
    if not side:
        larger = polarity.by_larger_cell(course.lineage, ruler)
        lump = polarity.by_polar_body(ruler, pictures) if pictures else 0
        # Debris can pass for a polar body, so it does not overrule the cells: it casts doubt.
        side, cue = np.sign(lump + larger), "polar_body" if lump else "larger_cell"
    return side, cue if side else "", female or female_by_place(course.pronuclei, ruler, side)


def _parts(
    course: Course,
    outlines: list[Outline],
    names: dict[int, str],
    female: Track | None,
    grid: Grid,
    labels: dict[str, Iterator[int]],
) -> list[Part]:
    nuclei = name_nuclei(course.tracks, course.pronuclei, female, names)
    mothers = name_mothers(course.lineage, names)
    numbers: dict[int | Track | Mitosis, int] = {}
    parts = []
    for outline in outlines:
        owner, cell = outline.owner, names[outline.cell]
        if isinstance(owner, int):
            kind, name, parent = "cell", cell, mothers.get(owner, "")
        elif isinstance(owner, Track):
            kind, name, parent = "nucleus", nuclei[owner], cell
        else:
            kind, name, parent = "spindle", cell, cell
        if owner not in numbers:
            numbers[owner] = next(labels["cell" if kind == "cell" else "nucleus"])
        points = grid.to_source(outline.points).astype(np.float32)
        parts.append(
            Part(course.views[outline.index].frame, kind, name, numbers[owner], parent, points)
        )
    return parts
