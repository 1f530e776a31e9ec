from dataclasses import dataclass
from pathlib import Path

from cellpheno.arrays import Array


@dataclass(frozen=True)
class Roi:
    name: str
    frame: int
    closed: bool

    def mask(self, shape: tuple[int, int]) -> Array:
        raise NotImplementedError


def read_rois(path: Path, frame_count: int) -> list[Roi]:
    raise NotImplementedError
