"""What the networks for volumes share: each gives one logit a voxel, of being "in"."""

import math
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from cellpheno.convnet.augment import Examples
from cellpheno.convnet.base import Network, Sampler
from cellpheno.convnet.patches import Patches


class Restorer(Network):
    """`anisotropy` is a voxel's depth over its width. Beyond the border, every layer is zero."""

    stride: tuple[int, ...] = (1, 1, 1)
    tile: tuple[int, ...] = (96, 192, 192)
    patches = 2  # in a batch
    patch: tuple[int, ...] = (32, 32, 32)

    def __init__(self, classes: int, anisotropy: float, zoom: int = 1) -> None:
        super().__init__()
        assert classes == 2
        self.anisotropy, self.zoom = anisotropy, zoom

    def sampler(self, sources: Sequence[Examples]) -> Sampler:
        slices = max(len(source.images[0]) for source in sources)
        depth = min(self.patch[0], math.ceil(slices / self.stride[0]) * self.stride[0])
        return Patches(sources, self.patches, (depth, *self.patch[1:]), self.anisotropy, self.zoom)

    def loss(self, outputs: Tensor, *targets: Tensor) -> Tensor:
        inside, known = targets
        total = functional.binary_cross_entropy_with_logits(outputs, inside, known, reduction="sum")
        return total / known.sum().clamp(min=1)

    def padded(self, images: Tensor) -> Tensor:
        """By their mirror image, since grey would look like a membrane along the border."""
        for axis, step in enumerate(self.stride, start=2):
            if spare := -(side := images.shape[axis]) % step:
                order = np.pad(np.arange(side), (0, spare), "symmetric")
                images = images.index_select(axis, torch.from_numpy(order).to(images.device))
        return images

    def probabilities(self, images: Tensor) -> Tensor:
        inside = self(images).float().sigmoid_().contiguous()
        return torch.cat([1 - inside, inside], 1)


def shuffle(x: Tensor, factors: Sequence[int]) -> Tensor:
    """One image (N, 1, Z, Y, X), from channels that each hold one voxel of every small box."""
    count, _, *shape = x.shape
    boxes = x.movedim(1, -1).reshape(count, *shape, *factors).permute(0, 1, 4, 2, 5, 3, 6)
    return boxes.reshape(count, 1, *(n * f for n, f in zip(shape, factors, strict=True)))
