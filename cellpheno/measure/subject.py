"""A fitted embryo with its ruler and clock. Whatever cannot be known is None."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cellpheno import polygon
from cellpheno.arrays import Array
from cellpheno.calibration import Calibration
from cellpheno.fit.result import Embryo, Part

# Measured eggs are 48-63 µm long; the smallest and largest mutants are well within this.
PLAUSIBLE_LENGTH_UM = (30.0, 85.0)


@dataclass
class Subject:
    embryo: Embryo
    calibration: Calibration

    @cached_property
    def length_px(self) -> float:
        return float(np.hypot(*np.diff(self.embryo.poles, axis=0)[0]))

    @cached_property
    def axis(self) -> Array:
        """From the anterior to the posterior, where they are known."""
        direction: Array = (self.embryo.poles[1] - self.embryo.poles[0]) / self.length_px
        return direction

    @property
    def whole(self) -> bool:
        return "cut_by_edge" not in self.embryo.flags

    @cached_property
    def pixel_size_um(self) -> float | None:
        """The pixel size, unless it makes the egg absurd."""
        size_um = self.calibration.pixel_size_um
        shortest, longest = PLAUSIBLE_LENGTH_UM
        if size_um is None or not shortest * self.whole <= size_um * self.length_px <= longest:
            return None
        return size_um

    @cached_property
    def tracks(self) -> dict[tuple[str, int], list[Part]]:
        """The parts of each object, by its kind and label, in the order of frames."""
        tracks = defaultdict(list)
        for part in self.embryo.parts:
            tracks[part.kind, part.label].append(part)
        return tracks

    def named(self, kind: str, name: str) -> dict[int, Part]:
        return {p.frame: p for p in self.embryo.parts if (p.kind, p.name) == (kind, name)}

    def frame_of(self, event: str, cell: str) -> int | None:
        """The frame of the cell's first such event."""
        return next(
            (e.frame for e in self.embryo.events if (e.event, e.cell) == (event, cell)), None
        )

    def time_s(self, frame: int | None) -> float | None:
        if frame is None or self.calibration.interval_s is None:
            return None
        return float(self.calibration.ticks[frame] * self.calibration.interval_s)

    def elapsed_s(self, start: tuple[str, str], end: tuple[str, str]) -> float | None:
        first, last = (self.time_s(self.frame_of(*event)) for event in (start, end))
        return None if first is None or last is None else last - first

    def in_um(self, pixels: float, power: int = 1) -> float | None:
        return None if self.pixel_size_um is None else pixels * self.pixel_size_um**power

    def at_rest(self, part: Part) -> Array:
        """Where a part's centre would be had the egg not drifted."""
        point: Array = polygon.centre(part.outline) - self.embryo.drift[part.frame]
        return point

    def percent(self, point: Array) -> float | None:
        """A point at rest as percent of the egg's length, from the anterior."""
        if not self.embryo.anterior_cue or not self.whole:
            return None
        return float(100 * (point - self.embryo.poles[0]) @ self.axis / self.length_px)


def believed_pixel_size(embryos: list[Embryo], calibration: Calibration) -> float | None:
    """The stated pixel size, if it gives any embryo a plausible length."""
    sizes = (Subject(embryo, calibration).pixel_size_um for embryo in embryos)
    return next(filter(None, sizes), None)
