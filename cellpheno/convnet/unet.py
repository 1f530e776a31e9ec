"""A compact U-Net, shaped for speed on a CPU."""

from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from cellpheno.arrays import Array
from cellpheno.classes import UNLABELLED
from cellpheno.convnet.augment import Examples, draw_batch
from cellpheno.convnet.balance import class_weights, pixel_weights
from cellpheno.convnet.base import Network, Sampler
from cellpheno.convnet.layer import Layer

BATCH = 12
_PAIR = {2: torch.int32, 4: torch.int64}  # a type that holds two numbers of so many bytes


class UNet(Network):
    """Four levels, at 1/2 to 1/16 of the image's resolution, joined by sums.

    Nothing runs at full resolution, where convolution costs most: the first layer has a stride,
    and the last writes 2 x 2 pixels at once.
    """

    stride = (16, 16)
    reach = (160, 160)
    tile = (1024, 1024)

    def __init__(self, classes: int, widths: tuple[int, ...] = (16, 48, 64, 96)) -> None:
        super().__init__()
        first, deepest = widths[0], widths[-1]
        self.down = nn.ModuleList([nn.Sequential(Layer(1, 32, (6, 6), 2), Layer(32, first))])
        for narrow, wide in pairwise(widths):
            self.down.append(nn.Sequential(Layer(narrow, wide, stride=2), Layer(wide, wide)))
        self.context = nn.ModuleList(
            nn.Sequential(Layer(deepest, deepest), Layer(deepest, deepest)) for _ in range(2)
        )
        self.narrow = nn.ModuleList(
            Layer(wide, narrow, (1, 1)) for narrow, wide in pairwise(widths)
        )
        outputs = (32, *widths[1:-1])
        self.up = nn.ModuleList(Layer(a, b) for a, b in zip(widths[:-1], outputs, strict=True))
        self.head = nn.Conv2d(32, 4 * classes, 1)
        # For `integer.to_integers` to replace.
        self.add: Callable[[Tensor, Tensor], Tensor] = _sum
        self.across = nn.ModuleList(nn.Identity() for _ in self.up)

    def forward(self, image: Tensor) -> Tensor:
        """Logits (N, classes, Y, X) of images (N, 1, Y, X)."""
        return functional.pixel_shuffle(self.head(self._features(image)), 2)

    def _features(self, image: Tensor) -> Tensor:
        x, skips = image, []
        for down in self.down:
            x = down(x)
            skips.append(x)
        for block in self.context:
            x = self.add(block(x), x)
        for level in reversed(range(len(self.up))):
            wider = functional.interpolate(self.narrow[level](x), scale_factor=2)
            x = self.up[level](self.add(wider, self.across[level](skips[level])))
        return x

    def in_order(self) -> list[Layer]:
        """Each layer takes the output of the one before it, alone or in a sum."""
        rising = (m for pair in zip(self.narrow[::-1], self.up[::-1], strict=True) for m in pair)
        return [layer for part in (self.down, self.context, *rising) for layer in _layers(part)]

    def summed(self) -> list[list[Layer]]:
        """The sets of layers whose outputs are added together, the finest first."""
        *skips, deepest = map(_last_layer, self.down)
        rising = zip(skips, map(_last_layer, self.narrow), strict=True)
        return [*map(list, rising), [deepest, *map(_last_layer, self.context)]]

    def sampler(self, sources: Sequence[Examples]) -> Sampler:
        by_class = class_weights(sources)

        def draw(rng: np.random.Generator) -> tuple[Array, ...]:
            images, truths = draw_batch(sources, BATCH, rng)
            return images, truths, np.stack([pixel_weights(each, by_class) for each in truths])

        return draw

    def loss(self, outputs: Tensor, *targets: Tensor) -> Tensor:
        truths, weights = targets
        losses = functional.cross_entropy(
            outputs, truths.long(), ignore_index=UNLABELLED, reduction="none"
        )
        return (losses * weights).mean()

    def probabilities(self, images: Tensor) -> Tensor:
        """As `forward`, but twice as fast from the head on: a copy moves two pixels at a time."""
        features = self._features(images).permute(0, 2, 3, 1)
        count, height, width, _ = features.shape
        folded = functional.linear(features, self.head.weight.flatten(1), self.head.bias)
        pairs = folded.view(_PAIR[folded.itemsize]).view(count, height, width, -1, 2)
        logits = pairs.permute(0, 3, 1, 4, 2).contiguous().view(folded.dtype)
        return logits.view(count, -1, 2 * height, 2 * width).softmax(1, dtype=torch.float32)


def _layers(part: nn.Module) -> list[Layer]:
    return [module for module in part.modules() if isinstance(module, Layer)]


def _last_layer(part: nn.Module) -> Layer:
    return _layers(part)[-1]


def _sum(own: Tensor, other: Tensor) -> Tensor:
    """In place of the first, unless training still needs that."""
    return own + other if own.requires_grad else own.add_(other)
