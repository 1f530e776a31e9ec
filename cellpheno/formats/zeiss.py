"""Zeiss CZI files."""

import warnings
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np
from czifile import CziFile  # type: ignore[import-untyped]
from czifile.czifile import DECOMPRESS  # type: ignore[import-untyped]

from cellpheno.arrays import Array
from cellpheno.errors import DataError
from cellpheno.formats.calibration import Length
from cellpheno.formats.choices import choose_series
from cellpheno.formats.faults import damaged, reading
from cellpheno.formats.source import Source, split_axes, whole_part

_DIMENSIONS = "Metadata/Information/Image/Dimensions"
_STACK = "TZCRIBHV"  # All but the scene, the tile and the image's own axes.


@contextmanager
def _opened(path: Path) -> Iterator[tuple[Any, list[Any]]]:
    """The file and its blocks, less those of its pyramid."""
    with reading(path), CziFile(str(path)) as file:
        with warnings.catch_warnings(action="error", category=UserWarning):
            blocks = file.subblock_directory  # Of a cut file, the library only warns.
        yield file, [block for block in blocks if block.stored_shape == block.shape]


def _start(block: Any, axes: str) -> tuple[int, ...]:
    starts = dict(zip(block.axes, block.start, strict=True))
    return tuple(starts.get(axis, 0) for axis in axes)


def open_czi(path: Path, position: int | None) -> Source:
    """Read the header of one scene. Its tiles are put together by their stated places."""
    notes: list[str] = []
    with _opened(path) as (file, blocks):
        xml = ElementTree.fromstring(file.metadata())
        if any(block.compression not in DECOMPRESS for block in blocks):
            raise DataError(f"{path}: its compression is not read. Save it uncompressed in ZEN.")
        scenes = sorted({_start(block, "S") for block in blocks})
        names = {s.get("Index"): s.get("Name", "") for s in xml.iterfind(f"{_DIMENSIONS}/S//Scene")}
        labels = [names.get(str(index), "") for (index,) in scenes]
        scene = scenes[choose_series(path, position, labels, notes)]
        tiles = defaultdict(list)
        for number, block in sorted(enumerate(blocks), key=lambda each: each[1].mosaic_index or 0):
            if _start(block, "S") == scene:
                tiles[_start(block, _STACK)].append(number)
        own = [blocks[number] for numbers in tiles.values() for number in numbers]
        corners = np.array([_start(block, "YX") for block in own])
        corner = corners.min(axis=0)
        height, width = (corners + [block.shape[-3:-1] for block in own]).max(axis=0) - corner
        x, y = (xml.findtext(f"Metadata/Scaling//Distance[@Id='{a}']/Value") for a in "XY")
        pixel = Length(float(x), float(y or x), "m", "m") if x else None
    first, last = np.min(list(tiles), axis=0), np.max(list(tiles), axis=0)
    full = last - first + 1
    axes = [*zip(_STACK.replace("R", "Q"), full.tolist(), strict=True)]
    axes += [("Y", int(height)), ("X", int(width)), ("S", max(block.shape[-1] for block in own))]
    stack_axes, claimed, image_axes, image_shape = split_axes(path, axes)

    def tiles_of(number: int) -> list[int]:
        if found := tiles.get(tuple(first + np.unravel_index(number, full))):
            return found
        raise damaged(path, f"image {number} is missing")

    def read(numbers: Sequence[int]) -> Iterator[Array]:
        with _opened(path) as (_, blocks):
            for number in numbers:
                yield _stitched([blocks[tile] for tile in tiles_of(number)], corner, image_shape)

    def stamps(numbers: Sequence[int]) -> list[float]:
        with _opened(path) as (file, blocks):
            for attachment in file.attachment_directory:
                if attachment.name == "TimeStamps" and "T" in stack_axes:
                    times = attachment.data_segment().data()
                    if len(times) == full[0]:
                        return [times[np.unravel_index(number, full)[0]] for number in numbers]
            tags = [blocks[tiles_of(n)[0]].data_segment().metadata()["Tags"] for n in numbers]
        return [datetime.fromisoformat(each["AcquisitionTime"]).timestamp() for each in tags]

    # An acquisition that was stopped early lacks images at its end only.
    count = int(np.ravel_multi_index(tuple(max(tiles) - first), full)) + 1
    return Source(
        *(path, stack_axes, whole_part(path, claimed, count, notes), image_axes, image_shape, read),
        pixel=pixel,
        notes=notes,
        channel_names=[
            f"{channel.get('Name', '')} {channel.findtext('ContrastMethod', '')}".strip()
            for channel in xml.iterfind(f"{_DIMENSIONS}/Channels/Channel")
        ],
        stamps=stamps,
        is_series=len(scenes) > 1,
    )


def _stitched(blocks: list[Any], corner: Array, shape: tuple[int, ...]) -> Array:
    tiles = [block.data_segment().data().reshape(block.shape[-3:]) for block in blocks]
    image = np.zeros((*shape[:2], tiles[0].shape[-1]), tiles[0].dtype)
    for block, tile in zip(blocks, tiles, strict=True):
        y, x = _start(block, "YX") - corner
        image[y : y + tile.shape[0], x : x + tile.shape[1]] = tile
    return image
