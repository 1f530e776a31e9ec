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
from cellpheno.templates.mixture import share, squared_distances
from cellpheno.templates.nuclei import seat_nuclei
from cellpheno.templates.scene import Scene
from cellpheno.templates.shapes import Shape, of_kind
from cellpheno.templates.springs import Springs

STIFFNESS, ROUNDS = 1.0, 8
CELL_NODES, NUCLEUS_NODES = 40, 16
FIRST_SPREAD_UM, LEAST_SPREAD_UM = 5.0, 1.0
NUCLEUS_SPREAD_UM = 1.5  # a nucleus has been seated on its pixels by then
SHARED_UM = 1.5  # outlines this near each other run along one wall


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
        colours = np.isin(np.arange(nodes[..., 0].size), glued).astype(int)
        pixels = (scene.rim_pixels[::2], scene.wall_pixels)
        nodes, spread = relax(nodes, colours, pixels, glued, spread, stiffness, count)
        outlines = list(nodes)
    cells = _settled(cells, outlines, scene.cell_edges, CELL_CONTROLS)

    nuclei = seat_nuclei(of_kind(start, "nucleus"), cells, scene)
    if seen := [nucleus for nucleus in nuclei if nucleus.seen]:
        nodes = np.stack([resampled(nucleus.outline, NUCLEUS_NODES) for nucleus in seen])
        colours, unglued = np.zeros(nodes[..., 0].size, int), np.empty((0, 2), int)
        spread, pixels_of_all = NUCLEUS_SPREAD_UM / PIXEL_UM, [scene.envelope_pixels]
        nodes, _ = relax(nodes, colours, pixels_of_all, unglued, spread, stiffness, rounds // 4)
        fitted = iter(_settled(seen, list(nodes), scene.nucleus_edges, NUCLEUS_CONTROLS))
        nuclei = [next(fitted) if nucleus.seen else nucleus for nucleus in nuclei]
    return [*cells, *nuclei]


def facing(nodes: Array) -> Array:
    """For nodes (outline, node, 2): each that lies against another outline, with its opposite."""
    flat, owner = nodes.reshape(-1, 2), np.repeat(np.arange(len(nodes)), nodes.shape[1])
    squared = np.where(owner[:, None] == owner, np.inf, squared_distances(flat, flat))
    opposite = squared.argmin(1)
    # Nodes are not abreast, so what counts is the distance across the outline.
    normals = normals_of(nodes).reshape(-1, 2)
    across = np.abs(((flat[opposite] - flat) * normals).sum(1))
    step = np.linalg.norm(nodes - np.roll(nodes, 1, 1), axis=-1).max()
    near = (across * PIXEL_UM < SHARED_UM) & (
        squared.min(1) < (SHARED_UM / PIXEL_UM) ** 2 + step**2 / 4
    )
    near &= np.abs((normals * normals[opposite]).sum(1)) > 0.7
    return np.column_stack([np.flatnonzero(near), opposite[near]])


def relax(
    nodes: Array,
    colours: Array,
    pixels: Sequence[Array],
    glued: Array,
    spread: float,
    stiffness: float,
    rounds: int,
) -> tuple[Array, float]:
    """Nodes (outline, node, 2) and their spread after some rounds. `pixels` are by colour."""
    flat = nodes.reshape(-1, 2)
    springs = Springs(flat, [nodes.shape[1]] * len(nodes), glued, stiffness)
    for _ in range(rounds):
        desired, drag, spreads = flat.copy(), np.zeros(len(flat)), [LEAST_SPREAD_UM / PIXEL_UM]
        for colour, points in enumerate(pixels):
            if (own := colours == colour).any() and len(points):
                mass, desired[own], variance = share(points, flat[own], np.array([spread**2]))
                drag[own] = mass / (mass + 0.25)
                spreads.append(np.sqrt(mass @ variance / max(mass.sum(), 1e-9)))
        # A line says nothing of where along it a node belongs, so nodes may slide.
        normals = normals_of(flat.reshape(nodes.shape)).reshape(-1, 2)
        desired = flat + ((desired - flat) * normals).sum(1, keepdims=True) * normals
        flat, spread = springs.move(flat, desired, drag), min(max(spreads), spread)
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
