"""The `segment` stage."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from cellpheno.arrays import Array
from cellpheno.blocks import Box, blocks, zoomed
from cellpheno.labels.inout import parts
from cellpheno.segment.graph import gather
from cellpheno.segment.merge import agglomerate, link_sections
from cellpheno.segment.pieces import Basins, Components
from cellpheno.segment.settings import Settings


def find_objects(
    inside: Any, scratch: Any, settings: Settings, anisotropy: float = 1.0, zoom: int = 1
) -> Iterator[tuple[Box, Array]]:
    """Each block's place in the source's grid, and its objects, numbered from 1.

    `inside` is the probability of "in" (Z, Y, X) in 255ths, `zoom` times as fine as the source.
    `scratch` has its shape and holds uint32. Both may be datasets on disk: only a block and the
    graph of the pieces are in memory, and the result is the same for any size of block.
    """
    side, shape = max(settings.block // zoom, 1), [length // zoom for length in inside.shape]
    size = (max(side // 4, 1), 2 * side, 2 * side)  # flat, since a file is read by slices
    cores = [block.core for block in blocks(shape, size, [0] * 3)]
    least, smallest = 255 * settings.threshold, settings.min_size * zoom ** (3 - settings.sections)
    cut: Basins | Components = Components(least, settings.sections)
    if settings.method == "watershed":
        sigma = settings.smoothing * zoom
        sigmas = (0 if settings.sections else sigma / anisotropy, sigma, sigma)
        cut = Basins(255 * settings.seeds, settings.sections, sigmas)
    numbers, graph = gather(inside, cut, (zoomed(core, zoom) for core in cores), scratch)

    if settings.method == "watershed":
        groups = agglomerate(graph, least, smallest)
    else:
        kept = graph.sizes >= max(smallest, 1)
        groups = kept.cumsum() * kept
    if settings.sections:
        groups = link_sections(graph.grouped(groups))[groups]
    objects = groups[numbers].astype(np.uint32)

    for core in cores:
        fine = zoomed(core, zoom)
        labels = objects.take(scratch[fine])
        if zoom > 1:  # a voxel goes to the object of its surest part
            surest = parts(inside[fine] * (labels > 0), zoom).argmax(0)
            labels = np.take_along_axis(parts(labels, zoom), surest[None], 0)[0]
        yield core, labels
