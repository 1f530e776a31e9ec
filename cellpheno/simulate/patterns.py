"""Random patterns that last for a whole movie: yolk, currents, dirt and debris."""

from dataclasses import dataclass

import cv2
import numpy as np

from cellpheno.arrays import Array
from cellpheno.morphology import smooth


@dataclass
class Patterns:
    """Images of one field. Each call draws a new one."""

    rng: np.random.Generator
    xy: Array  # each pixel's coordinates
    pixel_size_um: float

    def noise(self, size_um: float) -> Array:
        """Smooth noise of unit variance, with features of about that size."""
        height, width = self.xy.shape[:2]
        spacing = 2 * size_um / self.pixel_size_um
        shape = (int(height / spacing) + 2, int(width / spacing) + 2)
        coarse = self.rng.standard_normal(shape, np.float32)
        return cv2.resize(coarse, (width, height), interpolation=cv2.INTER_CUBIC)

    def granules(self, size_um: float) -> Array:
        """Spots of that size, with no mean and unit variance."""
        rng, shape = self.rng, self.xy.shape[:2]
        counts = rng.poisson(rng.uniform(1, 4) * self.pixel_size_um**2, shape)
        spots = smooth(counts * rng.uniform(0.3, 1, shape), size_um / self.pixel_size_um)
        unit: Array = (spots - spots.mean()) / spots.std()
        return unit

    def dirt(self) -> Array:
        """Specks in and out of focus."""
        rng, dirt = self.rng, np.zeros(self.xy.shape[:2], np.float32)
        for _ in range(rng.integers(0, 12)):
            x, y = self._from_anywhere()
            spread = rng.uniform(0.3, 1.5) / self.pixel_size_um
            dirt += rng.uniform(-2.5, 2.5) * np.exp(-(x**2 + y**2) / (2 * spread**2))
        return dirt

    def debris(self, ragged_um: Array) -> Array:
        """Spacer beads, and clumps of bacteria or yolk, whose edges are so `ragged_um`."""
        rng, debris = self.rng, np.zeros(self.xy.shape[:2], np.float32)
        for _ in range(rng.integers(2, 6)):
            distance_um = np.hypot(*self._from_anywhere()) * self.pixel_size_um
            if rng.random() < 0.5:
                bead = np.sqrt(np.maximum(rng.uniform(2, 11) ** 2 - distance_um**2, 0))
                density, blur_um = rng.uniform(2, 15), rng.uniform(0.2, 1)
                debris += density * smooth(bead, blur_um / self.pixel_size_um)
            else:
                lumps = self.noise(rng.uniform(0.3, 1)) * rng.uniform(0.5, 4)
                debris += lumps * step(rng.uniform(2, 7) - distance_um + ragged_um, 1)
        return debris

    def _from_anywhere(self) -> tuple[Array, Array]:
        """How far each column and each row is from a random pixel."""
        row, column = self.rng.integers(self.xy.shape[:2]).tolist()
        return self.xy[:1, :, 0] - column, self.xy[:, :1, 1] - row


def step(distance_um: Array, width_um: Array | float) -> Array:
    """A soft step from 0 outside to 1 inside."""
    soft: Array = 0.5 + 0.5 * np.tanh(distance_um / width_um)
    return soft.astype(np.float32, copy=False)
