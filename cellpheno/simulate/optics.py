"""The DIC image of a specimen: the derivative of its optical path along the shear."""

from collections.abc import Callable
from dataclasses import dataclass
from math import cos, sin

import numpy as np

from cellpheno.arrays import Array
from cellpheno.morphology import depth, sample, smooth
from cellpheno.simulate.patterns import Patterns, step

Draw = Callable[[float, float], float]  # a random number between two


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
        patterns, granule_um = Patterns(rng, self.xy, pixel_size_um), rng.uniform(0.17, 0.33)
        self.granules = [patterns.granules(granule_um * size) for size in (0.8, 1.0, 1.5)]
        self.currents = [np.dstack([patterns.noise(5.0), patterns.noise(5.0)]) for _ in range(2)]
        self.patches = [patterns.noise(size_um) for size_um in (0.8, 3.5, 3.5)]
        self.dirt = patterns.dirt()
        self.debris = patterns.debris(self.patches[0]) if debris else np.zeros_like(self.dirt)

    def image(self, specimen: Specimen, time_s: float, drift_um: complex) -> Array:
        """An 8-bit frame."""
        # Each frame draws the same settings again, so their order is part of what a seed means.
        between = np.random.default_rng([self.seed, 4]).uniform
        path, wall, lines = self._path(specimen, time_s, drift_um, between)
        down, across = np.gradient(path, self.pixel_size_um)
        signal = across * cos(self.shear) + down * sin(self.shear)
        # Out of exact focus, thin things also show as lines that are bright or dark all along.
        halo = path - smooth(path, 0.6 / self.pixel_size_um)
        signal += between(-1.2, 1.2) * halo + between(-6, 6) * wall
        signal += between(-1.5, 1.5) * lines
        bias = between(12, 40)
        signal = bias * np.tanh(signal / bias) + between(0, 0.4) * signal**2 / (bias + abs(signal))

        light = 1 + self.xy / self.xy.max() @ between(-0.2, 0.2, 2).astype(np.float32)
        noise = np.random.default_rng([self.seed, 5, round(time_s * 10) % 2**32])
        signal += between(0.25, 0.7) ** 2 * noise.standard_normal(signal.shape, np.float32)
        grey: Array = np.clip(light * (110 + signal * between(2.5, 6)), 0, 255).round()
        return grey.astype(np.uint8)

    def _path(
        self, specimen: Specimen, time_s: float, drift_um: complex, between: Draw
    ) -> tuple[Array, Array, Array]:
        """The optical path; how much of a wall shows; and the shell's line with the body."""
        inside = step(specimen.body_um, 0.15)
        texture = self._texture(specimen, time_s, drift_um, between(0.08, 0.35)) * inside
        fading = cos(time_s / 200) * self.patches[1] + sin(time_s / 200) * self.patches[2]
        wall_um = depth(~specimen.walls) * self.pixel_size_um
        wall = np.exp(-((wall_um / between(0.3, 0.7)) ** 2))
        wall = wall.astype(np.float32) * inside
        shown = wall * np.clip(1 + between(0.1, 0.6) * fading, 0, 1.6) * between(0.25, 1)
        shell_line = np.exp(-((specimen.shell_um / between(0.2, 0.4)) ** 2))
        dome = 1 - np.exp(-np.maximum(specimen.body_um, 0) / between(1.5, 8))
        # Each cell is a dome of its own, so a wall lies in a groove.
        groove = np.exp(-wall_um / between(1, 3.5)) * np.clip(1 + 0.4 * fading, 0, 2)
        dome *= 1 - 0.16 * between(0, 1) ** 1.5 * groove
        nucleus = step(specimen.nuclei_um, between(0.2, 0.55) + 0.7 * (1 - specimen.rim))
        nucleus *= 1 + np.clip(specimen.nuclei_um, 0, 3) * between(0, 0.8)

        path = texture * (1 - between(0.4, 0.9) * wall) + self.dirt
        path += between(6, 70) * smooth(dome, between(0.4, 1) / self.pixel_size_um)
        path += between(0, 2.5) * inside
        path += between(0.6, 3) * shell_line + between(0, 2) * step(specimen.shell_um, 0.3)
        path += between(1.5, 4) * step(specimen.polar_body_um, 0.3)
        path -= between(0.6, 3.2) * nucleus * (0.25 + 0.75 * specimen.rim)
        path -= between(0, 1.2) * step(specimen.clear_um, 0.8) + between(0.3, 3) * shown
        path += self.debris * step(-2 - specimen.shell_um, 0.7)
        defocus_um = between(0, 0.45) ** 2 * (1 + np.sin(time_s / 500 + between(0, 7))) / 2
        path = smooth(path, (between(0.08, 0.2) + defocus_um) / self.pixel_size_um)
        return path, shown, shell_line + inside

    def _texture(self, specimen: Specimen, time_s: float, drift_um: complex, faint: float) -> Array:
        """Layers of granules that slide on slow currents and pass in and out of focus."""
        texture = np.zeros(specimen.body_um.shape, np.float32)
        # A whole row of it, since NumPy is slow to broadcast a pair.
        drift = np.tile(np.array([drift_um.real, drift_um.imag], np.float32), (self.xy.shape[1], 1))
        for layer, granules in enumerate(self.granules):
            turn = time_s / 150 + 2.1 * layer
            flow_um = self.currents[0] * cos(turn)
            flow_um += self.currents[1] * sin(turn)
            moved = sample(granules, self.xy + (flow_um - drift) / self.pixel_size_um)
            texture += moved * cos(time_s / 60 + layer * np.pi / 3)
        ragged_um = specimen.clear_um + 0.35 * self.patches[0]
        free = np.maximum(step(specimen.nuclei_um, 0.2) * specimen.rim, 0.8 * step(ragged_um, 0.4))
        cleared: Array = 0.85 * texture * (1 - (1 - faint) * free)
        return cleared
