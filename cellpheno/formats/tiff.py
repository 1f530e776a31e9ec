"""TIFF files: plain, ImageJ, OME, Micro-Manager, MetaMorph and BigTIFF."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path

import numpy as np
from tifffile import PHOTOMETRIC, TiffPage

from cellpheno.arrays import Array
from cellpheno.errors import DataError
from cellpheno.formats import ome
from cellpheno.formats.faults import check_size, damaged, reading
from cellpheno.formats.source import Source, whole_part
from cellpheno.formats.tiff_calibration import stated_interval, stated_pixel
from cellpheno.formats.tiff_layout import Layout, find_layout
from cellpheno.formats.tiff_stamps import find_stamps


def open_tiff(path: Path, position: int | None = None) -> Source:
    """Read a TIFF's headers. A palette is taken as a display table, so values are its indices."""
    notes: list[str] = []
    with reading(path), ome.open_whole(path, notes) as tiff:
        if not tiff.pages:
            raise damaged(path, "it has no image")
        page = tiff.pages.first
        check_size(path, page.imagelength, page.imagewidth, ome.most_images(tiff))
        layout = find_layout(path, tiff, position, notes)
        if layout.series is not None:
            page = tiff.series[layout.series].keyframe
        check_size(path, page.imagelength, page.imagewidth, layout.count)
        pixels = ome.pixels_of(tiff, layout.series or 0)
        pixel = stated_pixel(tiff, page, pixels.attrib)
        interval, stamps = stated_interval(tiff, pixels.attrib), find_stamps(tiff, pixels, layout)
        summary = (tiff.micromanager_metadata or {}).get("Summary", {})
        names = [str(name) for name in summary.get("ChNames", ome.channel_names(pixels))]

    axes = [(letter, length) for letter, length in layout.axes if length > 1 or letter in "YX"]
    stack, image = axes[: -page.ndim], axes[-page.ndim :]
    return Source(
        path,
        "".join(letter for letter, _ in stack),
        whole_part(path, tuple(length for _, length in stack), layout.count, notes),
        _image_axes(path, page, image),
        page.shape,
        partial(_read, path, layout),
        pixel,
        interval,
        notes,
        channel_names=names,
        stamps=stamps,
        is_series=layout.series is not None,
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
    # One file is open at a time, since an OME or Micro-Manager stack may span thousands.
    with ExitStack() as opened:
        for number in numbers:
            page = layout.pages[0 if headerless else number]
            if page is None or page.keyframe is None or not any(page.databytecounts):
                raise damaged(path, f"image {number} is missing")
            key, file = page.keyframe, page.parent.filehandle
            check_size(path, key.imagelength, key.imagewidth)
            with reading(path):
                if file.closed:
                    opened.close()
                    opened.enter_context(closing(file)).open()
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
