"""Meta-templates (thesis, section 5.3.1): sketches of a stage, with no size or orientation.

Each is a TOML file that gives a sparse skeleton for each cell and nucleus. A skeleton's nodes are
the control points of a closed cubic B-spline, and subdivision makes the dense outline.
"""

import re
import tomllib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from cellpheno import polygon
from cellpheno.arrays import Array
from cellpheno.errors import DataError
from cellpheno.fit.spline import subdivide
from cellpheno.templates.shapes import Shape, moved, of_kind

BUNDLED = Path(__file__).parent / "meta"
SUBDIVISIONS = 2
MOST_BYTES, MOST_CELLS, MOST_NUCLEI, MOST_NODES = 100_000, 8, 16, 64
LEAST_AREA = 1e-4  # of a part, where the egg's length is 1
ON_AXIS = 0.02
NAME = re.compile(r"[A-Za-z][A-Za-z0-9_.]{0,39}")


@dataclass(frozen=True, eq=False)
class MetaTemplate:
    """Its cells are centred on 0 and span 1 along x, with the anterior at −0.5."""

    name: str
    order: float  # its place in development
    shapes: Sequence[Shape]  # the cells, and then the nuclei

    @cached_property
    def width(self) -> float:
        return float(np.ptp(_rim(self.shapes)[:, 1]))

    @cached_property
    def symmetric(self) -> bool:
        """Whether each part lies on the long axis, so that mirroring changes little."""
        return all(abs(polygon.centre(shape.outline)[1]) < ON_AXIS for shape in self.shapes)

    @property
    def cell_count(self) -> int:
        return len(of_kind(self.shapes, "cell"))


def load_templates(paths: Iterable[Path] = ()) -> dict[str, MetaTemplate]:
    """The bundled ones and those of `paths`, by name, in the order of development.

    A template is named by its file's stem, and replaces an earlier one of that name.
    """
    found = {path.stem: read_template(path) for path in [*sorted(BUNDLED.glob("*.toml")), *paths]}
    return dict(sorted(found.items(), key=lambda item: item[1].order))


def place(
    template: MetaTemplate,
    centre: Array | tuple[float, float],
    angle_deg: float,
    length: float,
    *,
    width: float | None = None,
    mirrored: bool = False,
) -> list[Shape]:
    """A template in an image, in that image's pixels.

    `angle_deg` is the direction from the anterior to the posterior, clockwise from +x as an image
    is shown. `length` and `width` are the egg's. `mirrored` swaps the dorsal and ventral sides.
    """
    across = length if width is None else width / template.width
    cosine, sine = np.cos(np.radians(angle_deg)), np.sin(np.radians(angle_deg))
    axes = np.array([[cosine, sine], [-sine, cosine]]) * [
        [length],
        [-across if mirrored else across],
    ]
    return moved(template.shapes, lambda outline: outline @ axes + centre)


def read_template(path: Path) -> MetaTemplate:
    try:
        with path.open("rb") as file:
            text = file.read(MOST_BYTES + 1)
        if len(text) > MOST_BYTES:
            raise ValueError(f"it has over {MOST_BYTES:,} bytes")
        return _parse(path.stem, tomllib.loads(text.decode("utf-8-sig")))
    except OSError as error:
        raise DataError(f"{path}: {error.strerror}; give a template's TOML file") from error
    except ValueError as error:
        raise DataError(
            f"{path}: not a template: {error}\nCopy one from {BUNDLED} and change it"
        ) from error


def _parse(name: str, fields: dict[str, Any]) -> MetaTemplate:
    order, cells, nuclei = fields.get("order"), fields.get("cells"), fields.get("nuclei", {})
    if unknown := fields.keys() - {"order", "cells", "nuclei"}:
        raise ValueError(f"{min(unknown)!r} is not order, cells or nuclei")
    if not isinstance(order, int | float) or not np.isfinite(order):
        raise ValueError("it needs a number, `order`, for its place in development")
    if not isinstance(cells, dict) or not 1 <= len(cells) <= MOST_CELLS:
        raise ValueError(f"it needs 1 to {MOST_CELLS} tables [cells.NAME]")
    if not isinstance(nuclei, dict) or len(nuclei) > MOST_NUCLEI:
        raise ValueError(f"it may have up to {MOST_NUCLEI} tables [nuclei.NAME]")
    for each in (name, *cells, *nuclei):
        if not NAME.fullmatch(each):
            raise ValueError(f"the name {each!r} is not a letter, then letters, digits, _ or .")
    shapes = [Shape("cell", key, key, _refined(key, part)) for key, part in cells.items()]
    holders = {shape.name: shape.outline for shape in shapes}
    for key, part in nuclei.items():
        outline, cell = _refined(key, part), str(part.get("cell"))
        if cell not in holders or polygon.distances(outline.mean(0)[None], holders[cell])[0]:
            raise ValueError(f'the nucleus {key} needs cell = "NAME", a cell in which it lies')
        shapes.append(Shape("nucleus", key, cell, outline))
    low, high = _rim(shapes).min(0), _rim(shapes).max(0)
    shapes = moved(shapes, lambda points: (points - (low + high) / 2) / max((high - low)[0], 1e-9))
    if flat := [shape.name for shape in shapes if polygon.area(shape.outline) < LEAST_AREA]:
        raise ValueError(f"the skeleton of {flat[0]} encloses nothing")
    return MetaTemplate(name, order, shapes)


def _refined(name: str, part: Any) -> Array:
    try:
        points = np.array(part["skeleton"], float)
    except (KeyError, TypeError, ValueError):
        points = np.empty(0)
    if (
        points.shape[1:] != (2,)
        or not 3 <= len(points) <= MOST_NODES
        or not abs(points).max() < 1e9
    ):
        raise ValueError(f"{name} needs a skeleton of 3 to {MOST_NODES} points [x, y]")
    for _ in range(SUBDIVISIONS):
        points = subdivide(points)
    return points


def _rim(shapes: Sequence[Shape]) -> Array:
    return np.concatenate([shape.outline for shape in of_kind(shapes, "cell")])
