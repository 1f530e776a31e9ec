"""The thesis's two training targets (section 2.3), and the way back from them."""

from typing import Literal

import numpy as np

from cellpheno import classes
from cellpheno.arrays import Array
from cellpheno.morphology import dilate

Target = Literal["plain", "m1", "m2"]

WIDENING_UM = 0.25  # with the boundary itself, three pixels of the working grid
# Each boundary, and what lies outside and inside it.
BOUNDARIES = (
    (classes.WALL, classes.OUTSIDE, classes.CYTOPLASM),
    (classes.MEMBRANE, classes.CYTOPLASM, classes.NUCLEUS),
)


def to_target(truth: Array, target: Target, pixel_size_um: float) -> Array:
    """M1 widens the boundaries outward, to be sure of covering the true ones. M2 has none."""
    changed = truth.copy()
    for boundary, outer, inner in BOUNDARIES:
        if target == "m1":
            changed[(truth == outer) & dilate(truth == boundary, _reach(pixel_size_um))] = boundary
        elif target == "m2":
            changed[truth == boundary] = inner
    return changed


def from_target(labels: Array, target: str, pixel_size_um: float) -> Array:
    """Labels whose boundaries lie inside their object, from a network trained on `target`."""
    if target != "m1":
        return labels
    narrowed = labels.copy()
    for boundary, outer, _ in BOUNDARIES:
        narrowed[(labels == boundary) & dilate(labels == outer, _reach(pixel_size_um))] = outer
    return narrowed


def in_thesis_classes(truth: Array) -> Array:
    """The thesis has no spindle. Like a nucleus, it is free of granules."""
    return np.where(truth == classes.SPINDLE, np.uint8(classes.NUCLEUS), truth)


def _reach(pixel_size_um: float) -> float:
    return max(WIDENING_UM / pixel_size_um, 1)
