"""Nikon ND2 files."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path

from nd2 import ND2File
from nd2.structures import FrameMetadata

from cellpheno.arrays import Array
from cellpheno.formats.calibration import Length
from cellpheno.formats.faults import reading
from cellpheno.formats.source import Source, split_axes, whole_part

_MAPPED_PIXELS = 2**26  # The library maps the file, so what was read stays in memory until closed.


def open_nd2(path: Path) -> Source:
    """Read an ND2's header. One of the library's frames holds every channel."""
    with reading(path), ND2File(path) as file:
        sizes, frames = dict(file.sizes), file.attributes.sequenceCount
        x, y, _ = file.voxel_size()
        names = [
            " ".join(dict.fromkeys([each.channel.name, *each.microscope.modalityFlags]))
            for each in file.metadata.channels or []
        ]
    axes = [(letter.replace("P", "R"), length) for letter, length in sizes.items()]
    stack_axes, claimed, image_axes, image_shape = split_axes(path, axes)
    channels = sizes.get("C", 1)
    notes: list[str] = []
    stack_shape = whole_part(path, claimed, frames * channels, notes)

    def read(numbers: Sequence[int]) -> Iterator[Array]:
        at_once = max(_MAPPED_PIXELS // (channels * math.prod(image_shape)), 1)
        for start in range(0, len(numbers), at_once):
            with reading(path), ND2File(path) as file:
                for number in numbers[start : start + at_once]:
                    frame, channel = divmod(number, channels)
                    yield file.read_frame(frame).reshape(channels, *image_shape)[channel].copy()

    def stamps(numbers: Sequence[int]) -> list[float]:
        with ND2File(path) as file:
            found = [file.frame_metadata(number // channels) for number in numbers]
        return [
            each.channels[0].time.relativeTimeMs / 1e3
            if isinstance(each, FrameMetadata)
            else math.nan
            for each in found
        ]

    return Source(
        *(path, stack_axes, stack_shape, image_axes, image_shape, read),
        pixel=Length(x, y, "um", "um"),
        notes=notes,
        channel_names=names,
        stamps=stamps,
    )
