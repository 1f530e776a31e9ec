"""The choices of `segment`."""

from dataclasses import dataclass
from typing import Literal

Method = Literal["watershed", "components"]


@dataclass(frozen=True)
class Settings:
    """Thresholds are probabilities of "in". Sizes are in the source's voxels."""

    method: Method = "watershed"
    threshold: float = 0.5  # of a component's voxels, or of a contact across which pieces merge
    seeds: float = 0.998
    smoothing: float = 1.5
    min_size: int = 50
    sections: bool = False  # whether slices are segmented apart, and then linked
    block: int = 128  # the side of a cube of as many voxels as are in memory
