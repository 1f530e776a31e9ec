"""A movie's ruler and clock."""

from dataclasses import dataclass

from cellpheno.arrays import Array


@dataclass(frozen=True)
class Calibration:
    pixel_size_um: float | None
    interval_s: float | None  # seconds a tick
    ticks: Array  # each frame's place on the clock, from 0; a missing frame leaves a gap

    @property
    def times_s(self) -> Array | None:
        return None if self.interval_s is None else self.ticks * self.interval_s
