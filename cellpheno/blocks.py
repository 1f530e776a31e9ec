"""Cutting an image or a volume into blocks, each with a margin of context."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product

Box = tuple[slice, ...]


@dataclass(frozen=True)
class Block:
    core: Box  # the cores cover the whole, each voxel once
    outer: Box  # the core and its margin, as far as the whole goes

    @classmethod
    def around(cls, core: Box, margin: Sequence[int], shape: Sequence[int]) -> "Block":
        sides = zip(core, margin, shape, strict=True)
        return cls(core, tuple(slice(max(c.start - m, 0), min(c.stop + m, n)) for c, m, n in sides))

    @property
    def inner(self) -> Box:
        """The core, counted from the corner of `outer`."""
        pairs = zip(self.core, self.outer, strict=True)
        return tuple(slice(c.start - o.start, c.stop - o.start) for c, o in pairs)


def blocks(shape: Sequence[int], size: Sequence[int], margin: Sequence[int]) -> Iterator[Block]:
    """In raster order. An axis that one block would span with its margins is not cut."""
    cuts = (
        [slice(0, n)] if n <= s + 2 * m else [slice(a, min(a + s, n)) for a in range(0, n, s)]
        for n, s, m in zip(shape, size, margin, strict=True)
    )
    return (Block.around(core, margin, shape) for core in product(*cuts))


def zoomed(box: Box, zoom: int) -> Box:
    """The same box on a grid that is `zoom` times as fine."""
    return tuple(slice(side.start * zoom, side.stop * zoom) for side in box)
