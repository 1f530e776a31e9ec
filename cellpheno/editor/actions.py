"""What the page can ask for. Each action returns changes to the edits, by key."""

import re
import secrets
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from cellpheno import polygon
from cellpheno.arrays import Array
from cellpheno.correct.edits import Drawn, Mark, Place, front_pole
from cellpheno.editor import geometry
from cellpheno.editor.board import LETTERS, Board, free_name, rounded
from cellpheno.editor.desk import Desk
from cellpheno.editor.fitting import fit_shapes, lay_template
from cellpheno.errors import ContentError

STEP_UM = 0.8  # between the points of an outline, about as the fit has them
GAP_UM = 1.5  # outlines this near each other touch
LEAST_UM2 = {"cell": 10.0, "nucleus": 1.0, "spindle": 1.0, "ignore": 1.0}
MOST_SHAPES, MOST_POINTS = 200, 5000
Changes = dict[str, Any]


class Actions:
    def __init__(self, desk: Desk, board: Board) -> None:
        self.desk, self.board, self.um = desk, board, desk.grid.pixel_size_um

    def by_name(self) -> dict[str, Callable[..., Changes]]:
        actions: Sequence[Callable[..., Changes]] = (
            *(self.draw, self.revert, self.split, self.merge, self.carry),
            *(self.template, self.snap, self.event, self.anterior),
        )
        return {action.__name__: action for action in actions}

    def _frame(self, frame: Any) -> int:
        if type(frame) is not int or not 0 <= frame < self.desk.frame_count:
            raise ContentError(f"the movie has no frame {frame}")
        return frame

    def _points(self, points: Any, least: int = 1) -> Array:
        found, side = np.array(points, float), max(self.desk.grid.source_shape)
        if found.shape[1:] != (2,) or not least <= len(found) <= MOST_POINTS:
            raise ContentError(f"give {least} to {MOST_POINTS} points")
        if not (np.abs(found - side / 2) < 1.5 * side).all():
            raise ContentError("that lies too far outside the picture")
        return found

    def _drawing(self, frame: int, shapes: Sequence[Drawn]) -> Changes:
        if len({shape.name for shape in shapes}) < len(shapes) or len(shapes) > MOST_SHAPES:
            raise ContentError(f"a frame holds up to {MOST_SHAPES} outlines, each of its own name")
        shown, stored = {each.name: rounded(each.outline) for each in self.board.shapes(frame)}, []
        for shape in shapes:
            if not re.fullmatch(LETTERS[shape.kind] + "[1-9][0-9]{0,2}", shape.name):
                raise ContentError(f"that is no name for a {shape.kind}")
            if (points := rounded(self._points(shape.outline, 3))) != shown.get(shape.name):
                if polygon.area(shape.outline) * self.um**2 < LEAST_UM2[shape.kind]:
                    raise ContentError(f"{shape.name} would be too small; draw right round it")
                if geometry.crosses_itself(shape.outline):
                    raise ContentError(f"{shape.name} would cross itself")
                points = rounded(geometry.dense(shape.outline, STEP_UM / self.um))
            stored.append({"kind": shape.kind, "name": shape.name, "points": points})
        return {f"frame/{frame}": stored}

    def draw(self, frame: int, shapes: list[dict[str, Any]]) -> Changes:
        """All of a frame's outlines."""
        drawn = [Drawn(s["kind"], s["name"], self._points(s["points"], 3)) for s in shapes]
        return self._drawing(self._frame(frame), drawn)

    def revert(self, frame: int) -> Changes:
        return {f"frame/{self._frame(frame)}": None}

    def split(self, frame: int, stroke: Any, kind: str) -> Changes:
        shapes, line = self.board.shapes(self._frame(frame)), self._points(stroke, 2)
        along = geometry.dense(line, 1)
        crossed = {
            shape: int((polygon.distances(along, shape.outline) == 0).sum())
            for shape in shapes
            if shape.kind == kind
        }
        if not any(crossed.values()):
            raise ContentError(f"draw the line across a {kind}")
        whole = max(crossed, key=crossed.__getitem__)
        larger, smaller = geometry.split(whole.outline, line)
        shapes[shapes.index(whole)] = replace(whole, outline=larger)
        name = free_name(kind, [shape.name for shape in shapes])
        return self._drawing(frame, [*shapes, Drawn(kind, name, smaller)])

    def merge(self, frame: int, point: Any, kind: str) -> Changes:
        """The two that are nearest to a point."""
        shapes, at = self.board.shapes(self._frame(frame)), self._points([point])
        near = [shape for shape in shapes if shape.kind == kind]
        if len(near) < 2:
            raise ContentError(f"this frame has no second {kind}")
        near.sort(key=lambda shape: polygon.distances(at, shape.outline)[0])
        kept, gone = sorted(near[:2], key=lambda shape: shape.name)
        outline = geometry.merge(kept.outline, gone.outline, GAP_UM / self.um, STEP_UM / self.um)
        shapes[shapes.index(kept)] = replace(kept, outline=outline)
        return self._drawing(frame, [shape for shape in shapes if shape is not gone])

    def carry(self, frame: int, to: int, name: str | None) -> Changes:
        """One outline or all, with the egg's drift, in place of those of their names."""
        embryos, source = self.board.fitted.embryos, self.board.shapes(self._frame(frame))
        shapes = {each.name: each for each in self.board.shapes(self._frame(to)) if name}
        for shape in (shape for shape in source if name in (None, shape.name)):
            index = Place(frame, *polygon.centre(shape.outline)).embryo(embryos)
            moved = 0 if index is None else embryos[index].drift[to] - embryos[index].drift[frame]
            shapes[shape.name] = replace(shape, outline=shape.outline + moved)
        return self._drawing(to, list(shapes.values()))

    def template(self, frame: int, centre: Any, fit: bool, **placing: Any) -> Changes:
        shapes, (at,) = self.board.shapes(self._frame(frame)), self._points([centre])
        evidence = self.desk.evidence(frame) if fit else None
        return self._drawing(frame, lay_template(shapes, evidence, at, **placing))

    def snap(self, frame: int, name: str | None) -> Changes:
        """Fit one outline, or all, to what the network sees."""
        shapes = self.board.shapes(self._frame(frame))
        fitted = {shape.name: shape for shape in fit_shapes(shapes, *self.desk.evidence(frame))}
        if name and name not in fitted:
            raise ContentError(f"the network sees nothing to fit {name} to")
        chosen = [fitted.get(s.name, s) if name in (None, s.name) else s for s in shapes]
        return self._drawing(frame, chosen)

    def event(self, embryo: int, event: str, cell: str, repeat: int, frame: Any) -> Changes:
        """`frame` may be None, for not in the movie, or "fit", to take the edit back."""
        key, embryos = (event, cell, repeat), self.board.fitted.embryos
        if key not in self.board.events(embryo):
            raise ContentError("the embryo has no such event")
        changes: Changes = {e: None for e, told in self.board.marks(embryo).items() if told == key}
        if frame == "fit":
            return changes
        front = Place.near_tip(embryos[embryo], front_pole(embryos[embryo])) if embryos else None
        mark = Mark(event, cell, int(repeat), None if frame is None else self._frame(frame), front)
        return changes | {f"event/{secrets.token_hex(4)}": asdict(mark)}

    def anterior(self, embryo: int, frame: int, point: Any) -> Changes:
        """At the pole near a point. With no point, the `embryo` has the fit's again."""
        if point is None:
            return dict.fromkeys(self.board.anteriors(embryo))
        embryos, index = self.board.fitted.embryos, 0
        place = Place(self._frame(frame), *self._points([point])[0].tolist())
        if embryos:
            if (found := place.embryo(embryos)) is None:
                raise ContentError("click on the anterior half of an embryo")
            index, place = found, Place.near_tip(embryos[found], place.pole(embryos[found]))
        changes: Changes = dict.fromkeys(self.board.anteriors(index))
        return changes | {f"anterior/{secrets.token_hex(4)}": asdict(place)}
