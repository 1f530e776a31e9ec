"""The `convnet apply` stage."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import torch
from torch import Tensor

from cellpheno.arrays import Array, in_batches
from cellpheno.blocks import Block, Box, blocks, zoomed
from cellpheno.compute import fast_dtype
from cellpheno.convnet import integer
from cellpheno.convnet.layer import Layer
from cellpheno.convnet.network import network_of
from cellpheno.convnet.unet import UNet
from cellpheno.model import Model
from cellpheno.preprocess.contrast import GREY, UNIT

BATCH_PIXELS = {"cpu": 2**19}  # small enough for the cache; a GPU takes the default
GPU_BATCH_PIXELS = 2**23
ROUNDING = torch.tensor(0.5)


class Labeller:
    """A network made ready for inference, once for any number of movies.

    With no `dtype`, it computes in the fastest type that the device and the architecture allow.
    """

    def __init__(
        self, model: Model, device: torch.device, dtype: torch.dtype | None = None
    ) -> None:
        self.network, self.classes = network_of(model).eval(), model.settings["classes"]
        floats = fast_dtype(device) if self.network.half_precision else torch.float32
        self.device, self.dtype = device, dtype or floats
        self.precision = str(self.dtype).removeprefix("torch.")
        free = not dtype and device.type == "cpu"
        if free and isinstance(self.network, UNet) and integer.is_fast_and_exact():
            integer.to_integers(self.network, self.dtype)
            self.precision = "int8"
        for module in list(self.network.modules()):
            if isinstance(module, Layer):
                module.fold()
        self.network.to(device, self.dtype, memory_format=self.network.layout)  # type: ignore[call-overload]

    def apply(self, images: Iterable[Array], tile: int | None = None) -> Iterator[Array]:
        """For each working image, the probabilities (class, ...) in 255ths, up to its border.

        An image is a frame or, to a network for volumes, a volume.
        """
        for batch in in_batches(images, BATCH_PIXELS.get(self.device.type, GPU_BATCH_PIXELS)):
            yield from self.probabilities(torch.from_numpy(batch), tile).cpu().numpy()

    def probabilities(self, batch: Tensor, tile: int | None = None) -> Tensor:
        """The same for a batch, with the result left on the device."""
        tiles = []
        for block in self._blocks(batch.shape, tile):
            values = self._tile(batch[..., *block.outer], block)  # type: ignore[index]
            tiles.append((zoomed(block.core, self.network.zoom), values))
        if len(tiles) == 1:
            return tiles[0][1]
        shape = [side * self.network.zoom for side in batch.shape[1:]]
        probs = torch.empty(len(batch), self.classes, *shape, dtype=torch.uint8, device=self.device)
        for place, values in tiles:
            probs[..., *place] = values  # type: ignore[index]
        return probs

    def tiles(self, images: Any, tile: int | None = None) -> Iterator[tuple[Box, Array]]:
        """Each tile's place in the result, and its probabilities (N, class, ...).

        `images` is one image or several, as an array or a dataset, and is read a tile at a time.
        """
        for block in self._blocks(images.shape, tile):
            values = self._tile(torch.tensor(images[..., *block.outer]), block)
            yield zoomed(block.core, self.network.zoom), values.cpu().numpy()

    def _blocks(self, shape: Sequence[int], tile: int | None) -> Iterator[Block]:
        """They overlap by the network's reach, so that the result is that of the whole."""
        network = self.network
        size = [-(-tile // step) * step for step in network.stride] if tile else network.tile
        return blocks(shape[-len(size) :], size, network.reach)

    @torch.inference_mode()
    def _tile(self, batch: Tensor, block: Block) -> Tensor:
        network, shape = self.network, batch.shape[-len(block.core) :]
        images = (batch.to(self.device).to(self.dtype) - GREY) / UNIT
        images = network.padded(images.reshape(-1, 1, *shape))
        probabilities = network.probabilities(images.contiguous(memory_format=network.layout))
        kept = probabilities[..., *zoomed(block.inner, network.zoom)]  # type: ignore[index]
        return torch.add(ROUNDING, kept, alpha=255, out=kept).to(torch.uint8)
