"""The likeliest spins exactly, as a minimum cut (Greig, Porteous and Seheult 1989)."""

from collections.abc import Callable

import maxflow
import numpy as np
import torch

from cellpheno.arrays import Array
from cellpheno.blocks import Block, Box
from cellpheno.errors import ContentError
from cellpheno.mean_field import coupled
from cellpheno.mrf.field import flattened

MOST_EDGES = 50_000_000  # about 3 GB
FIRST_MARGIN = 8
SETTLING_ROUNDS = 6


def min_cut(weights: Array, field: Array) -> Array:
    """Whether each voxel (Z, Y, X) is in. No weight may be negative.

    Parting two neighbours costs 2w, and going against the field 2|b|. A voxel whose field
    outweighs all its open neighbours is settled first, which keeps the graph small.
    """
    assert (weights >= 0).all()
    spins, total = np.zeros(field.shape, np.float32), field
    for _ in range(SETTLING_ROUNDS):
        sure = (spins == 0) & (np.abs(total) > _coupled(weights, spins == 0))
        spins[sure] = np.sign(total[sure])
        total = field + _coupled(weights, spins)
        if sure.mean() < 0.02:
            break
    inside, is_open = spins > 0, spins == 0
    if not (count := np.count_nonzero(is_open)):
        return inside
    half = weights.ravel()[weights.size // 2 + 1 :]
    if count * np.count_nonzero(half) > MOST_EDGES:
        raise ContentError("needs too large a graph for min-cut; give --inference anneal")
    graph, nodes = maxflow.Graph[float](), np.zeros(field.shape, np.int32)
    numbers = graph.add_nodes(count)
    nodes[is_open] = numbers + 1  # 0 is a settled voxel, or none
    nodes, steps = flattened(nodes, len(weights))
    places = np.flatnonzero(nodes)
    for weight, step in zip(half.tolist(), steps, strict=True):
        if weight and len(linked := np.flatnonzero(beside := nodes[step:][places])):
            costs = np.full(len(linked), weight)
            graph.add_edges(linked, beside[linked] - 1, costs, costs)
    graph.add_grid_tedges(numbers, total[is_open].clip(0), (-total[is_open]).clip(0))
    graph.maxflow()
    inside[is_open] = ~graph.get_grid_segments(numbers)
    return inside


def min_cut_within(
    weights: Array, field_of: Callable[[Box], Array], core: Box, shape: tuple[int, ...]
) -> Array:
    """A box of the whole volume's minimum cut.

    A margin is cut twice, with all beyond it out and all in. The whole's cut lies between those
    two, so where they agree it is known. Until they do, the margin grows.
    """
    margin = FIRST_MARGIN
    while True:
        block = Block.around(core, [margin] * 3, shape)
        rim = Block.around(block.outer, [len(weights) // 2] * 3, shape)
        field, beyond = field_of(block.outer), np.ones([s.stop - s.start for s in rim.outer], bool)
        beyond[rim.inner] = False
        if not beyond.any():
            return min_cut(weights, field)[block.inner]
        pull = _coupled(weights, beyond)[rim.inner]
        least, most = (min_cut(weights, field + sign * pull)[block.inner] for sign in (-1, 1))
        if np.array_equal(least, most):
            return least
        margin *= 2


def _coupled(weights: Array, values: Array) -> Array:
    volumes = torch.from_numpy(values.astype(np.float32))[None, None]
    return coupled(torch.from_numpy(weights), volumes)[0, 0].numpy()
