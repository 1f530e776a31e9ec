"""Elastic fitting by EM (thesis, section 5.3.2).

Each node is the mean of a Gaussian that generates pixels of its own colour: the embryo's rim, a
wall between cells, or a nuclear envelope. The E step shares the pixels among the nodes, and
estimates the Gaussians' spread. A node's desired place is the mean of its pixels. In the M step
forces drag the nodes there, while the links resist.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from cellpheno import polygon
from cellpheno.arrays import Array
from cellpheno.fit.evidence import PIXEL_UM
from cellpheno.fit.outlines import CELL_CONTROLS, NUCLEUS_CONTROLS
from cellpheno.fit.spline import normals_of, resampled, settle, spline_along
from cellpheno.templates.mixture import lifted, share, squared_distances
from cellpheno.templates.nuclei import seat_nuclei
from cellpheno.templates.scene import Scene
from cellpheno.templates.shapes import Shape, of_kind
from cellpheno.templates.springs import Springs
from cellpheno.templates.tangles import without_loops

STIFFNESS, ROUNDS = 1.0, 8
CELL_NODES, NUCLEUS_NODES = 40, 16
FIRST_SPREAD_UM, LEAST_SPREAD_UM = 5.0, 1.0
NUCLEUS_SPREAD_UM = 1.5  # a nucleus has been seated on its pixels by then
SHARED_UM = 1.5  # outlines this near each other run along one wall
PARALLEL = 0.7  # if the cosine of their angle is over this
HALF_DRAG = 0.25  # a node with so many pixels is dragged half as hard as one with plenty
UNGLUED = np.empty((0, 2), int)


def fit_elastic(
    start: Sequence[Shape], scene: Scene, *, stiffness: float = STIFFNESS, rounds: int = ROUNDS
) -> list[Shape]:
    """The cells, and then the nuclei within them. Points are in the scene's pixels."""
    cells = of_kind(start, "cell")
    outlines, spread = [cell.outline for cell in cells], FIRST_SPREAD_UM / PIXEL_UM
    # Half way, the nodes are spaced evenly again, and the links come to rest.
    for count in (rounds - rounds // 2, rounds // 2):
        nodes = np.stack([resampled(outline, CELL_NODES) for outline in outlines])
        glued = facing(nodes)
        pixels = (scene.rim_pixels[::2], scene.wall_pixels)
        nodes, spread = relax(nodes, pixels, glued, spread, stiffness, count)
        outlines = [without_loops(outline) for outline in nodes]
    cells = _settled(cells, outlines, scene.cell_edges, CELL_CONTROLS)

    nuclei = seat_nuclei(of_kind(start, "nucleus"), cells, scene)
    if seen := [nucleus for nucleus in nuclei if nucleus.seen]:
        nodes = np.stack([resampled(nucleus.outline, NUCLEUS_NODES) for nucleus in seen])
        spread = NUCLEUS_SPREAD_UM / PIXEL_UM
        nodes, _ = relax(nodes, [scene.envelope_pixels], UNGLUED, spread, stiffness, rounds // 4)
        fitted = iter(_settled(seen, list(nodes), scene.nucleus_edges, NUCLEUS_CONTROLS))
        nuclei = [next(fitted) if nucleus.seen else nucleus for nucleus in nuclei]
    return [*cells, *nuclei]


def facing(nodes: Array) -> Array:
    """For nodes (outline, node, 2): each that lies against another outline, with its opposite."""
    if len(nodes) == 1:
        return UNGLUED
    flat, count = nodes.reshape(-1, 2), nodes.shape[1]
    squared = squared_distances(flat, flat)
    for start in range(0, len(flat), count):
        squared[start : start + count, start : start + count] = np.inf
    opposite, normals = squared.argmin(1), normals_of(nodes).reshape(-1, 2)
    gaps, steps = flat[opposite] - flat, nodes - np.roll(nodes, 1, 1)
    # Nodes are not abreast, so what counts is the distance across the outline.
    near = abs(np.vecdot(gaps, normals)) * PIXEL_UM < SHARED_UM
    near &= np.vecdot(gaps, gaps) < (SHARED_UM / PIXEL_UM) ** 2 + np.vecdot(steps, steps).max() / 4
    near &= abs(np.vecdot(normals, normals[opposite])) > PARALLEL
    return np.column_stack([np.flatnonzero(near), opposite[near]])


def relax(
    nodes: Array,
    pixels: Sequence[Array],
    glued: Array,
    spread: float,
    stiffness: float,
    rounds: int,
) -> tuple[Array, float]:
    """Nodes (outline, node, 2) and their spread after some rounds.

    `pixels` are by colour: those of the free nodes, and then any of the `glued` ones.
    """
    flat, colours = nodes.reshape(-1, 2), np.zeros(nodes[..., 0].size, int)
    colours[glued] = 1
    springs = Springs(flat, [nodes.shape[1]] * len(nodes), glued, stiffness)
    members = [(np.flatnonzero(colours == c), lifted(points)) for c, points in enumerate(pixels)]
    members = [(own, points) for own, points in members if len(own) and len(points)]
    for _ in range(rounds):
        desired, mass, widest = flat.copy(), np.zeros(len(flat)), LEAST_SPREAD_UM / PIXEL_UM
        for own, points in members:
            mass[own], desired[own], found = share(points, flat[own], spread)
            widest = max(widest, found)
        # A line says nothing of where along it a node belongs, so nodes may slide.
        normals = normals_of(flat.reshape(nodes.shape)).reshape(-1, 2)
        desired = flat + np.vecdot(desired - flat, normals)[:, None] * normals
        flat, spread = springs.move(flat, desired, mass / (mass + HALF_DRAG)), min(widest, spread)
    return flat.reshape(nodes.shape), spread


def _settled(
    shapes: Sequence[Shape], outlines: Sequence[Array], edges: Array, controls: int
) -> list[Shape]:
    """The dense curves through the nodes, placed to a fraction of a pixel."""
    curves = settle(spline_along(outlines, controls), edges)
    return [
        replace(shape, outline=curve, seen=polygon.area(curve) > 0)
        for shape, curve in zip(shapes, curves, strict=True)
    ]
