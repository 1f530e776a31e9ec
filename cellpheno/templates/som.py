"""The coloured self-organising map (thesis, section 5.2).

A regular lattice is coloured with a template's five classes. A random pixel finds the nearest
node of its own colour, and draws it closer; other nodes move the same way, the less the further
off they are in the lattice. The step and the neighbourhood shrink as it goes on.

Pixels are drawn in batches, whose moves are averaged, and as many of each colour: drawn evenly,
most would be cytoplasm, which already lies on its own colour. The lattice knows no objects, so
the template's outlines are carried along with it.
"""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from cellpheno import classes, polygon
from cellpheno.arrays import Array
from cellpheno.fit.evidence import PIXEL_UM, PIXEL_UM2
from cellpheno.fit.nuclei import LEAST_AREA_UM2
from cellpheno.fit.outlines import CELL_CONTROLS, NUCLEUS_CONTROLS
from cellpheno.fit.spline import normals_of, resampled, spline_along
from cellpheno.morphology import sample, smooth
from cellpheno.templates.mixture import squared_distances
from cellpheno.templates.scene import Scene, pixels_of
from cellpheno.templates.shapes import Shape, mask_of, moved, numbered, of_kind

SPACING_UM, MARGIN_UM = 1.0, 4.0
BATCHES = 16
# Boundaries are what places an outline, so they get most of a batch.
BATCH = {
    classes.OUTSIDE: 30,
    classes.WALL: 200,
    classes.CYTOPLASM: 30,
    classes.MEMBRANE: 80,
    classes.NUCLEUS: 30,
}
STEPS = np.geomspace(1.0, 0.6, BATCHES)
NEIGHBOURHOODS_UM = np.geomspace(7.0, 1.2, BATCHES)
FAR = 1e-3  # pixels for each node: where the neighbourhood holds fewer, a node lags


def fit_som(start: Sequence[Shape], scene: Scene, random: np.random.Generator) -> list[Shape]:
    """Points are in the scene's pixels."""
    spacing, points = SPACING_UM / PIXEL_UM, np.concatenate([shape.outline for shape in start])
    corner = points.min(0) - MARGIN_UM / PIXEL_UM
    size = tuple(np.ceil((np.ptp(points, axis=0) + 2 * MARGIN_UM / PIXEL_UM) / spacing).astype(int))
    in_lattice = moved(start, lambda outline: (outline - corner) / spacing)
    colours = _coloured(in_lattice, size[::-1])
    lattice = np.moveaxis(np.indices(colours.shape)[::-1], 0, -1) * spacing + corner
    lattice = align(lattice.astype(np.float32), colours, _pixels(scene), random)
    return [_read(shape, sample(lattice, shape.outline[None])[0], scene) for shape in in_lattice]


def align(
    lattice: Array, colours: Array, pixels: dict[int, Array], random: np.random.Generator
) -> Array:
    """Move the nodes (row, column, 2) onto the `pixels` of their colours, which are x, y rows."""
    nodes = {colour: np.flatnonzero(colours == colour) for colour in BATCH}
    shared = [colour for colour in BATCH if len(nodes[colour]) and len(pixels[colour])]
    for step, neighbourhood_um in zip(STEPS, NEIGHBOURHOODS_UM, strict=True):
        flat, pulls = lattice.reshape(-1, 2), np.zeros((colours.size, 3), np.float32)
        for colour in shared:
            drawn = pixels[colour][random.integers(len(pixels[colour]), size=BATCH[colour])]
            winners = nodes[colour][squared_distances(drawn, flat[nodes[colour]]).argmin(1)]
            np.add.at(pulls, winners, np.column_stack([drawn - flat[winners], np.ones(len(drawn))]))
        pulls = smooth(pulls.reshape(*colours.shape, 3), neighbourhood_um / SPACING_UM)
        lattice = lattice + np.float32(step) * pulls[..., :2] / (pulls[..., 2:] + FAR)
    return lattice


def _coloured(shapes: Sequence[Shape], size: tuple[int, ...]) -> Array:
    colours = np.zeros(size, np.uint8)
    for kind, inside, boundary in (
        ("cell", classes.CYTOPLASM, classes.WALL),
        ("nucleus", classes.NUCLEUS, classes.MEMBRANE),
    ):
        colours[numbered(of_kind(shapes, kind), size) > 0] = inside
        for shape in of_kind(shapes, kind):
            dense = resampled(
                shape.outline, 2 * round(cv2.arcLength(shape.outline.astype(np.float32), True)) + 4
            )
            x, y = dense.round().astype(int).T
            colours[y, x] = boundary
    return colours


def _pixels(scene: Scene) -> dict[int, Array]:
    return {
        classes.OUTSIDE: pixels_of(~scene.body),
        classes.WALL: np.concatenate([scene.rim_pixels, scene.wall_pixels]),
        classes.CYTOPLASM: pixels_of(scene.deep & ~scene.wall & ~scene.nuclear),
        classes.MEMBRANE: scene.envelope_pixels,
        classes.NUCLEUS: scene.nuclear_pixels,
    }


def _read(shape: Shape, carried: Array, scene: Scene) -> Shape:
    """A nucleus is seen if it has come to lie on nuclear pixels."""
    if shape.kind == "cell":
        return replace(shape, outline=_smoothed(carried, CELL_CONTROLS))
    outline = _smoothed(carried, NUCLEUS_CONTROLS)
    covered = scene.nuclear[mask_of(outline, scene.size)]
    large = polygon.area(outline) * PIXEL_UM2 >= LEAST_AREA_UM2
    return replace(shape, outline=outline, seen=bool(large and covered.sum() > 0.6 * covered.size))


def _smoothed(outline: Array, controls: int) -> Array:
    """A boundary's pixels lie inside their object, so its edge is half a pixel further out."""
    curve = spline_along([outline], controls)[0].astype(np.float32)
    outward = -np.sign(cv2.contourArea(curve, True))
    return np.asarray(curve + 0.5 * outward * normals_of(curve), np.float32)
