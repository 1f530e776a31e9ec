"""A U-Net for volumes, shaped for speed on a CPU."""

import math

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from cellpheno.blocks import blocks, zoomed
from cellpheno.convnet.layer import Layer
from cellpheno.convnet.restorer import Restorer, shuffle

WIDTHS = (32, 48, 64, 96)
FINE_WIDTH = 64
HEAD_GAIN = 4  # the logits must grow to several units within a short run
POINT = (1, 1, 1)
PATCH_VOXELS = 40**3
TILE_VOXELS = 256**3
SLAB = 8  # cells along Z for which the last layers run at once; a tile of them takes a gigabyte


class UNet3D(Restorer):
    """Levels at 1/2 to 1/8 of the resolution, joined by sums; for thick slices, to 1/16.

    Nothing runs at full resolution: the first layer has a stride, and the last writes a small box
    of voxels at once. A level halves Z only where that brings its cells nearer to cubes, and its
    filters span slices only where its cells are at most about three times as deep as wide.
    A second look at the image, just before the last layers, places the boundaries to the voxel.
    """

    patches = 2
    rate = 1e-2

    def __init__(self, classes: int, anisotropy: float, zoom: int = 1) -> None:
        super().__init__(classes, anisotropy, zoom)
        widths = WIDTHS if anisotropy > 2**1.5 else WIDTHS[:-1]
        self.down, self.narrow, self.up = nn.ModuleList(), nn.ModuleList(), nn.ModuleList()
        self.steps: list[tuple[int, ...]] = []
        cell, reach = np.ones(3, int), np.zeros(3, int)  # in voxels

        def layers(*counts: int) -> nn.Sequential:
            size = (3 if anisotropy * cell[0] < 3.2 * cell[1] else 1, 3, 3)
            reach[:] += (len(counts) - 1) * cell * (np.array(size) // 2)
            return nn.Sequential(*map(Layer, counts, counts[1:], [size] * len(counts)))

        for level, (inputs, width) in enumerate(zip((1, *widths), widths, strict=False)):
            step = (2 if anisotropy * cell[0] < 2**0.5 * cell[1] else 1, 2, 2)
            first = (4 if step[0] == 2 else 3, 6, 6)
            size = (2 * step[0] - 1, 3, 3) if level else first
            reach += cell * (np.array(size) // 2)
            cell *= step
            self.steps.append(step)
            self.down.append(nn.Sequential(Layer(inputs, width, size, step), layers(width, width)))
            if width == widths[-1]:
                self.context = layers(width, width, width)
            else:
                self.narrow.append(Layer(widths[level + 1], width, POINT))
                self.up.append(layers(width, width))
        self.box = tuple(zoom * side for side in self.steps[0])
        self.fine = Layer(1, FINE_WIDTH, (2 + self.steps[0][0], 4, 4), self.steps[0])
        self.widen = Layer(widths[0], FINE_WIDTH, POINT)
        self.mix = Layer(FINE_WIDTH, FINE_WIDTH, POINT)
        self.head = nn.Conv3d(FINE_WIDTH, math.prod(self.box), 1)
        nn.init.zeros_(self.head.weight)

        def multiple(lengths: object) -> tuple[int, ...]:
            return tuple((np.ceil(np.asarray(lengths) / cell - 0.01) * cell).astype(int).tolist())

        flat = np.array([1 / anisotropy, 1, 1]) * anisotropy ** (1 / 3)  # a cube in space
        self.stride, self.reach = multiple(1), multiple(reach)
        self.patch = multiple(np.maximum(flat * PATCH_VOXELS ** (1 / 3) - cell / 2, 4))
        self.tile = multiple(flat * TILE_VOXELS ** (1 / 3) / zoom)

    def forward(self, image: Tensor) -> Tensor:
        skips = [self.down[0](image)]
        for down in self.down[1:]:
            skips.append(down(skips[-1]))
        x = skips.pop()
        x = x + self.context(x)
        for narrow, up in zip(self.narrow[::-1], self.up[::-1], strict=True):
            x = up(functional.interpolate(narrow(x), skips[-1].shape[2:]).add_(skips.pop()))
        if self.training:  # batch norm takes its statistics from the whole
            return self._head(x, self.fine(image))
        logits = []
        for slab in blocks([x.shape[2]], [SLAB], [1]):
            fine = self.fine(image[:, :, zoomed(slab.outer, self.steps[0][0])[0]])
            logits.append(self._head(x[:, :, slab.core[0]], fine[:, :, slab.inner[0]]))
        return torch.cat(logits, 2)

    def _head(self, x: Tensor, fine: Tensor) -> Tensor:
        return shuffle(self.head(self.mix(self.widen(x) + fine)) * HEAD_GAIN, self.box)
