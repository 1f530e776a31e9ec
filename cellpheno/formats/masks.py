"""Label images that other tools made."""

import math
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from cellpheno.arrays import Array
from cellpheno.errors import DataError
from cellpheno.formats.kinds import kind_of
from cellpheno.formats.opening import open_source
from cellpheno.formats.series import find_series
from cellpheno.formats.source import all_alike


def read_masks(path: Path, planes: int = 1) -> Iterator[Array]:
    """Integer masks (Y, X), in order, from a TIFF stack, one image or a folder of them.

    A palette image gives its indices, not its colours. A lone image of as many separate planes as
    `planes` is that many masks: tifffile marks a stack of three or four as colour.
    """
    files = find_series(path).files if path.is_dir() else [path]
    return all_alike(
        (file, _labels(file, image))
        for file in files
        for image in _images(file, planes, may_be_stack=len(files) == 1)
    )


def _images(file: Path, planes: int, *, may_be_stack: bool) -> Iterator[Array]:
    if (kind := kind_of(file)) not in ("TIFF", "PNG"):
        lossy = kind in ("JPEG", "AVI", "MOV")
        cause = "JPEG and video change a mask's values" if lossy else f"is {kind}"
        raise DataError(f"{file}: {cause}. Save it as TIFF or PNG.")
    source = open_source(file, palette_indices=True)
    if len(source.stack_axes) > may_be_stack:
        raise DataError(
            f"{file}: has the axes {source.layout}. "
            "Give masks as one plain stack, or as a folder with one mask a file."
        )
    if may_be_stack and (source.stack_axes + source.image_axes, source.image_shape[0]) == (
        "SYX",
        planes,
    ):
        return iter(np.moveaxis(next(source.read([0])), -1, 0))
    return source.read(range(math.prod(source.stack_shape)))


def _labels(file: Path, image: Array) -> Array:
    if image.ndim == 3:
        colours = image[..., : 1 if image.shape[-1] == 2 else 3]  # Less any opacity.
        image = colours[..., 0]
        if (colours != image[..., None]).any():
            raise DataError(
                f"{file}: is a colour image, and labels are not guessed from colours. "
                "Save it as a grey or palette image with one value a label."
            )
    if image.dtype.kind == "f":
        if not ((image == image.round()) & (np.abs(image) < np.float64(2**31))).all():
            raise DataError(
                f"{file}: holds values that are not whole numbers. "
                "Give labels, not probabilities or a resampled mask."
            )
        return image.astype(np.int32)
    return image
