from collections.abc import Iterator
from pathlib import Path

from cellpheno.arrays import Array


def read_masks(path: Path) -> Iterator[Array]:
    raise NotImplementedError
