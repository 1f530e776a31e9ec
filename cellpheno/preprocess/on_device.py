"""`Survey.convert` for batches of tensors, which can stay on a GPU.

Resizing and blurring are linear, so each is a pair of matrices. Those are read off OpenCV's own
functions, and the two ways then differ by rounding alone.
"""

from collections.abc import Callable, Sequence
from functools import partial

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from cellpheno.arrays import Array
from cellpheno.grid import Grid
from cellpheno.preprocess import contrast, texture

Along = Callable[[Array], Array]  # acts on each row of an image by itself


class Linear:
    """A map of images (N, Y, X) that acts down the columns and along the rows."""

    def __init__(self, shape: Sequence[int], ways: Sequence[Along], device: torch.device) -> None:
        self.down, self.along = (
            torch.from_numpy(way(np.eye(side, dtype=np.float32))).to(device)
            for side, way in zip(shape, ways, strict=True)
        )
        self.shape = (self.down.shape[1], self.along.shape[1])

    def __call__(self, images: Tensor) -> Tensor:
        return self.down.T @ images @ self.along


class Converter:
    """The method `contrast`, on one grid."""

    def __init__(self, grid: Grid, device: torch.device) -> None:
        linear, shape, scale_um = partial(Linear, device=device), grid.shape, grid.scale_um
        box = (grid.bottom - grid.top, grid.right - grid.left)
        zoom = partial(cv2.resize, dsize=None, fx=1 / grid.step, fy=1, interpolation=grid.method)
        self.resample = linear(box, [zoom] * 2)
        self.blur = linear(shape, [_blur(texture.GRANULE_UM / scale_um)] * 2)
        self.to_grain, self.to_light = (
            linear(shape, [_resize(n, cv2.INTER_AREA) for n in texture.shrunk(shape, factor)])
            for factor in (scale_um / texture.CELL_UM, scale_um / contrast.LIGHT_UM)
        )
        self.soften = linear(self.to_light.shape, [_blur(contrast.LIGHT_BLUR)] * 2)
        self.enlarge = linear(self.to_light.shape, [_resize(n, cv2.INTER_LINEAR) for n in shape])

    def __call__(self, boxes: Tensor) -> Tensor:
        """8-bit working images, from the grid's `crop` of each frame."""
        images = self.resample(boxes)
        grain = _median(self.to_grain((images - self.blur(images)).abs())).flatten(1)
        level = grain.topk(texture.yolk_cells(grain.shape[1])).values[:, -1, None, None]
        blank = level <= contrast.ROUNDING * images.abs().amax((1, 2), keepdim=True)
        relief = images - self.enlarge(self.soften(_median(self.to_light(images))))
        stored = relief * (contrast.GAIN / level).masked_fill(blank, 0) + (contrast.GREY + 0.5)
        return stored.clamp(0, 255).to(torch.uint8)


def _blur(sigma: float) -> Along:
    return lambda rows: cv2.GaussianBlur(rows, (0, 1), sigma)


def _resize(length: int, method: int) -> Along:
    return lambda rows: cv2.resize(rows, (length, len(rows)), interpolation=method)


def _median(images: Tensor) -> Tensor:
    side = texture.MEDIAN_SIDE
    padded = functional.pad(images[:, None], (side // 2,) * 4, "replicate")
    return functional.unfold(padded, side).median(1).values.view(images.shape)
