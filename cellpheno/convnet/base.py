"""What an architecture fills in, so that one training loop and one tiled `apply` serve it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor, nn

from cellpheno.arrays import Array
from cellpheno.convnet.augment import Examples

Sampler = Callable[[np.random.Generator], tuple[Array, ...]]


class Network(nn.Module, ABC):
    """It is made from the number of classes and, as keywords, its model's `options`.

    Images are (N, 1, Y, X) or (N, 1, Z, Y, X), and each tuple here has a number an axis.
    """

    stride: tuple[int, ...]  # sides, and the corners of tiles, must be multiples of this
    reach: tuple[int, ...]  # no output depends on a pixel further away; a multiple of the stride
    tile: tuple[int, ...]  # how much is labelled at once; a multiple of the stride
    zoom = 1  # outputs a pixel, along each axis
    optimizer = "muon"  # unless the model's settings name another
    rate = 4e-3  # of learning, at its peak
    half_precision = True  # whether bfloat16 will do, where it is faster

    @abstractmethod
    def sampler(self, sources: Sequence[Examples]) -> Sampler:
        """What draws a training batch: float images, and then whatever `loss` takes."""

    @abstractmethod
    def loss(self, outputs: Tensor, *targets: Tensor) -> Tensor:
        """Of what `forward` gave for a batch's images, in float32."""

    @abstractmethod
    def probabilities(self, images: Tensor) -> Tensor:
        """Float32 (N, class, ...), for each pixel up to the border. The caller may change them."""

    def padded(self, images: Tensor) -> Tensor:
        """Images whose sides are made up to the stride, at their far ends."""
        spare = [-side % step for side, step in zip(images.shape[2:], self.stride, strict=True)]
        return nn.functional.pad(images, [n for s in spare[::-1] for n in (0, s)])

    def constrain(self) -> None:
        """Bring the weights back to what is allowed, after a step of training."""

    @property
    def layout(self) -> torch.memory_format:
        return torch.channels_last if len(self.stride) == 2 else torch.channels_last_3d
