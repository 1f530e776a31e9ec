"""The `convnet apply` stage."""

from collections.abc import Iterable, Iterator
from itertools import product

import torch
from torch import Tensor
from torch.nn import functional

from cellpheno.arrays import Array, in_batches
from cellpheno.compute import fast_dtype
from cellpheno.convnet.network import network_of
from cellpheno.convnet.unet import Layer
from cellpheno.model import Model
from cellpheno.preprocess.contrast import as_float

BATCH_PIXELS = {"cpu": 2**18}  # small enough for the cache; a GPU takes the default
GPU_BATCH_PIXELS = 2**23
TILE = 1024


class Labeller:
    """A network made ready for inference, once for any number of movies."""

    def __init__(
        self, model: Model, device: torch.device, dtype: torch.dtype | None = None
    ) -> None:
        self.device, self.dtype = device, dtype or fast_dtype(device)
        self.network = network_of(model).eval()
        for module in list(self.network.modules()):
            if isinstance(module, Layer):
                module.fold()
        self.network.to(device, self.dtype, memory_format=torch.channels_last)  # type: ignore[call-overload]

    def apply(self, images: Iterable[Array], tile: int = TILE) -> Iterator[Array]:
        """For each working image, the probabilities (class, Y, X) in 255ths, up to its border."""
        for batch in in_batches(images, BATCH_PIXELS.get(self.device.type, GPU_BATCH_PIXELS)):
            yield from self._probabilities(batch, tile)

    @torch.inference_mode()
    def _probabilities(self, batch: Array, tile: int) -> Array:
        height, width = batch.shape[-2:]
        stride = self.network.stride
        images = torch.from_numpy(as_float(batch)).to(self.device, self.dtype)[:, None]
        logits = self._tiled(
            functional.pad(images, (0, -width % stride, 0, -height % stride)), tile
        )
        probabilities = logits[..., :height, :width].contiguous().softmax(1, dtype=torch.float32)
        return probabilities.mul_(255).add_(0.5).to(torch.uint8).cpu().numpy()

    def _tiled(self, images: Tensor, tile: int) -> Tensor:
        """Tiles overlap by the network's reach, so that the result is that of the whole."""
        height, width = images.shape[-2:]
        if max(height, width) <= tile:
            return self._logits(images)
        reach, rows = self.network.reach, {top: [] for top in range(0, height, tile)}  # type: ignore[var-annotated]
        for top, left in product(rows, range(0, width, tile)):
            y, x = max(top - reach, 0), max(left - reach, 0)
            logits = self._logits(images[..., y : top + tile + reach, x : left + tile + reach])
            rows[top].append(logits[..., top - y : top - y + tile, left - x : left - x + tile])
        return torch.cat([torch.cat(row, -1) for row in rows.values()], -2)

    def _logits(self, images: Tensor) -> Tensor:
        logits: Tensor = self.network(images.contiguous(memory_format=torch.channels_last))
        return logits
