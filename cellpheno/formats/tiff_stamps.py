"""Where each dialect of TIFF keeps the time at which an image was taken."""

import math
from collections.abc import Callable, Sequence
from contextlib import closing
from datetime import datetime
from functools import partial
from xml.etree.ElementTree import Element

import numpy as np
from tifffile import TiffFile, TiffPage
from tifffile.tifffile import metaseries_description_metadata

from cellpheno.formats.calibration import Duration, seconds
from cellpheno.formats.source import Stamps
from cellpheno.formats.tiff_layout import Layout


def find_stamps(tiff: TiffFile, pixels: Element, layout: Layout) -> Stamps | None:
    """How to look up the stamps of some images; None if the dialect has none."""
    if "MicroManagerMetadata" in tiff.pages.first.tags:
        return partial(_from_pages, layout, _micro_manager)
    if pixels.find("{*}Plane[@DeltaT]") is not None:
        return partial(_from_planes, layout, pixels)
    if tiff.is_metaseries:
        return partial(_from_pages, layout, _metaseries)
    if (created := (tiff.stk_metadata or {}).get("DatetimeCreated")) is not None:
        times = (created - np.datetime64("2000")) / np.timedelta64(1, "s")
        return lambda numbers: times[list(numbers)].tolist()
    return None


def _from_planes(layout: Layout, pixels: Element, numbers: Sequence[int]) -> list[float]:
    stack = {letter: length for letter, length in layout.axes if letter not in "YXS"}
    times = np.full(list(stack.values()), np.nan)
    for plane in pixels.iterfind("{*}Plane[@DeltaT]"):
        stamp = Duration(float(plane.attrib["DeltaT"]), plane.get("DeltaTUnit", "s"))
        times[tuple(int(plane.attrib[f"The{letter}"]) for letter in stack)] = seconds(stamp)
    return [times.flat[number] for number in numbers]


def _from_pages(
    layout: Layout, stamp: Callable[[TiffPage], float], numbers: Sequence[int]
) -> list[float]:
    def of(number: int) -> float:
        if (page := layout.pages[number]) is None:
            return math.nan
        with closing(page.parent.filehandle) as file:
            file.open()
            return stamp(page.aspage())

    return [of(number) for number in numbers]


def _micro_manager(page: TiffPage) -> float:
    return float(page.tags["MicroManagerMetadata"].value.get("ElapsedTime-ms", "nan")) / 1e3


def _metaseries(page: TiffPage) -> float:
    taken: datetime = metaseries_description_metadata(page.description)["PlaneInfo"][
        "acquisition-time-local"
    ]
    return (taken - datetime(2000, 1, 1)).total_seconds()
