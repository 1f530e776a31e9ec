"""What a perfect fit of a simulated movie would say."""

from itertools import count

import numpy as np
from skimage.measure import find_contours

from cellpheno.arrays import Array
from cellpheno.fit.result import Embryo, Event, Part
from cellpheno.lineage import DAUGHTERS, NAMES
from cellpheno.morphology import smooth
from cellpheno.simulate.movie import Frame, Simulation

MOTHERS = {daughter: mother for mother, pair in DAUGHTERS.items() for daughter in pair}
SPACING_UM = 0.7  # of an outline's points


class Truth:
    """Gathers a movie's frames, in order."""

    def __init__(self, simulation: Simulation) -> None:
        self.simulation, self.frames = simulation, count()
        self.parts: list[Part] = []
        self.labels: dict[str, int] = {}
        self.shell = np.zeros((0, 2))

    def add(self, frame: Frame) -> None:
        index = next(self.frames)
        if index == 0:
            self.shell = self._outline(frame.shell)
        for label in np.unique(frame.cells[frame.cells > 0]).tolist():
            name, outline = NAMES[label - 1], self._outline(frame.cells == label)
            self.parts.append(Part(index, "cell", name, label, MOTHERS.get(name, ""), outline))
        for name, mask in frame.nuclei.items():
            label = self.labels.setdefault(name, len(self.labels) + 1)
            cell = NAMES[np.bincount(frame.cells[mask]).argmax() - 1]
            self.parts.append(Part(index, "nucleus", name, label, cell, self._outline(mask)))

    def embryo(self) -> Embryo:
        simulation, times_s = self.simulation, self.simulation.times_s
        centres = np.array([simulation.in_pixels(0, time_s) for time_s in times_s])
        half_um = simulation.plan.length_um / 2
        return Embryo(
            shell=self.shell,
            drift=centres - centres[0],
            poles=np.array([simulation.in_pixels(end, times_s[0]) for end in (-half_um, half_um)]),
            anterior_cue="given",
            stages=[""] * len(times_s),
            frame_status=["ok"] * len(times_s),
            parts=self.parts,
            events=[Event(*event) for event in simulation.events()],
            flags=[],
        )

    def _outline(self, mask: Array) -> Array:
        longest = max(find_contours(np.pad(smooth(mask, 0.5), 1), 0.499), key=len)
        step = max(min(round(SPACING_UM / self.simulation.pixel_size_um), len(longest) // 16), 1)
        outline: Array = longest[::step, ::-1].astype(np.float32) - 1
        return outline
