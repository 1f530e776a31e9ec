"""Leica LIF files."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from liffile import LifFile, LifImage

from cellpheno.arrays import Array
from cellpheno.formats.calibration import Duration, Length
from cellpheno.formats.choices import choose_series
from cellpheno.formats.faults import damaged, reading
from cellpheno.formats.source import Source, split_axes

_WAVELENGTHS = "λΛ"  # of emission and of excitation


def open_lif(path: Path, position: int | None) -> Source:
    """Read the header of one series. Each tile of a series counts as a position."""
    notes: list[str] = []
    with reading(path), LifFile(path) as file:
        series = [
            (number, image, tile)
            for number, image in enumerate(file.images)
            if isinstance(image, LifImage)
            for tile in range(image.sizes.get("M", 1))
        ]
        if not series:
            raise damaged(path, "it has no image")
        names = [f"{i.path} tile {tile}" if "M" in i.sizes else i.path for _, i, tile in series]
        chosen, image, tile = series[choose_series(path, position, names, notes)]
        if image.memory_block.offset + image.memory_block.size > path.stat().st_size:
            raise damaged(path, f"it breaks off in {image.path}")
        sizes, coords, times = image.sizes, image.coords, image.timestamps
    steps = {axis: abs(float(c[1] - c[0])) for axis, c in coords.items() if len(c) > 1}
    dimensions = [axis for axis in sizes if axis != "M"]
    sweep = next((axis for axis in _WAVELENGTHS if axis in sizes and "C" not in sizes), "")
    axes = [("C" if axis == sweep else axis[0], sizes[axis]) for axis in dimensions]
    stack_axes, stack_shape, image_axes, image_shape = split_axes(path, axes)

    def place(number: int) -> dict[str, int]:
        index = map(int, np.unravel_index(number, stack_shape))
        return dict(zip(dimensions, index, strict=False)) | ({"M": tile} if "M" in sizes else {})

    def read(numbers: Sequence[int]) -> Iterator[Array]:
        with reading(path), LifFile(path) as file:
            image = file.images[chosen]
            assert isinstance(image, LifImage)
            for number in numbers:
                yield image.frame(out=None, **place(number))

    def stamps(numbers: Sequence[int]) -> list[float]:
        shape = {axis: length for axis, length in sizes.items() if axis not in image_axes}
        if times is None or len(times) != math.prod(shape.values()):
            return []
        seconds = ((times - times[0]) / np.timedelta64(1, "s")).reshape(*shape.values())
        return [seconds[tuple(at[axis] for axis in shape)] for at in map(place, numbers)]

    return Source(
        *(path, stack_axes, stack_shape, image_axes, image_shape, read),
        pixel=Length(steps.get("X", 0), steps.get("Y", 0), "m", "m"),
        interval=Duration(steps.get("T", 0), "s"),
        notes=notes,
        channel_names=[f"{metres * 1e9:.0f} nm" for metres in coords.get(sweep, ())],
        stamps=stamps,
        is_series=len(series) > 1,
    )
