"""What each layer of a network makes of one frame (thesis, figure 2.8)."""

import torch
from torch import nn

from cellpheno.arrays import Array
from cellpheno.convnet.apply import Labeller
from cellpheno.convnet.layer import Layer
from cellpheno.convnet.ning import Convolution, Subsampling
from cellpheno.model import Model


def feature_maps(model: Model, image: Array) -> tuple[dict[str, Array], Array]:
    """Each layer's maps (map, Y, X) by its name, in the order of use; and the probabilities."""
    labeller, maps = Labeller(model, torch.device("cpu"), torch.float32), {}
    names = {module: name for name, module in labeller.network.named_modules()}

    def keep(module: nn.Module, _: object, output: torch.Tensor) -> None:
        maps[names[module].upper()] = output[0].numpy().copy()

    for module in names:
        if isinstance(module, Layer | Convolution | Subsampling):
            module.register_forward_hook(keep)
    return maps, next(labeller.apply([image], tile=max(image.shape)))
