"""Fit a placed template to one frame, on whatever grid its probabilities have.

shapes = place(load_templates()["two_cells"], centre=(128, 96), angle_deg=20, length=210)
for shape in fit_template(shapes, probs, pixel_size_um=0.25).shapes: ...
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from cellpheno.arrays import Array
from cellpheno.fit.evidence import PIXEL_UM, coarsen
from cellpheno.templates.elastic import ROUNDS, STIFFNESS, fit_elastic
from cellpheno.templates.fitness import Fit, assess
from cellpheno.templates.scene import Scene
from cellpheno.templates.shapes import Shape, moved


def fit_template(
    start: Sequence[Shape],
    probs: Array,
    pixel_size_um: float,
    *,
    stiffness: float = STIFFNESS,
    rounds: int = ROUNDS,
) -> Fit:
    """From a placed template, or from another frame's fit. It needs at least one cell.

    `probs` is (class, Y, X) with five or six classes, in 255ths or as floats from 0 to 1. Outlines
    are in its pixels. A nucleus that the frame does not show comes back with `seen` false.
    """
    if probs.dtype.kind == "f":
        probs = np.round(probs * 255)
    scene = Scene(np.stack([coarsen(plane, pixel_size_um) for plane in probs.astype(np.uint8)]))
    zoom = pixel_size_um / PIXEL_UM
    start = moved(start, lambda points: (points + 0.5) * zoom - 0.5)
    fit = assess(fit_elastic(start, scene, stiffness=stiffness, rounds=rounds), scene)
    return replace(fit, shapes=moved(fit.shapes, lambda points: (points + 0.5) / zoom - 0.5))
