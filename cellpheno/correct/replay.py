"""A fitted embryo's outlines, back in the form in which the fit works."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from cellpheno import classes, polygon
from cellpheno.arrays import Array, Stack
from cellpheno.fit.eggs import ROOM_UM
from cellpheno.fit.evidence import PIXEL_UM, View, Window
from cellpheno.fit.partition import on_body
from cellpheno.fit.result import Embryo, Part
from cellpheno.grid import Grid
from cellpheno.morphology import contours, dilate, erode, seams

Frames = Mapping[int, Sequence[Part]]
FINER = 5  # OpenCV fills the pixels that an outline touches, so it is given smaller ones
SLIP = 1.5  # pixels; neighbouring cells may miss each other by twice this


def of_kind(parts: Iterable[Part], kind: str) -> list[Part]:
    return [part for part in parts if part.kind == kind]


def enclosed(outline: Array, shape: tuple[int, ...]) -> Array:
    """The pixels whose centres lie in an outline."""
    fine = np.zeros(np.multiply(shape, FINER), np.uint8)
    cv2.fillPoly(fine, [np.round(outline * FINER + FINER // 2).astype(np.int32)], (1,))
    return fine[FINER // 2 :: FINER, FINER // 2 :: FINER] > 0


class Setting:
    """A window of the coarse grid that follows an egg, and holds all its outlines."""

    def __init__(self, embryo: Embryo, parts: Iterable[Part], grid: Grid) -> None:
        self.embryo, self.grid = embryo, grid
        at_rest = [embryo.shell, *(part.outline - embryo.drift[part.frame] for part in parts)]
        points, margin = grid.from_source(np.concatenate(at_rest)), ROOM_UM / PIXEL_UM
        home = np.floor(points.min(0) - margin).astype(int)
        self.shape = tuple(np.ceil(points.max(0) + margin - home).astype(int).tolist()[::-1])
        self.corners = home + (embryo.drift / grid.step).round().astype(int)

    def local(self, part: Part) -> Array:
        points: Array = self.grid.from_source(part.outline) - self.corners[part.frame]
        return points

    def partition(self, parts: Sequence[Part]) -> Array:
        """The cells, numbered in their order. Where two overlap, the smaller is on top."""
        outlines = list(enumerate(map(self.local, of_kind(parts, "cell")), start=1))
        labels = np.zeros(self.shape, np.uint8)
        for number, outline in sorted(outlines, key=lambda item: -polygon.area(item[1])):
            labels[enclosed(outline, self.shape)] = number
        for number, outline in outlines:
            if not (labels == number).any():  # however it was drawn, it stays a cell
                labels[tuple(outline[number % len(outline)].round().astype(int)[::-1])] = number
        return on_body(labels, erode(dilate(labels > 0, SLIP), SLIP) | (labels > 0))

    def views(
        self, evidence: Stack, fitted: Frames, frames: Frames, drawn: Collection[int]
    ) -> list[View]:
        """Of each frame that has a cell. Their outlines are left for `show` to fill in."""
        painted = Painted(evidence, fitted, {frame: frames[frame] for frame in drawn}, self.grid)
        window, embryo = Window(painted, np.ones(self.shape, bool)), self.embryo
        return [
            View(
                frame,
                float(embryo.clock_s[frame]),
                self.corners[frame],
                window,
                [],
                "cut_by_edge" in embryo.frame_status[frame],
                float(embryo.confidence[frame]),
            )
            for frame in sorted(frames)
            if of_kind(frames[frame], "cell")
        ]


def show(view: View, partition: Array) -> Array:
    """Give a view the body of a partition, and the partition all of that body."""
    view.outlines = contours(partition > 0)
    return on_body(partition, view.body)


@dataclass
class Painted:
    """The evidence, with drawings in its place. They have no open furrows, so those are kept.

    A wall that the `fitted` cells ran along, and the drawn ones do not, is no furrow but a mistake.
    """

    evidence: Stack
    fitted: Frames
    drawings: Frames
    grid: Grid

    def __len__(self) -> int:
        return len(self.evidence)

    def __getitem__(self, frame: int) -> Array:
        probs: Array = self.evidence[frame]
        if frame not in self.drawings:
            return probs
        labels = np.zeros(probs.shape[1:], np.uint8)
        inks = {"cell": classes.CYTOPLASM, "spindle": classes.SPINDLE, "nucleus": classes.MEMBRANE}
        for kind, ink in inks.items():
            for part in of_kind(self.drawings[frame], kind):
                labels[enclosed(self.grid.from_source(part.outline), labels.shape)] = ink
        labels[erode(labels == classes.MEMBRANE, 1)] = classes.NUCLEUS
        painted: Array = (labels == np.arange(len(probs))[:, None, None]) * np.uint8(255)
        old, new = (
            self._rims(each.get(frame, ()), labels.shape) for each in (self.fitted, self.drawings)
        )
        painted[classes.WALL] = probs[classes.WALL] * ((labels == classes.CYTOPLASM) & (new | ~old))
        painted[classes.CYTOPLASM] -= painted[classes.WALL]
        return painted

    def _rims(self, parts: Iterable[Part], shape: tuple[int, ...]) -> Array:
        rims = np.zeros(shape, bool)
        for cell in of_kind(parts, "cell"):
            rims |= seams(enclosed(self.grid.from_source(cell.outline), shape))
        return dilate(rims, SLIP)
