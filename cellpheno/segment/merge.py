"""Joining pieces into objects. Each function gives the group of every piece."""

import heapq

import numpy as np

from cellpheno.arrays import Array
from cellpheno.segment.graph import Graph
from cellpheno.segment.pieces import joined


def agglomerate(graph: Graph, least: float, smallest: int) -> Array:
    """Merge the two groups with the faintest membrane between them, again and again.

    A contact's strength is the mean of its probability of "in", in 255ths, so a hole in a long
    membrane merges nothing. Below `least`, only groups of under `smallest` voxels are merged.
    """
    sizes = graph.sizes.tolist()
    beside: list[dict[int, tuple[int, int]]] = [{} for _ in sizes]
    queue, merged = [], []
    for a, b, faces, total in graph.contacts.tolist():
        beside[a][b] = beside[b][a] = faces, total
        queue.append((-total / faces, a, b, faces))
    heapq.heapify(queue)
    while queue:
        weakness, a, b, faces = heapq.heappop(queue)
        outdated = beside[a].get(b, (0,))[0] != faces
        if outdated or (-weakness < least and min(sizes[a], sizes[b]) >= smallest):
            continue
        if len(beside[a]) < len(beside[b]):
            a, b = b, a
        merged.append((a, b))
        sizes[a] += sizes[b]
        gone, beside[b] = beside[b], {}
        for other, (faces, total) in gone.items():
            del beside[other][b]
            if other != a:
                more_faces, more = beside[a].get(other, (0, 0))
                faces, total = faces + more_faces, total + more
                beside[a][other] = beside[other][a] = faces, total
                heapq.heappush(queue, (-total / faces, a, other, faces))
    return joined(len(sizes), np.array(merged, int).reshape(-1, 2).T)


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
