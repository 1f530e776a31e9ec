"""A simulated movie: frames, and the truth about them."""

from dataclasses import dataclass, replace
from functools import reduce
from math import ceil

import cv2
import numpy as np

from cellpheno.arrays import Array
from cellpheno.labels.draw import draw_classes
from cellpheno.simulate.embryo import Anatomy, Placed
from cellpheno.simulate.optics import Microscope, Specimen
from cellpheno.simulate.plan import Plan, wild_type

MARGIN_UM = 6.0
DEBRIS_MARGIN_UM = 14.0
SHELLS_APART_UM = 0.7
NEIGHBOUR_SEEDS = 2**32  # beyond any that a user can give


@dataclass
class Frame:
    image: Array  # 8-bit
    classes: Array
    anatomies: list[Anatomy]  # one an embryo


class Simulation:
    """A field under one microscope. Any moment can be drawn without those before it.

    Neighbours are wild type, at other stages, and lie in a row, each touching the one before.
    """

    def __init__(
        self,
        plan: Plan,
        *,
        pixel_size_um: float,
        interval_s: float,
        neighbours: int = 0,
        debris: bool = False,
        jpeg_quality: int | None = None,
    ) -> None:
        self.pixel_size_um, self.interval_s = pixel_size_um, interval_s
        self.jpeg_quality = jpeg_quality
        self.times_s = np.arange(plan.start_s, plan.end_s, interval_s)
        rng = np.random.default_rng([plan.seed, 6])
        self.embryos, size_um = _arrange(plan, neighbours, rng)
        self.drift_um_per_s = complex(*rng.uniform(-2, 2, 2)) / (plan.end_s - plan.start_s)
        size_um += 2 * (DEBRIS_MARGIN_UM if debris else MARGIN_UM) * (1 + 1j)
        self.shape = (ceil(size_um.imag / pixel_size_um), ceil(size_um.real / pixel_size_um))
        self.microscope = Microscope(plan.seed, self.shape, pixel_size_um, debris)

    def in_pixels(self, point_um: complex, time_s: float) -> tuple[float, float]:
        """Where a point of the field is in the image, x first."""
        at = (point_um + self._drift(time_s)) / self.pixel_size_um
        return at.real + (self.shape[1] - 1) / 2, at.imag + (self.shape[0] - 1) / 2

    def anatomies(self, time_s: float) -> list[Anatomy]:
        """One an embryo: a frame's truth, without the cost of its image."""
        time_s = float(time_s)  # a NumPy scalar would turn every image into float64
        (x, y), xy = self.in_pixels(0, time_s), self.microscope.xy
        field = (xy[..., 0] - x + 1j * (xy[..., 1] - y)) * self.pixel_size_um
        return [each.anatomy(time_s, field, self.pixel_size_um) for each in self.embryos]

    def frame(self, time_s: float) -> Frame:
        anatomies = self.anatomies(time_s)
        specimen = reduce(Specimen.beside, (anatomy.specimen for anatomy in anatomies))
        image = self.microscope.image(specimen, float(time_s), self._drift(time_s))
        if self.jpeg_quality is not None:
            coded = cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, self.jpeg_quality])[1]
            image = np.asarray(cv2.imdecode(coded, cv2.IMREAD_GRAYSCALE))
        drawn = [draw_classes(anatomy.regions, self.pixel_size_um) for anatomy in anatomies]
        return Frame(image, np.max(drawn, axis=0), anatomies)

    def _drift(self, time_s: float) -> complex:
        return self.drift_um_per_s * float(time_s - self.times_s[0])


def _arrange(plan: Plan, neighbours: int, rng: np.random.Generator) -> tuple[list[Placed], complex]:
    """The embryos, about the field's centre, and the width and height that they take."""

    def turn(most: float) -> complex:
        return complex(np.exp(1j * rng.uniform(-most, most)))

    embryos = [Placed(plan, 0j, turn(np.pi))]
    aside = 1j * embryos[0].heading * turn(0.5)
    for number in range(1, neighbours + 1):
        other, last = wild_type(plan.seed + number * NEIGHBOUR_SEEDS), embryos[-1]
        heading = embryos[0].heading * turn(0.6) * float(rng.choice([-1, 1]))
        new = Placed(other, 0j, heading, lead_s=rng.uniform(-100, 900))
        step = last.furthest(aside) + SHELLS_APART_UM * aside + new.furthest(aside)
        embryos.append(replace(new, centre=last.centre + step))
    ends = np.array([each.centre + each.furthest(1j**n) for each in embryos for n in range(4)])
    low, high = complex(ends.real.min(), ends.imag.min()), complex(ends.real.max(), ends.imag.max())
    return [replace(each, centre=each.centre - (low + high) / 2) for each in embryos], high - low
