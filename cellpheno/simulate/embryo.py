"""One simulated embryo, where it lies in the field."""

from dataclasses import dataclass
from math import inf

import numpy as np

from cellpheno.arrays import Array
from cellpheno.labels.draw import Regions
from cellpheno.simulate.cells import lay_out_cells
from cellpheno.simulate.nuclei import Clearing, Contents, place_contents
from cellpheno.simulate.optics import Specimen
from cellpheno.simulate.plan import Plan

FAR_UM = -20.0  # a signed distance that is well outside


@dataclass
class Anatomy:
    """An embryo at one moment, as images of the whole field."""

    specimen: Specimen
    regions: Regions
    nuclei: dict[str, Array]  # the mask of each that has an envelope


@dataclass(frozen=True)
class Placed:
    """Points and directions are complex, and in µm from the field's centre."""

    plan: Plan
    centre: complex
    heading: complex  # from the anterior to the posterior
    lead_s: float = 0.0  # how far its development is ahead of the movie's clock

    def furthest(self, direction: complex) -> complex:
        """The point of the shell that lies furthest that way, from the egg's centre."""
        a, b, own = self.plan.length_um / 2, self.plan.width_um / 2, direction / self.heading
        point = complex(a * a * own.real, b * b * own.imag)
        return self.heading * point / abs(complex(a * own.real, b * own.imag))

    def events(self, times_s: Array) -> list[tuple[str, str, int]]:
        """Event, cell, and the first frame that shows it."""
        plan, times_s = self.plan, times_s + self.lead_s
        moments = [("pronuclei_appear", "P0", plan.appear_s), ("meeting", "P0", plan.meeting_s)]
        if plan.pseudocleavage_depth > 0 and len(times_s) > 1:
            half_step_s = (times_s[1] - times_s[0]) / 2
            moments.append(("pseudocleavage", "P0", plan.pseudocleavage_s - half_step_s))
        for cell, mitosis in plan.mitoses.items():
            moments += [
                ("nebd", cell, mitosis.nebd_s),
                ("furrow", cell, mitosis.furrow_s),
                ("division", cell, mitosis.closed_s if mitosis.completes else inf),
                ("furrow_regression", cell, mitosis.regress_s),
            ]
        if not plan.p0.completes:
            moments.append(("nebd", "P0", plan.ab.nebd_s))
        return [
            (event, cell, int(np.searchsorted(times_s, time_s)))
            for event, cell, time_s in sorted(moments, key=lambda moment: moment[2])
            if times_s[0] < time_s <= times_s[-1]
        ]

    def anatomy(self, time_s: float, field: Array, pixel_size_um: float) -> Anatomy:
        """`field` holds each pixel's point."""
        plan, time_s, points = self.plan, time_s + self.lead_s, (field - self.centre) / self.heading
        cells = lay_out_cells(plan, time_s, points, pixel_size_um)
        contents = place_contents(plan, time_s, points, cells)
        nearest, nuclei_um, rim = _envelopes(contents, points)
        nuclei_um = np.minimum(nuclei_um, cells.room_um - 0.6)
        clear_um = np.where(rim < 1, nuclei_um, FAR_UM)
        for clearing in contents.clearings:
            clear_um = np.maximum(clear_um, _capsule(clearing, points))
        clear_um = np.minimum(clear_um, cells.body_um - 1)

        polar_body_um = np.minimum(_polar_body(plan, points), 0.6 - cells.body_um)
        intact = (nuclei_um > 0) & (rim == 1)
        masks = {each.name: intact & (nearest == i) for i, each in enumerate(contents.nuclei)}
        return Anatomy(
            Specimen(
                cells.shell_um, cells.body_um, cells.walls, nuclei_um, rim, clear_um, polar_body_um
            ),
            Regions(cells.labels, (nearest + 1) * intact, clear_um > 0, cells.walls),
            {name: mask for name, mask in masks.items() if np.count_nonzero(mask) > 4},
        )


def _envelopes(contents: Contents, points: Array) -> tuple[Array, Array, Array]:
    """The nearest nucleus, the signed distance to its envelope, and that envelope's sharpness.

    Nuclei that overlap are pressed flat against each other.
    """
    nearest = np.full(points.shape, len(contents.nuclei))
    first, second = np.full((2, *points.shape), FAR_UM, np.float32)
    for index, nucleus in enumerate(contents.nuclei):
        own_um = nucleus.radius_um - abs(points - nucleus.centre)
        nearest[own_um > first] = index
        first, second = np.maximum(first, own_um), np.maximum(second, np.minimum(first, own_um))
    rim = np.array([nucleus.rim for nucleus in contents.nuclei] + [1], np.float32)[nearest]
    return nearest, np.minimum(first, (first - second) / 2), rim


def _polar_body(plan: Plan, points: Array) -> Array:
    """The signed distance to a small ball near the anterior tip."""
    angle, radius_um = np.random.default_rng([plan.seed, 7]).uniform([-0.2, 0], [0.2, 1.4]).tolist()
    centre = complex(np.exp(1j * angle)) * (1.5 - plan.length_um / 2)
    distance_um: Array = radius_um - abs(points - centre)
    return distance_um


def _capsule(clearing: Clearing, points: Array) -> Array:
    span = clearing.end - clearing.start
    along = np.clip(((points - clearing.start) / span).real, 0, 1) if span else 0
    distance_um: Array = clearing.radius_um - abs(points - clearing.start - along * span)
    return distance_um
