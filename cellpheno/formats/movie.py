"""What a user asks of a movie file, and what comes back."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from cellpheno.arrays import Array


@dataclass(frozen=True)
class Selection:
    """The options of the same names. Indices count from 0."""

    axes: str | None = None
    channel: int | None = None
    plane: int | None = None
    frames: slice = field(default_factory=lambda: slice(None))
    dataset: str | None = None
    position: int | None = None

    @property
    def is_volume(self) -> bool:
        """Whether every plane is wanted: Z is named, with no time and no choice of one plane."""
        letters = (self.axes or "").upper()
        return "Z" in letters and "T" not in letters and self.plane is None


@dataclass
class Movie:
    """A movie that is open for one pass.

    Attributes:
        frames: Grey frames (Y, X) of one shape and type, with the source's values in native byte
            order. They are read on demand, so a damaged file raises `DataError` from here.
        pixel_size_um: None where the source does not say, or cannot be believed.
        interval_s: Seconds a tick of the source's clock, whatever the step of the selection.
        ticks: Given how many frames were read, their places on the source's clock, from 0.
            They always go up, and are floats if they come from time stamps.
        notes: What the user should be told: a gap, a choice made, a calibration ignored.
        counts: Where the ticks come from time stamps, the whole ticks that they replace.
        stamps_note: What to tell the user if that clock is used.
        is_volume: Whether the frames are slices, one above another.
        voxel_depth_um: From one of the source's slices to the next, if it says.
    """

    frames: Iterator[Array]
    pixel_size_um: float | None
    interval_s: float | None
    ticks: Callable[[int], Array]
    notes: list[str]
    counts: Array | None = None
    stamps_note: str | None = None
    is_volume: bool = False
    voxel_depth_um: float | None = None
