"""What a perfect fit of a simulated movie would say."""

from itertools import count

import numpy as np
from skimage.measure import find_contours

from cellpheno.arrays import Array
from cellpheno.box import box_of
from cellpheno.fit.result import Embryo, Event, Part
from cellpheno.lineage import DAUGHTERS, NAMES
from cellpheno.morphology import smooth
from cellpheno.simulate.embryo import Anatomy
from cellpheno.simulate.movie import Simulation

MOTHERS = {daughter: mother for mother, pair in DAUGHTERS.items() for daughter in pair}
LABELS_AN_EMBRYO = 100
SPACING_UM = 0.7  # of an outline's points


class Truth:
    """Gathers one embryo's anatomy, frame by frame."""

    def __init__(self, simulation: Simulation, number: int) -> None:
        self.simulation, self.placed, self.frames = simulation, simulation.embryos[number], count()
        self.first_label = LABELS_AN_EMBRYO * number
        self.parts: list[Part] = []
        self.labels: dict[str, int] = {}
        self.shell = np.zeros((0, 2))

    def add(self, anatomy: Anatomy) -> None:
        index, cells = next(self.frames), anatomy.regions.cells
        if index == 0:
            self.shell = self._outline(anatomy.specimen.shell_um > 0)
        for place, name in enumerate(NAMES, start=1):
            if (mask := cells == place).any():
                label, mother = self.first_label + place, MOTHERS.get(name, "")
                self.parts.append(Part(index, "cell", name, label, mother, self._outline(mask)))
        for name, mask in anatomy.nuclei.items():
            label = self.labels.setdefault(name, self.first_label + len(self.labels) + 1)
            cell = NAMES[np.bincount(cells[mask]).argmax() - 1]
            self.parts.append(Part(index, "nucleus", name, label, cell, self._outline(mask)))

    def embryo(self) -> Embryo:
        simulation, times_s = self.simulation, self.simulation.times_s
        centres = np.array([simulation.in_pixels(0, time_s) for time_s in times_s])
        half = self.placed.heading * self.placed.plan.length_um / 2
        tips = (self.placed.centre - half, self.placed.centre + half)
        return Embryo(
            shell=self.shell,
            drift=centres - centres[0],
            poles=np.array([simulation.in_pixels(end, times_s[0]) for end in tips]),
            anterior_cue="given",
            stages=[""] * len(times_s),
            frame_status=["ok"] * len(times_s),
            confidence=np.ones(len(times_s)),
            clock_s=times_s - times_s[0],
            dents_px=np.full(len(times_s), np.nan),
            parts=self.parts,
            events=[Event(*event) for event in self.placed.events(times_s)],
            flags=[],
        )

    def _outline(self, mask: Array) -> Array:
        rows, columns = box_of(mask, margin=3)  # further than the blur reaches
        longest = max(find_contours(np.pad(smooth(mask[rows, columns], 0.5), 1), 0.499), key=len)
        step = max(min(round(SPACING_UM / self.simulation.pixel_size_um), len(longest) // 16), 1)
        outline: Array = longest[::step, ::-1] + (columns.start - 1, rows.start - 1)
        return outline.astype(np.float32)
