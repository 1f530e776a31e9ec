"""A fitted embryo with its ruler and clock. Whatever cannot be known is NaN, which spreads."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from math import nan

import numpy as np

from cellpheno import polygon
from cellpheno.arrays import Array
from cellpheno.calibration import Calibration
from cellpheno.fit.result import TEMPLATE_FIT, Embryo, Part, parts_by_frame

# Measured eggs are 48-63 µm long; the smallest and largest mutants are well within this.
PLAUSIBLE_LENGTH_UM = (30.0, 85.0)
USUAL_LENGTH_UM = 54.0
AT_EDGE_UM = 1.5  # the network may draw a wall between a nucleus and the edge that cuts it


@dataclass
class Subject:
    embryo: Embryo
    calibration: Calibration

    @cached_property
    def length_px(self) -> float:
        return float(np.hypot(*np.diff(self.embryo.poles, axis=0)[0]))

    @cached_property
    def width_px(self) -> float:
        return polygon.extent(self.embryo.shell, self.axis[::-1] * (-1, 1))

    @cached_property
    def axis(self) -> Array:
        """From the anterior to the posterior, where they are known."""
        direction: Array = (self.embryo.poles[1] - self.embryo.poles[0]) / self.length_px
        return direction

    @property
    def whole(self) -> float:
        """A factor for what needs the whole egg in view: 1 or NaN."""
        return nan if "cut_by_edge" in self.embryo.flags else 1.0

    def is_cut(self, frame: int) -> bool:
        """Whether the cells' shapes cannot be trusted in a frame."""
        return (
            "cut_by_edge" in self.embryo.frame_status[frame] or "cut_by_edge" in self.embryo.flags
        )

    def is_clipped(self, part: Part) -> bool:
        """Whether some of a part may be out of the image, so that its size and centre are wrong.

        The image's edges are level or upright, so one that cuts the cells is a side of their box.
        """
        if "cut_by_edge" not in self.embryo.frame_status[part.frame]:
            return False
        if part.kind == "cell":
            return True
        every = np.concatenate([each.outline for each in self.frames[part.frame]])
        gaps_px = (part.outline.min(0) - every.min(0), every.max(0) - part.outline.max(0))
        return bool(np.min(gaps_px) * self.rough_um < AT_EDGE_UM)

    @cached_property
    def um(self) -> float:
        """The size of a pixel, unless it is unknown or makes the egg absurd."""
        size_um, (shortest, longest) = self.calibration.pixel_size_um or nan, PLAUSIBLE_LENGTH_UM
        length_um = size_um * self.length_px
        return nan if length_um > longest or length_um * self.whole < shortest else size_um

    @property
    def rough_um(self) -> float:
        """The size of a pixel for a tolerance, which is needed even with no calibration."""
        return self.um if self.um > 0 else USUAL_LENGTH_UM / self.length_px

    @property
    def rough_s(self) -> Array:
        """Each frame's time for a window, which is needed even with no clock."""
        return self.embryo.clock_s

    @cached_property
    def tracks(self) -> dict[tuple[str, int], list[Part]]:
        """The parts of each object, by its kind and label, in the order of frames."""
        tracks = defaultdict(list)
        for part in self.embryo.parts:
            tracks[part.kind, part.label].append(part)
        return tracks

    @cached_property
    def frames(self) -> dict[int, list[Part]]:
        return parts_by_frame(self.embryo.parts)

    def named(self, kind: str, name: str) -> dict[int, Part]:
        """An object, by frame."""
        return self._by_name.get((kind, name), {})

    def nuclei_in(self, cell: str) -> dict[int, list[Part]]:
        """A cell's nuclei, in the frames in which it has any."""
        return parts_by_frame(
            part for part in self.embryo.parts if part.kind == "nucleus" and part.parent == cell
        )

    @cached_property
    def _by_name(self) -> dict[tuple[str, str], dict[int, Part]]:
        found: dict[tuple[str, str], dict[int, Part]] = defaultdict(dict)
        for part in self.embryo.parts:
            # Where a template fits badly, its names may have changed places.
            misfit = "low_confidence" in self.embryo.frame_status[part.frame]
            if self.embryo.stages[part.frame] != "past_four_cells" and not (
                misfit and TEMPLATE_FIT in self.embryo.flags
            ):
                found[part.kind, part.name][part.frame] = part
        return found

    @cached_property
    def first_daughters(self) -> tuple[str, str]:
        """AB and P1, or their neutral names."""
        return ("C1", "C2") if self.mother_of("C1") == "P0" else ("AB", "P1")

    def mother_of(self, cell: str) -> str:
        return next((part.parent for part in self.named("cell", cell).values()), "")

    def daughters_of(self, cell: str) -> list[str]:
        return [n for kind, n in self._by_name if kind == "cell" and self.mother_of(n) == cell]

    def frame_of(self, event: str, cell: str) -> int | None:
        """The frame of the cell's first such event, unless it is in doubt."""
        found = next((e for e in self.embryo.events if (e.event, e.cell) == (event, cell)), None)
        return found.frame if found and found.is_sure else None

    def time_s(self, frame: int | None) -> float:
        if frame is None:
            return nan
        return float(self.calibration.ticks[frame] * (self.calibration.interval_s or nan))

    def elapsed_s(self, start: tuple[str, str], end: tuple[str, str]) -> float:
        return self.time_s(self.frame_of(*end)) - self.time_s(self.frame_of(*start))

    def at_rest(self, part: Part) -> Array:
        """Where a part's centre would be had the egg not drifted."""
        point: Array = polygon.centre(part.outline) - self.embryo.drift[part.frame]
        return point

    def percent(self, point: Array) -> float:
        """A point at rest as percent of the egg's length, from the anterior."""
        along = float((point - self.embryo.poles[0]) @ self.axis) * self.whole
        return 100 * along / self.length_px if self.embryo.anterior_cue else nan

    def angle_deg(self, direction: Array) -> float:
        """Between a line and the long axis, from 0 to 90."""
        cosine = abs(direction @ self.axis) / np.hypot(*direction)
        return float(np.degrees(np.arccos(min(cosine, 1)))) * self.whole


def believed_pixel_size(embryos: list[Embryo], calibration: Calibration) -> float | None:
    """The stated pixel size, if it gives any embryo a plausible length."""
    return next((um for each in embryos if (um := Subject(each, calibration).um) > 0), None)


def median(values: list[float]) -> float:
    return float(np.median(values)) if values else nan
