"""TIFF files: plain, ImageJ, OME, Micro-Manager, MetaMorph and BigTIFF."""

import math
from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path

import numpy as np
from tifffile import PHOTOMETRIC, TiffFile, TiffPage

from cellpheno.arrays import Array
from cellpheno.errors import DataError
from cellpheno.formats.faults import check_size, damaged, reading
from cellpheno.formats.source import Source
from cellpheno.formats.tiff_calibration import ome_pixels, stated_interval, stated_pixel
from cellpheno.formats.tiff_layout import Layout, find_layout


def open_tiff(path: Path) -> Source:
    """Read a TIFF's headers. A palette is taken as a display table, so values are its indices."""
    with reading(path), TiffFile(path) as tiff:
        if not tiff.pages:
            raise damaged(path, "it has no image")
        page = tiff.pages.first
        ome = ome_pixels(tiff)
        claimed = math.prod(int(ome.get(f"Size{letter}", 1)) for letter in "TZC")
        check_size(path, page.imagelength, page.imagewidth, claimed)
        layout = find_layout(path, tiff)
        check_size(path, page.imagelength, page.imagewidth, layout.count)
        pixel, interval = stated_pixel(tiff, ome), stated_interval(tiff, ome)

    axes = [(letter, length) for letter, length in layout.axes if length > 1 or letter in "YX"]
    stack, image = axes[: -page.ndim], axes[-page.ndim :]
    image_axes = _image_axes(path, page, image)
    stack_shape = [length for _, length in stack]
    notes = []
    if layout.count < math.prod(stack_shape):
        notes.append(f"the header claims {math.prod(stack_shape)} images; {layout.count} are there")
        stack_shape[0] = layout.count // math.prod(stack_shape[1:])
        if not stack_shape[0]:
            raise damaged(path, notes[0])
    stack_axes = "".join(letter for letter, _ in stack)
    read = partial(_read, path, layout)
    return Source(
        path, stack_axes, tuple(stack_shape), image_axes, page.shape, read, pixel, interval, notes
    )


def _image_axes(path: Path, page: TiffPage, axes: list[tuple[str, int]]) -> str:
    """The axes of one page. Samples that are neither colour nor opacity are channels."""
    letters = "".join(letter for letter, _ in axes)
    if (
        page.imagedepth > 1
        or tuple(length for _, length in axes) != page.shape
        or letters.find("YX") != page.axes.find("YX")
    ):
        raise DataError(f"{path}: its pages are not frames. Save it with the axes TYX.")
    samples = letters.replace("YX", "")
    if samples in ("", "T", "Z", "C"):
        return letters
    colour = page.photometric in (PHOTOMETRIC.RGB, PHOTOMETRIC.YCBCR)
    opacity = page.samplesperpixel == 2 and any(page.extrasamples)
    return page.axes if colour or opacity else page.axes.replace("S", "C")


def _read(path: Path, layout: Layout, numbers: Sequence[int]) -> Iterator[Array]:
    headerless = len(layout.pages) < layout.count
    for number in numbers:
        page = layout.pages[0 if headerless else number]
        if page is None or page.keyframe is None or not any(page.databytecounts):
            raise damaged(path, f"image {number} is missing")
        key = page.keyframe
        check_size(path, key.imagelength, key.imagewidth)
        # Opened for each image, since an OME or Micro-Manager stack may span thousands of files.
        with reading(path), closing(page.parent.filehandle) as file:
            file.open()
            skip = number * key.nbytes if headerless else 0
            # Some decoders fill in what a short file lacks.
            if skip + page.dataoffsets[-1] + page.databytecounts[-1] > file.size:
                raise damaged(path, f"it breaks off in image {number}")
            if headerless:
                file.seek(page.dataoffsets[0] + skip)
                stored = np.dtype(key.dtype).newbyteorder(page.parent.byteorder)
                image = file.read_array(stored, key.size).reshape(key.shape)
            else:
                image = page.asarray()
        yield np.moveaxis(image, 0, -1) if key.axes == "SYX" else image
