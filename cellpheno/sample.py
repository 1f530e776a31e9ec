"""What a lab knows of a movie before it is analysed."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Sample:
    condition: str  # the gene that was knocked down, as a rule
    control: bool
    batch: str
    temperature_c: float | None
    pixel_size_um: float | None
    interval_s: float | None
