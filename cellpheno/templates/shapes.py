"""A template in an image: named outlines, as x, y rows in that image's pixels."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from cellpheno.arrays import Array

FRACTION_BITS = 4


@dataclass(frozen=True, eq=False)
class Shape:
    """A sub-template: one cell or nucleus."""

    kind: str  # cell or nucleus
    name: str
    cell: str  # the cell that holds a nucleus; a cell's own name
    outline: Array  # closed; the first point is not repeated
    seen: bool = True  # false for a nucleus of which the last fit found no sign


def of_kind(shapes: Sequence[Shape], kind: str) -> list[Shape]:
    return [shape for shape in shapes if shape.kind == kind]


def moved(shapes: Sequence[Shape], move: Callable[[Array], Array]) -> list[Shape]:
    """The same shapes, with a function applied to each outline."""
    return [replace(shape, outline=move(shape.outline)) for shape in shapes]


def ring(centre: Array, radius: float, count: int) -> Array:
    angles = np.linspace(0, 2 * np.pi, count, endpoint=False)
    points: Array = centre + radius * np.column_stack([np.cos(angles), np.sin(angles)])
    return points


def mask_of(outline: Array, size: tuple[int, ...]) -> Array:
    """The pixels that an outline encloses or runs through."""
    points = np.round(outline * 2**FRACTION_BITS).astype(np.int32)
    return cv2.fillPoly(np.zeros(size, np.uint8), [points], (1,), shift=FRACTION_BITS).view(bool)


def numbered(shapes: Sequence[Shape], size: tuple[int, ...]) -> Array:
    """An image of the shapes' numbers, from 1. Where they overlap, the later one wins."""
    labels = np.zeros(size, np.uint8)
    for number, shape in enumerate(shapes, start=1):
        labels[mask_of(shape.outline, size)] = number
    return labels
