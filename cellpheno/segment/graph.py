"""A whole volume's pieces and their contacts, gathered from its blocks."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from cellpheno.arrays import Array
from cellpheno.blocks import Block, Box
from cellpheno.runs import runs
from cellpheno.segment.pieces import Basins, Components, joined

NOWHERE = np.iinfo(np.int64).max


@dataclass
class Graph:
    """Pieces are numbered from 1. All sums are of integers, so their order makes no difference.

    Attributes:
        sizes: Each piece's voxels.
        contacts: Rows of two pieces, the faces that they share, and the sum over those faces of
            the lesser probability of "in". Each pair comes once, the lower number first.
        overlaps: The same from one section to the next, where those are segmented apart.
    """

    sizes: Array
    contacts: Array
    overlaps: Array

    def grouped(self, groups: Array) -> "Graph":
        """The graph of groups of pieces, given each piece's group."""
        sizes = np.bincount(groups, self.sizes).astype(np.int64)
        contacts, overlaps = (
            _summed(groups[rows[:, 0]], groups[rows[:, 1]], rows[:, 2], rows[:, 3])
            for rows in (self.contacts, self.overlaps)
        )
        return Graph(sizes, contacts, overlaps)


def gather(
    inside: Any, cut: Basins | Components, cores: Iterable[Box], scratch: Any
) -> tuple[Array, Graph]:
    """Cut each block, and join the pieces that go on from block to block.

    Cores come in raster order. Each is cut together with one layer of the blocks before it, and
    its pieces go to `scratch`. The array returned maps those to the graph's, which are in the
    order of their first voxels; so the graph does not depend on the blocks.
    """
    sizes, firsts, links = [np.zeros(1, int)], [np.array([-1])], [np.zeros((2, 0), int)]
    contacts, total = [_summed(*np.zeros((4, 0), int))], 0
    overlaps: list[Array] = []
    for core in cores:
        wider = tuple(slice(max(side.start - 1, 0), side.stop) for side in core)
        block, own = Block.around(wider, cut.margin, inside.shape), Block(core, wider).inner
        values = inside[block.outer]
        local, count = cut(values, block.inner)
        numbers = np.arange(total, total + count + 1)
        numbers[0] = 0
        scratch[core] = numbers.astype(np.uint32).take(local[own])
        for axis in range(3):
            both = (*own[:axis], slice(None), *own[axis + 1 :])
            found = _touching(local[both], values[block.inner][both], axis)
            found[:, :2] += total
            (overlaps if axis == 0 and cut.sections else contacts).append(found)
            if start := core[axis].start:
                face = scratch[*wider[:axis], start - 1, *wider[axis + 1 :]]
                here = numbers[local.take(0, axis)]
                links.append(_summed(face.ravel(), here.ravel(), 1, 0)[:, :2].T)
        size, first = _extents(local[own], count, core, inside.shape)
        sizes.append(size)
        firsts.append(first)
        total += count
    groups = joined(total + 1, np.concatenate(links, 1))
    first = np.full(groups.max() + 1, NOWHERE)
    np.minimum.at(first, groups, np.concatenate(firsts))
    numbers = first.argsort().argsort()[groups]
    graph = Graph(*map(np.concatenate, (sizes, contacts, overlaps or contacts[:1])))
    return numbers, graph.grouped(numbers)


def _extents(labels: Array, count: int, core: Box, shape: tuple[int, ...]) -> tuple[Array, Array]:
    """The voxels of each piece of a core, and where it begins, counted through the whole volume."""
    starts, lengths, pieces = runs(labels)
    first = np.full(count + 1, NOWHERE)
    np.minimum.at(first, pieces, starts)
    within = np.unravel_index(first[first != NOWHERE], labels.shape)
    places = [each + side.start for each, side in zip(within, core, strict=True)]
    first[first != NOWHERE] = np.ravel_multi_index(places, shape)
    return np.bincount(pieces, lengths, count + 1)[1:].astype(np.int64), first[1:]


def _touching(labels: Array, inside: Array, axis: int) -> Array:
    """Rows as in `Graph.contacts`, of the faces across one axis."""
    labels, inside = np.ascontiguousarray(labels), np.ascontiguousarray(inside)
    before, after = ((*[slice(None)] * axis, side) for side in (slice(-1), slice(1, None)))
    differ = np.zeros(labels.shape, bool)
    differ[before] = labels[before] != labels[after]
    one = np.flatnonzero(differ)
    other = one + math.prod(labels.shape[axis + 1 :])
    lesser = np.minimum(inside.take(one), inside.take(other))
    # There are millions of faces, and one number a face sorts many times as fast as rows do.
    base = int(labels.max()) + 1
    keys = np.ravel_multi_index((labels.take(one), labels.take(other), lesser), (base, base, 256))
    keys.sort()
    starts, faces, pairs = runs(keys >> 8)
    return _summed(pairs // base, pairs % base, faces, np.add.reduceat(keys & 255, starts))


def _summed(one: Array, other: Array, faces: Array | int, sums: Array | int) -> Array:
    """Rows as in `Graph.contacts`, without those of a piece with itself or with 0."""
    low, high = np.minimum(one, other).astype(np.int64), np.maximum(one, other).astype(np.int64)
    kept, base = (low > 0) & (low != high), high.max(initial=0) + 1
    keys, where = np.unique((low * base + high)[kept], return_inverse=True)
    totals = (np.bincount(where, np.broadcast_to(v, kept.shape)[kept]) for v in (faces, sums))
    return np.column_stack([*divmod(keys, base), *totals]).astype(np.int64)
