"""Where a meta-template would lie on an egg, and the price of a fit's straying from there."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import cv2
import numpy as np

from cellpheno import polygon
from cellpheno.arrays import Array
from cellpheno.fit.evidence import PIXEL_UM
from cellpheno.templates.library import MetaTemplate, place
from cellpheno.templates.mixture import squared_distances
from cellpheno.templates.shapes import Shape, of_kind

# The price of a µm by which a cell's outline, or the distance between two of its nuclei, departs
# from the meta-template. It tells templates apart that have the same parts.
OUTLINE_STRAIN, NUCLEI_STRAIN = 1.0, 0.15


@dataclass(frozen=True)
class Pose:
    """An egg's box, as `place` takes it. Which end is the anterior is not known."""

    centre: Array
    angle_deg: float
    length: float
    width: float

    @classmethod
    def of(cls, rim: Array) -> "Pose":
        """From the points of its rim."""
        hull = cv2.convexHull(rim.astype(np.float32))[:, 0]
        axis = polygon.long_axis(hull)
        axes = np.array([axis, axis[::-1] * (-1, 1)])
        along = hull @ axes.T
        centre = (along.min(0) + along.max(0)) / 2 @ axes
        return cls(centre, float(np.degrees(np.arctan2(axis[1], axis[0]))), *np.ptp(along, axis=0))

    def homes(self, template: MetaTemplate) -> list[list[Shape]]:
        """A template placed on the egg, in each way that differs."""
        return [
            place(template, self.centre, angle_deg, self.length, width=self.width, mirrored=mirror)
            for angle_deg in (self.angle_deg, self.angle_deg + 180)
            for mirror in ([False] if template.symmetric else [False, True])
        ]


def strain_um(shapes: Sequence[Shape], home: Sequence[Shape]) -> float:
    """The price of the way from a placed meta-template to a fit of it."""
    cells = zip(of_kind(shapes, "cell"), of_kind(home, "cell"), strict=True)
    apart = [np.sqrt(abs(squared_distances(a.outline, b.outline).min(0))).mean() for a, b in cells]
    nuclei = zip(of_kind(shapes, "nucleus"), of_kind(home, "nucleus"), strict=True)
    stretches = [
        abs(_between(a, b) - _between(home_a, home_b))
        for (a, home_a), (b, home_b) in combinations(nuclei, 2)
        if a.cell == b.cell and a.seen and b.seen
    ]
    return float(OUTLINE_STRAIN * np.mean(apart) + NUCLEI_STRAIN * sum(stretches)) * PIXEL_UM


def _between(first: Shape, second: Shape) -> float:
    return float(np.hypot(*(first.outline.mean(0) - second.outline.mean(0))))
