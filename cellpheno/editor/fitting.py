"""Meta-templates and the elastic fit, on the outlines of one frame."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import Any

import cv2
import numpy as np

from cellpheno import polygon
from cellpheno.arrays import Array
from cellpheno.correct.edits import Drawn
from cellpheno.editor.board import free_name
from cellpheno.errors import ContentError
from cellpheno.grid import Grid
from cellpheno.templates.frame import fit_template
from cellpheno.templates.library import load_templates, place
from cellpheno.templates.shapes import Shape

_templates = cache(load_templates)


def sketches() -> dict[str, Any]:
    """Each template's outlines, about 0 and 1 long, for the page to move about."""
    return {
        name: [{"kind": each.kind, "points": each.outline.round(4).tolist()} for each in t.shapes]
        for name, t in _templates().items()
    }


def lay_template(
    shapes: Sequence[Drawn],
    evidence: tuple[Array, Grid] | None,
    centre: Array,
    name: str,
    angle_deg: float,
    length: float,
    mirrored: bool,
) -> list[Drawn]:
    """A frame's outlines, with a template in place of those under it; fitted, given evidence."""
    if not 0 < length < 1e5 or not np.isfinite(angle_deg):
        raise ContentError("give the template a length and an angle")
    placed = place(_templates()[name], centre, angle_deg, length, mirrored=mirrored)
    egg = cv2.convexHull(np.concatenate([each.outline for each in placed]).astype(np.float32))
    kept = [s for s in shapes if polygon.distances(polygon.centre(s.outline)[None], egg)[0] > 0]
    laid: list[Drawn] = []
    for each in placed:
        laid.append(
            Drawn(each.kind, free_name(each.kind, [s.name for s in kept + laid]), each.outline)
        )
    return kept + (fit_shapes(laid, *evidence) if evidence else laid)


def fit_shapes(shapes: Sequence[Drawn], probs: Array, grid: Grid) -> list[Drawn]:
    """The cells, and those nuclei that the frame shows, moved onto its edges."""
    if not (cells := [shape for shape in shapes if shape.kind == "cell"]):
        raise ContentError("draw a cell first, or place a template")

    def holder(shape: Drawn) -> str:
        centre = polygon.centre(shape.outline)[None]
        return min(
            [shape] if shape in cells else cells,
            key=lambda c: polygon.distances(centre, c.outline)[0],
        ).name

    own = {shape.name: shape for shape in shapes if shape.kind in ("cell", "nucleus")}
    start = [Shape(s.kind, s.name, holder(s), grid.from_source(s.outline)) for s in own.values()]
    fitted = fit_template(start, probs, grid.scale_um).shapes
    return [replace(own[s.name], outline=grid.to_source(s.outline)) for s in fitted if s.seen]
