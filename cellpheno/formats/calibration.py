"""Pixel sizes and intervals as files state them, and which of them to believe."""

import math
import unicodedata
from dataclasses import dataclass
from pathlib import Path

from cellpheno.errors import DataError

# An egg would be five pixels long. Print resolutions, up to 2400 dpi, all lie above this.
MAX_PIXEL_SIZE_UM = 10.0
# The mean of two sides that differ by this share is within 1% of both.
SQUARE_TOLERANCE = 0.02

_MICROMETRES = {
    1e-4: ("å", "angstrom"),
    1e-3: ("nm", "nanometer", "nanometre"),
    1.0: ("um", "μm", "μ", "\\u00b5m", "\\u03bcm", "micron", "micrometer", "micrometre"),
    1e3: ("mm", "millimeter", "millimetre"),
    1e4: ("cm", "centimeter", "centimetre"),
    25400.0: ("in", "inch", "inches"),
    1e6: ("m", "meter", "metre"),
}
_SECONDS = {
    1e-6: ("us", "μs", "\\u00b5s", "usec", "μsec", "microsecond"),
    1e-3: ("ms", "msec", "millisec", "millisecond"),
    1.0: ("s", "sec", "second"),
    60.0: ("min", "minute"),
    3600.0: ("h", "hr", "hour"),
}


@dataclass(frozen=True)
class Length:
    """The sides of a pixel, as a file states them."""

    x: float
    y: float
    x_unit: str
    y_unit: str
    z: float = 0  # from one plane to the next; zero if it is not stated
    z_unit: str = ""


@dataclass(frozen=True)
class Duration:
    """The time from one frame to the next, as a file states it."""

    value: float
    unit: str


def from_resolution(x: float, y: float, x_unit: str, y_unit: str) -> Length:
    """The pixel that goes with a resolution in pixels a unit."""
    return Length(1 / x if x else 0, 1 / y if y else 0, x_unit, y_unit)


def pixel_size_um(path: Path, stated: Length | None, notes: list[str]) -> float | None:
    """The side of a pixel, or None with the reason added to `notes`."""
    if stated is None or stated.x_unit.strip().lower() in ("", "pixel", "pixels", "px"):
        return None
    x = stated.x * _factor(stated.x_unit, _MICROMETRES)
    y = stated.y * _factor(stated.y_unit, _MICROMETRES)
    if math.isnan(x * y):
        reason = "the unit is unknown"
    elif min(x, y) <= 0:
        reason = "it is not above zero"
    elif stated.x == stated.y == 1 or (math.isclose(x, 1) and math.isclose(y, 1)):
        reason = "that is what software writes when it has no calibration"
    elif max(x, y) > MAX_PIXEL_SIZE_UM:
        reason = "that is a print resolution, not a microscope's"
    else:
        check_square(path, x, y)
        return (x + y) / 2
    notes.append(f"ignored the file's pixel size of {stated.x:g} {stated.x_unit}: {reason}")
    return None


def voxel_depth_um(stated: Length | None) -> float | None:
    """The step between slices. Software that has no calibration writes 1."""
    if stated is None or stated.z == 1:
        return None
    depth = abs(stated.z) * _factor(stated.z_unit, _MICROMETRES)
    return depth if 0 < depth < math.inf else None


def interval_s(stated: Duration | None, notes: list[str]) -> float | None:
    """The seconds between frames, or None. Zero is how files say that they do not know."""
    if stated is None or stated.value == 0:
        return None
    if 0 < seconds(stated) < math.inf:
        return seconds(stated)
    notes.append(f"ignored the file's interval of {stated.value:g} {stated.unit}: not a known time")
    return None


def seconds(stated: Duration) -> float:
    """NaN if the unit is unknown."""
    return stated.value * _factor(stated.unit, _SECONDS)


def check_square(path: Path, width: float, height: float) -> None:
    """Refuse pixels that would make every length depend on its direction."""
    if not math.isclose(width, height, rel_tol=SQUARE_TOLERANCE):
        raise DataError(
            f"{path}: its pixels are not square ({width:g} wide to {height:g} high). "
            "Resample it to square pixels, or correct its calibration."
        )


def _factor(unit: str, table: dict[float, tuple[str, ...]]) -> float:
    """What one `unit` is worth; NaN if unknown. NFKC turns the micro sign into the Greek letter."""
    name = unicodedata.normalize("NFKC", unit).strip().lower()
    for spelling in (name, name.removesuffix("s")):
        for factor, spellings in table.items():
            if spelling in spellings:
                return factor
    return math.nan
