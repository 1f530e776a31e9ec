"""A simulated movie: frames, and the truth about them."""

from dataclasses import dataclass
from math import ceil, inf

import numpy as np

from cellpheno.arrays import Array
from cellpheno.labels.draw import Regions, draw_classes
from cellpheno.simulate.cells import lay_out_cells
from cellpheno.simulate.nuclei import Clearing, Contents, place_contents
from cellpheno.simulate.optics import Microscope, Specimen
from cellpheno.simulate.plan import Plan

MARGIN_UM = 5.0
FAR_UM = -20.0  # a signed distance that is well outside


@dataclass
class Frame:
    image: Array  # 8-bit
    classes: Array
    cells: Array  # labelled by `lineage.NAMES`
    nuclei: dict[str, Array]  # the mask of each that has an envelope
    shell: Array  # mask


class Simulation:
    """One embryo under one microscope. Any moment can be drawn without those before it."""

    def __init__(self, plan: Plan, *, pixel_size_um: float, interval_s: float) -> None:
        self.plan, self.pixel_size_um, self.interval_s = plan, pixel_size_um, interval_s
        rng = np.random.default_rng([plan.seed, 6])
        self.heading = complex(np.exp(1j * rng.uniform(0, 2 * np.pi)))  # anterior to posterior
        self.drift_um = complex(*rng.uniform(-1.5, 1.5, 2))  # over the whole movie
        self.polar_body = complex(np.exp(1j * rng.uniform(-0.2, 0.2))) * (1.5 - plan.length_um / 2)
        side = ceil((plan.length_um + 2 * MARGIN_UM) / pixel_size_um)
        self.shape = (side, side)
        self.microscope = Microscope(plan.seed, self.shape, pixel_size_um)
        self.times_s = np.arange(plan.start_s, plan.end_s, interval_s)

    def events(self) -> list[tuple[str, str, int]]:
        """Event, cell, and the first frame that shows it."""
        plan = self.plan
        moments = [("pronuclei_appear", "P0", plan.appear_s), ("meeting", "P0", plan.meeting_s)]
        if plan.pseudocleavage_depth > 0:
            moments.append(("pseudocleavage", "P0", plan.pseudocleavage_s - self.interval_s / 2))
        for cell, mitosis in plan.mitoses.items():
            moments += [
                ("nebd", cell, mitosis.nebd_s),
                ("furrow", cell, mitosis.furrow_s),
                ("division", cell, mitosis.closed_s if mitosis.completes else inf),
                ("furrow_regression", cell, mitosis.regress_s),
            ]
        return [
            (event, cell, int(np.searchsorted(self.times_s, time_s)))
            for event, cell, time_s in sorted(moments, key=lambda moment: moment[2])
            if self.times_s[0] < time_s <= self.times_s[-1]
        ]

    def in_pixels(self, point_um: complex, time_s: float) -> tuple[float, float]:
        """Where a point of the egg is in the image, x first."""
        at = (point_um * self.heading + self._drift(time_s)) / self.pixel_size_um
        return at.real + (self.shape[1] - 1) / 2, at.imag + (self.shape[0] - 1) / 2

    def frame(self, time_s: float) -> Frame:
        time_s = float(time_s)  # a NumPy scalar would turn every image into float64
        x, y = self.in_pixels(0, time_s)
        xy = self.microscope.xy
        points = (xy[..., 0] - x + 1j * (xy[..., 1] - y)) * (self.pixel_size_um / self.heading)
        cells = lay_out_cells(self.plan, time_s, points, self.pixel_size_um)
        contents = place_contents(self.plan, time_s, points, cells)
        nearest, nuclei_um, rim = _envelopes(contents, points)
        nuclei_um = np.minimum(nuclei_um, cells.body_um - 0.6)
        clear_um = np.where(rim < 1, nuclei_um, FAR_UM)
        for clearing in contents.clearings:
            clear_um = np.maximum(clear_um, _capsule(clearing, points))
        clear_um = np.minimum(clear_um, cells.body_um - 1)
        polar_body_um = np.minimum(1.1 - abs(points - self.polar_body), 0.6 - cells.body_um)

        specimen = Specimen(
            cells.shell_um, cells.body_um, cells.walls, nuclei_um, rim, clear_um, polar_body_um
        )
        intact = (nuclei_um > 0) & (rim == 1)
        regions = Regions(cells.labels, (nearest + 1) * intact, clear_um > 0, cells.walls)
        masks = {n.name: intact & (nearest == i) for i, n in enumerate(contents.nuclei)}
        return Frame(
            image=self.microscope.image(specimen, time_s, self._drift(time_s)),
            classes=draw_classes(regions, self.pixel_size_um),
            cells=cells.labels.astype(np.uint8),
            nuclei={name: mask for name, mask in masks.items() if mask.sum() > 4},
            shell=cells.shell_um > 0,
        )

    def _drift(self, time_s: float) -> complex:
        return self.drift_um * (time_s - self.plan.start_s) / (self.plan.end_s - self.plan.start_s)


def _envelopes(contents: Contents, points: Array) -> tuple[Array, Array, Array]:
    """The nearest nucleus, the signed distance to its envelope, and that envelope's sharpness.

    Nuclei that overlap are pressed flat against each other.
    """
    far = np.full(points.shape, FAR_UM, np.float32)
    each = np.stack([n.radius_um - abs(points - n.centre) for n in contents.nuclei] + [far, far])
    nearest = each.argmax(0)
    first = each.max(0)
    np.put_along_axis(each, nearest[None], FAR_UM, 0)
    rim = np.array([n.rim for n in contents.nuclei] + [1, 1], np.float32)[nearest]
    return nearest, np.minimum(first, (first - each.max(0)) / 2), rim


def _capsule(clearing: Clearing, points: Array) -> Array:
    span = clearing.end - clearing.start
    along = np.clip(((points - clearing.start) / span).real, 0, 1) if span else 0
    distance_um: Array = clearing.radius_um - abs(points - clearing.start - along * span)
    return distance_um
