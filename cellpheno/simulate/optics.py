"""The DIC image of a specimen: the derivative of its optical path along the shear."""

from dataclasses import dataclass

import cv2
import numpy as np

from cellpheno.arrays import Array
from cellpheno.morphology import depth, sample, smooth


@dataclass
class Specimen:
    """What bends the light in one frame. Distances are signed, positive inside, in µm."""

    shell_um: Array
    body_um: Array
    walls: Array  # mask
    nuclei_um: Array  # to the nearest envelope, broken down or not
    rim: Array  # how sharp that envelope is, 0 to 1
    clear_um: Array  # to the edge of the zones free of granules
    polar_body_um: Array

    def beside(self, other: "Specimen") -> "Specimen":
        """Two embryos in one field: each pixel belongs to the nearer."""
        nearer = self.shell_um >= other.shell_um
        pairs = zip(vars(self).values(), vars(other).values(), strict=True)
        return Specimen(*(np.where(nearer, own, theirs) for own, theirs in pairs))


class Microscope:
    """One set of optics, one field of view and one embryo's granules, drawn from a seed."""

    def __init__(
        self, seed: int, shape: tuple[int, int], pixel_size_um: float, debris: bool
    ) -> None:
        self.seed, self.pixel_size_um = seed, pixel_size_um
        rng = np.random.default_rng([seed, 3])
        self.shear = float(rng.uniform(0, 2 * np.pi))
        self.xy = np.dstack(np.meshgrid(np.arange(shape[1]), np.arange(shape[0]))).astype("f4")
        granule_um = rng.uniform(0.17, 0.33)
        self.granules = [self._granules(rng, granule_um * size) for size in (0.8, 1.0, 1.5)]
        self.currents = [self._field(rng, 5.0) for _ in range(4)]
        self.patches = [self._field(rng, size_um) for size_um in (0.8, 3.5, 3.5)]
        self.dirt = self._dirt(rng)
        self.debris = self._debris(rng) if debris else np.zeros_like(self.dirt)

    def image(self, specimen: Specimen, time_s: float, drift_um: complex) -> Array:
        """An 8-bit frame."""
        between = np.random.default_rng([self.seed, 4]).uniform
        inside = _step(specimen.body_um, 0.15)
        texture = self._texture(specimen, time_s, drift_um, between(0.08, 0.35)) * inside
        fading = np.cos(time_s / 200) * self.patches[1] + np.sin(time_s / 200) * self.patches[2]
        wall_um = depth(~specimen.walls) * self.pixel_size_um
        wall = np.exp(-((wall_um / between(0.3, 0.7)) ** 2))
        wall = wall.astype(np.float32) * inside
        shown = wall * np.clip(1 + between(0.1, 0.6) * fading, 0, 1.6) * between(0.25, 1)
        shell_line = np.exp(-((specimen.shell_um / between(0.2, 0.4)) ** 2))
        dome = 1 - np.exp(-np.maximum(specimen.body_um, 0) / between(1.5, 8))
        # Each cell is a dome of its own, so a wall lies in a groove.
        groove = np.exp(-wall_um / between(1, 3.5)) * np.clip(1 + 0.4 * fading, 0, 2)
        dome *= 1 - 0.16 * between(0, 1) ** 1.5 * groove
        nucleus = _step(specimen.nuclei_um, between(0.2, 0.55) + 0.7 * (1 - specimen.rim))
        nucleus *= 1 + np.clip(specimen.nuclei_um, 0, 3) * between(0, 0.8)

        path = texture * (1 - between(0.4, 0.9) * wall) + self.dirt
        path += between(6, 70) * smooth(dome, between(0.4, 1) / self.pixel_size_um)
        path += between(0, 2.5) * inside
        path += between(0.6, 3) * shell_line + between(0, 2) * _step(specimen.shell_um, 0.3)
        path += between(1.5, 4) * _step(specimen.polar_body_um, 0.3)
        path -= between(0.6, 3.2) * nucleus * (0.25 + 0.75 * specimen.rim)
        path -= between(0, 1.2) * _step(specimen.clear_um, 0.8) + between(0.3, 3) * shown
        path += self.debris * _step(-2 - specimen.shell_um, 0.7)
        defocus_um = between(0, 0.45) ** 2 * (1 + np.sin(time_s / 500 + between(0, 7))) / 2
        path = smooth(path, (between(0.08, 0.2) + defocus_um) / self.pixel_size_um)

        down, across = np.gradient(path, self.pixel_size_um)
        signal = across * float(np.cos(self.shear)) + down * float(np.sin(self.shear))
        # Out of exact focus, thin things also show as lines that are bright or dark all along.
        halo = path - smooth(path, 0.6 / self.pixel_size_um)
        signal += between(-1.2, 1.2) * halo + between(-6, 6) * shown
        signal += between(-1.5, 1.5) * (shell_line + inside)
        bias = between(12, 40)
        signal = bias * np.tanh(signal / bias) + between(0, 0.4) * signal**2 / (bias + abs(signal))

        light = 1 + self.xy / self.xy.max() @ between(-0.2, 0.2, 2).astype(np.float32)
        noise = np.random.default_rng([self.seed, 5, round(time_s * 10) % 2**32])
        signal += between(0.25, 0.7) ** 2 * noise.standard_normal(signal.shape, np.float32)
        grey: Array = np.clip(light * (110 + signal * between(2.5, 6)), 0, 255).round()
        return grey.astype(np.uint8)

    def _texture(self, specimen: Specimen, time_s: float, drift_um: complex, faint: float) -> Array:
        """Layers of granules that slide on slow currents and pass in and out of focus."""
        texture = np.zeros(specimen.body_um.shape, np.float32)
        drift = np.array([drift_um.real, drift_um.imag], np.float32)
        for layer, granules in enumerate(self.granules):
            turn = time_s / 150 + 2.1 * layer
            flow_um = np.dstack(self.currents[:2]) * float(np.cos(turn))
            flow_um += np.dstack(self.currents[2:]) * float(np.sin(turn))
            moved = sample(granules, self.xy + (flow_um - drift) / self.pixel_size_um)
            texture += moved * float(np.cos(time_s / 60 + layer * np.pi / 3))
        ragged_um = specimen.clear_um + 0.35 * self.patches[0]
        free = np.maximum(
            _step(specimen.nuclei_um, 0.2) * specimen.rim, 0.8 * _step(ragged_um, 0.4)
        )
        cleared: Array = 0.85 * texture * (1 - (1 - faint) * free)
        return cleared

    def _field(self, rng: np.random.Generator, size_um: float) -> Array:
        """Smooth noise of unit variance, with features of about that size."""
        height, width = self.xy.shape[:2]
        step = 2 * size_um / self.pixel_size_um
        coarse = rng.standard_normal((int(height / step) + 2, int(width / step) + 2), np.float32)
        return cv2.resize(coarse, (width, height), interpolation=cv2.INTER_CUBIC)

    def _granules(self, rng: np.random.Generator, size_um: float) -> Array:
        shape = self.xy.shape[:2]
        counts = rng.poisson(rng.uniform(1, 4) * self.pixel_size_um**2, shape)
        spots = smooth(counts * rng.uniform(0.3, 1, shape), size_um / self.pixel_size_um)
        unit: Array = (spots - spots.mean()) / spots.std()
        return unit

    def _dirt(self, rng: np.random.Generator) -> Array:
        """Specks in and out of focus."""
        dirt = np.zeros(self.xy.shape[:2], np.float32)
        for _ in range(rng.integers(0, 12)):
            offset = self.xy - rng.integers(dirt.shape)[::-1].astype("f4")
            spread = rng.uniform(0.3, 1.5) / self.pixel_size_um
            dirt += rng.uniform(-2.5, 2.5) * np.exp(-(offset**2).sum(-1) / (2 * spread**2))
        return dirt

    def _debris(self, rng: np.random.Generator) -> Array:
        """Spacer beads, and clumps of bacteria or yolk."""
        debris = np.zeros(self.xy.shape[:2], np.float32)
        for _ in range(rng.integers(2, 6)):
            offset = self.xy - rng.integers(debris.shape)[::-1].astype("f4")
            distance_um = np.hypot(*offset.transpose(2, 0, 1)) * self.pixel_size_um
            if rng.random() < 0.5:
                height = np.sqrt(np.maximum(rng.uniform(2, 11) ** 2 - distance_um**2, 0))
                debris += rng.uniform(2, 15) * smooth(
                    height, rng.uniform(0.2, 1) / self.pixel_size_um
                )
            else:
                lumps = self._field(rng, rng.uniform(0.3, 1)) * rng.uniform(0.5, 4)
                debris += lumps * _step(rng.uniform(2, 7) - distance_um + self.patches[0], 1)
        return debris


def _step(distance_um: Array, width_um: Array | float) -> Array:
    """A soft step from 0 outside to 1 inside."""
    step: Array = 0.5 + 0.5 * np.tanh(distance_um / width_um)
    return step.astype(np.float32)
