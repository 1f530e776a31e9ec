"""The fitted outline of every cell, nucleus and spindle of a course."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from cellpheno import classes
from cellpheno.arrays import Array
from cellpheno.fit.course import Course
from cellpheno.fit.evidence import PIXEL_UM, PIXEL_UM2, View
from cellpheno.fit.mitosis import LEAST_SPINDLE_UM2, Mitosis
from cellpheno.fit.nuclei import Sighting, Track
from cellpheno.fit.spline import edge_map, fit_outlines
from cellpheno.morphology import contours, dilate, erode

# Control points lie about 3 µm apart on a cell, and 2 µm on what is in it.
CELL_CONTROLS, NUCLEUS_CONTROLS, SPINDLE_CONTROLS = 40, 12, 24
BRIDGE_UM = 2.0  # joins a spindle's asters to its shaft


@dataclass
class Outline:
    index: int  # of the view
    owner: int | Track | Mitosis  # a cell's number, a nucleus's track, or a spindle's mitosis
    cell: int
    points: Array  # in the coarse grid


def outline_all(course: Course) -> list[Outline]:
    nuclei: list[list[tuple[Track, Sighting]]] = [[] for _ in course.views]
    for track in course.tracks:
        for sighting in track.sightings:
            nuclei[sighting.index].append((track, sighting))
    return [
        each for index, held in enumerate(nuclei) for each in _outline_view(course, index, held)
    ]


def outline_cells(view: View, labels: Array, cells: list[int]) -> Array:
    """Some cells of a partition, in their view's window."""
    edges = edge_map(1 - view.p(classes.OUTSIDE), view.p(classes.WALL))
    return fit_outlines([contours(labels == cell)[0] for cell in cells], edges, CELL_CONTROLS)


def _outline_view(
    course: Course, index: int, nuclei: list[tuple[Track, Sighting]]
) -> Iterator[Outline]:
    view, labels = course.views[index], course.lineage.labels[index]
    cells, corner = course.lineage.present(index), view.corner.astype(np.float32)
    for cell, points in zip(cells, outline_cells(view, labels, cells), strict=True):
        yield Outline(index, cell, cell, points + corner)

    if nuclei:
        edges = edge_map(view.p(classes.MEMBRANE, classes.NUCLEUS), view.p(classes.MEMBRANE))
        fitted = fit_outlines([sighting.contour for _, sighting in nuclei], edges, NUCLEUS_CONTROLS)
        for (track, sighting), points in zip(nuclei, fitted, strict=True):
            yield Outline(index, track, sighting.cell, points + corner)

    for mitosis in (mitosis for mitosis in course.mitoses if index in mitosis.span):
        own = labels == mitosis.cell
        if (points := _spindle(view, own, [sighting for _, sighting in nuclei])) is not None:
            yield Outline(index, mitosis, mitosis.cell, points + corner)


def _spindle(view: View, cell: Array, nuclei: list[Sighting]) -> Array | None:
    """The largest zone of a cell that is free of granules, and is not a tracked nucleus."""
    clear = view.p(classes.MEMBRANE, classes.NUCLEUS, classes.SPINDLE) * cell
    cv2.drawContours(clear, [sighting.contour for sighting in nuclei], -1, (0,), cv2.FILLED)
    zone = clear > 0.5
    zones = contours(zone | erode(dilate(zone, BRIDGE_UM / PIXEL_UM), BRIDGE_UM / PIXEL_UM))
    if not zones or cv2.contourArea(zones[0]) * PIXEL_UM2 < LEAST_SPINDLE_UM2:
        return None
    points: Array = fit_outlines(zones[:1], edge_map(clear, np.zeros_like(clear)), SPINDLE_CONTROLS)
    return points[0]  # type: ignore[no-any-return]
