"""The coloured self-organising map (thesis, section 5.2).

A regular lattice is coloured with a template's five classes. A random pixel finds the nearest
node of its own colour, and draws it closer; other nodes move the same way, the less the further
off they are in the lattice. The step and the neighbourhood shrink as it goes on.

Pixels are drawn in batches, whose moves are averaged, and a set number of each colour: drawn
evenly, most would be cytoplasm, which already lies on its own colour. The lattice knows no
objects, so the template's outlines are carried along with it.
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
from cellpheno.morphology import erode, sample, smooth
from cellpheno.templates.mixture import squared_distances
from cellpheno.templates.scene import CLEAR_UM, Scene, pixels_of
from cellpheno.templates.shapes import Shape, mask_of, moved, numbered, of_kind, ring

SPACING_UM, MARGIN_UM = 1.0, 4.0
RESTING_RADIUS_UM = 3.5
BATCHES = 16
# The colour of a wall between cells. With the rim's own, a faint one would draw the rim inward.
BETWEEN = classes.COUNT
# Boundaries are what places an outline, so they get most of a batch.
BATCH = {
    classes.OUTSIDE: 30,
    classes.WALL: 140,
    BETWEEN: 70,
    classes.CYTOPLASM: 30,
    classes.MEMBRANE: 80,
    classes.NUCLEUS: 30,
}
STEPS = np.geomspace(1.0, 0.6, BATCHES)
NEIGHBOURHOODS_UM = np.geomspace(7.0, 1.2, BATCHES)
REACH = 2.0  # neighbourhoods; a pixel further from its node is a stray, and draws nothing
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
    shapes = [_read(shape, sample(lattice, shape.outline[None])[0], scene) for shape in in_lattice]
    cells = {cell.name: cell for cell in of_kind(shapes, "cell")}
    return [shape if shape.seen else _at_rest(shape, cells[shape.cell]) for shape in shapes]


def align(
    lattice: Array, colours: Array, pixels: dict[int, Array], random: np.random.Generator
) -> Array:
    """Move the nodes (row, column, 2) onto the `pixels` of their colours, which are x, y rows."""
    nodes = {colour: np.flatnonzero(colours == colour) for colour in BATCH}
    shared = [colour for colour in BATCH if len(nodes[colour]) and len(pixels[colour])]
    if not shared:
        return lattice
    for step, neighbourhood_um in zip(STEPS, NEIGHBOURHOODS_UM, strict=True):
        flat, batch = lattice.reshape(-1, 2), []
        for colour in shared:
            count = len(pixels[colour])
            drawn = pixels[colour].take(random.choice(count, min(count, BATCH[colour]), False), 0)
            squared = squared_distances(drawn, flat.take(nodes[colour], 0))
            batch.append((drawn, nodes[colour][squared.argmin(1)]))
        drawn, winners = map(np.concatenate, zip(*batch, strict=True))
        moves, pulls = drawn - flat[winners], np.zeros((colours.size, 3), np.float32)
        near = np.vecdot(moves, moves) * PIXEL_UM2 < (REACH * neighbourhood_um) ** 2
        np.add.at(pulls, winners[near], np.column_stack([moves, np.ones(len(moves))])[near])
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
    if len(of_kind(shapes, "cell")) > 1:
        colours[(colours == classes.WALL) & erode(colours > 0, CLEAR_UM / SPACING_UM)] = BETWEEN
    return colours


def _pixels(scene: Scene) -> dict[int, Array]:
    return {
        classes.OUTSIDE: pixels_of(~scene.body),
        classes.WALL: scene.rim_pixels,
        BETWEEN: scene.wall_pixels,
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


def _at_rest(nucleus: Shape, cell: Shape) -> Shape:
    """Round again, and in its cell. Nothing holds an unseen one, so over frames it would smear."""
    centre = nucleus.outline.mean(0)
    if polygon.distances(centre[None], cell.outline)[0]:
        centre = cell.outline.mean(0)
    return replace(
        nucleus, outline=ring(centre, RESTING_RADIUS_UM / PIXEL_UM, len(nucleus.outline))
    )


def _smoothed(outline: Array, controls: int) -> Array:
    """A boundary's pixels lie inside their object, so its edge is half a pixel further out."""
    curve = spline_along([outline], controls)[0].astype(np.float32)
    outward = -np.sign(cv2.contourArea(curve, True))
    return np.asarray(curve + 0.5 * outward * normals_of(curve), np.float32)
