"""What is particular to the file of a volume."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from cellpheno.arrays import Array
from cellpheno.blocks import Box, zoomed
from cellpheno.classes import HALF
from cellpheno.errors import ContentError
from cellpheno.labels.inout import IN, parts
from cellpheno.store.movie import MovieFile


@dataclass(frozen=True)
class Restored:
    """Each voxel's probability of being in, in 255ths, from /probs or else from /classes.

    It is read by boxes, like an array. Its grid is `zoom` times as fine as the source's.
    """

    dataset: Any
    zoom: int

    @classmethod
    def of(cls, volume: MovieFile) -> "Restored":
        if "probs" not in volume and "classes" not in volume:
            raise ContentError(
                "has no /probs or /classes; they come from `cellpheno convnet apply` "
                "and `cellpheno mrf restore`"
            )
        name = "probs" if "probs" in volume else "classes"
        return cls(volume[name], volume.attributes(name).get("zoom", 1))

    @property
    def shape(self) -> tuple[int, ...]:
        return (len(self.dataset), *self.dataset.shape[-2:])

    def __getitem__(self, box: Box) -> Array:
        if self.dataset.ndim == 3:
            return np.asarray((self.dataset[box] == IN) * np.uint8(255))
        return np.asarray(self.dataset[box[0], IN, *box[1:]])

    def source_slice(self, z: int) -> Array:
        """Classes in the source's grid. A voxel is out if any part of it is."""
        fine = self[zoomed((slice(z, z + 1),), self.zoom)]
        return np.asarray(parts(fine, self.zoom).min(0)[0] >= HALF, np.uint8)


def anisotropy_of(volume: MovieFile) -> float:
    """A preprocessed volume's voxel depth over its width, stated or estimated."""
    return float(volume.attributes("image")["anisotropy"])
