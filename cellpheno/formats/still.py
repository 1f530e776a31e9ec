"""PNG and JPEG files, which hold one image."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import imagecodecs
import numpy as np
from PIL.JpegImagePlugin import JpegImageFile
from PIL.PngImagePlugin import PngImageFile

from cellpheno.arrays import Array
from cellpheno.errors import DataError
from cellpheno.formats.calibration import from_resolution
from cellpheno.formats.faults import check_size, reading
from cellpheno.formats.source import Source


def open_still(path: Path, kind: str, *, palette_indices: bool) -> Source:
    """Read the header of a PNG or JPEG. A palette gives its colours, or else its indices."""
    # Not `Image.open`, whose own size limit would speak before ours.
    opener = PngImageFile if kind == "PNG" else JpegImageFile
    with reading(path), opener(path) as header:
        check_size(path, header.height, header.width)
        if getattr(header, "is_animated", False):
            raise DataError(f"{path}: is an animated PNG. Save it as a TIFF stack.")
        dpi = header.info.get("dpi")
        pixel = from_resolution(float(dpi[0]), float(dpi[1]), "inch", "inch") if dpi else None
        to_colour = header.mode == "CMYK" or (header.mode == "P" and not palette_indices)
        samples = 4 if to_colour else len(header.getbands())

    def decode() -> Array:
        if kind == "PNG" and header.mode in ("RGB", "RGBA"):
            return imagecodecs.png_decode(path.read_bytes())  # Pillow keeps 8 bits of 16.
        with opener(path) as image:
            return np.asarray(image.convert("RGBA") if to_colour else image)

    def read(numbers: Sequence[int]) -> Iterator[Array]:
        with reading(path):
            image = decode()
        return (image for _ in numbers)

    axes = "YXS" if samples > 1 else "YX"
    shape = (header.height, header.width, samples)[: len(axes)]
    return Source(path, "", (), axes, shape, read, pixel)
