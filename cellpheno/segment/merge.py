"""Joining pieces into objects. Each function gives the group of every piece."""

import heapq
from collections.abc import Iterator

import numpy as np

from cellpheno.arrays import Array
from cellpheno.segment.graph import Graph
from cellpheno.segment.pieces import joined

Contact = tuple[float, int, int, int, int]  # minus its strength, and a row of `Graph.contacts`


def agglomerate(graph: Graph, least: float, smallest: int) -> Array:
    """Merge the two groups with the faintest membrane between them, again and again.

    A contact's strength is the mean of its probability of "in", in 255ths, so a hole in a long
    membrane merges nothing. Below `least`, only groups of under `smallest` voxels are merged.
    """
    sizes, merged = graph.sizes.tolist(), []
    beside: list[dict[int, Contact]] = [{} for _ in sizes]
    # A heap of all the contacts would outgrow the processor's cache, so each 255th has its own.
    levels: list[list[Contact]] = [[] for _ in range(256)]
    for a, b, faces, total in zip(*graph.contacts.T.tolist(), strict=True):
        beside[a][b] = beside[b][a] = contact = (-total / faces, a, b, faces, total)
        levels[total // faces].append(contact)
    while levels:
        queue = [each for each in levels.pop() if beside[each[1]].get(each[2]) is each]
        heapq.heapify(queue)
        while queue:
            weakness, a, b, _, _ = contact = heapq.heappop(queue)
            outdated = beside[a].get(b) is not contact
            if outdated or (-weakness < least and min(sizes[a], sizes[b]) >= smallest):
                continue
            if len(beside[a]) < len(beside[b]):
                a, b = b, a
            merged.append((a, b))
            sizes[a] += sizes[b]
            for contact in _absorb(beside, a, b):
                if (level := int(-contact[0])) < len(levels):
                    levels[level].append(contact)
                else:
                    heapq.heappush(queue, contact)
    return joined(len(sizes), np.array(merged, int).reshape(-1, 2).T)


def _absorb(beside: list[dict[int, Contact]], a: int, b: int) -> Iterator[Contact]:
    """Give group b's contacts to group a, and yield each as it then is."""
    kept, gone, beside[b] = beside[a], beside[b], {}
    del kept[b], gone[a]
    for other, (_, _, _, faces, total) in gone.items():
        del beside[other][b]
        if own := kept.get(other):
            faces, total = faces + own[3], total + own[4]
        kept[other] = beside[other][a] = contact = (-total / faces, a, other, faces, total)
        yield contact


def link_sections(graph: Graph) -> Array:
    """Join profiles of adjacent sections, each the other's best match, that share half the smaller.

    Pieces are in raster order, so the lower number of a pair is in the earlier section.
    """
    rows = graph.overlaps[np.argsort(-graph.overlaps[:, 2], kind="stable")]
    above, below = (np.unique(side, return_index=True)[1] for side in rows.T[:2])
    best = np.intersect1d(above, below)
    earlier, later, shared, _ = rows[best].T
    enough = 2 * shared >= np.minimum(graph.sizes[earlier], graph.sizes[later])
    return joined(len(graph.sizes), np.stack([earlier, later])[:, enough])
