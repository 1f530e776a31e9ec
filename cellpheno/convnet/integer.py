"""The U-Net in 8-bit integers, which a CPU with VNNI multiplies twice as fast as bfloat16.

A map is stored as 0 to 255 steps of its own. Batch norm has given each map a known mean and
spread over the training data, so its range needs no calibration, and depends on no movie.
"""

from functools import cache
from typing import cast

import torch
from torch import Tensor, nn

from cellpheno.convnet.layer import Layer
from cellpheno.convnet.unet import UNet
from cellpheno.preprocess.contrast import GREY, UNIT

SPREADS = 8.0  # from a map's mean to its last step; a typical map never passes 6
TYPICAL = 255 * 0.4 / SPREADS  # in steps: the mean of a normal variable after ReLU is 0.4 spreads


class IntegerLayer(nn.Module):
    """Convolution and ReLU, between maps with the steps `taken` and `given`.

    Where `given` is a type of floats, the result is in that. `zero` is the input's.
    """

    def __init__(
        self, conv: nn.Conv2d, taken: Tensor, given: Tensor | torch.dtype, zero: int = 0
    ) -> None:
        super().__init__()
        assert conv.bias is not None
        weights = conv.weight.detach() * taken[:, None, None]
        steps = weights.abs().amax((1, 2, 3)).clamp(min=1e-12) / 127
        whole = _rounded(exact := weights / steps[:, None, None, None])
        lost = (exact - whole).sum((1, 2, 3)) * steps * (0 if zero else TYPICAL)
        unit = given if isinstance(given, Tensor) else 1
        self.dtype = None if isinstance(given, Tensor) else given
        self.steps, self.bias, self.zero = steps / unit, (conv.bias.detach() + lost) / unit, zero
        self.no_offsets = torch.zeros(len(steps), dtype=torch.long)
        self.shape = (list(conv.stride), list(conv.padding), [1, 1], 1)
        self.weights = torch.ops.onednn.qconv_prepack(
            whole, self.steps, 1.0, zero, *self.shape, [1, conv.in_channels, 64, 64]
        )

    def forward(self, x: Tensor) -> Tensor:
        if x.is_floating_point():  # the image, which goes back to its stored levels
            x = (x * UNIT).add_(self.zero).to(torch.uint8)
        weights = (self.weights, self.steps, self.no_offsets, self.bias)
        y: Tensor = torch.ops.onednn.qconv_pointwise(
            x, 1.0, self.zero, *weights, *self.shape, 1.0, 0, self.dtype, "relu", [], ""
        )
        return y


def to_integers(network: UNet, head: torch.dtype) -> None:
    """Replace the layers of a network that is on the CPU, in float32, and not yet folded.

    The image, and the head, stay in floats of the type `head`.
    """
    names = {module: name for name, module in network.named_modules()}
    steps = {layer: _steps([layer]) for layer in network.in_order()}
    steps |= {layer: _steps(group) for group in network.summed() for layer in group}
    # The finest skip is faint beside what it is added to, so it keeps finer steps until then.
    skip = network.summed()[0][0]
    of_sum, steps[skip] = steps[skip], _steps([skip])
    network.across[0] = IntegerLayer(_identity(len(of_sum)), steps[skip], of_sum)
    taken, zero = torch.tensor([1 / UNIT]), GREY
    for layer, given in steps.items():
        layer.fold()
        last = layer is network.up[0]  # rounding there would speckle the result
        made = IntegerLayer(cast(nn.Conv2d, layer.conv), taken, head if last else given, zero)
        network.set_submodule(names[layer], made)
        taken, zero = given, 0
    network.add = _saturating_sum


def _identity(maps: int) -> nn.Conv2d:
    conv = nn.Conv2d(maps, maps, 1)
    conv.load_state_dict({"weight": torch.eye(maps)[..., None, None], "bias": torch.zeros(maps)})
    return conv


def _rounded(filters: Tensor) -> Tensor:
    """By largest remainders, which keeps each filter's sum, and so its answer to a smooth map."""
    flat = filters.flatten(2).clamp(-127, 127)
    rest = flat - flat.floor()
    rank = rest.argsort(dim=2, descending=True, stable=True).argsort(2)
    return (flat.floor() + (rank < rest.sum(2, keepdim=True).round())).char().view(filters.shape)


def _steps(layers: list[Layer]) -> Tensor:
    """Of the maps that are the sum of these layers' outputs."""
    means, spreads = (
        torch.stack([layer.norm.get_parameter(name).detach() for layer in layers])
        for name in ("bias", "weight")
    )
    highest = means.relu().sum(0) + SPREADS * spreads.square().sum(0).sqrt()
    return highest.clamp(min=1e-6) / 255


def _saturating_sum(own: Tensor, other: Tensor) -> Tensor:
    return own.clamp_(max=255 - other).add_(other)


@cache
def is_fast_and_exact() -> bool:
    """Whether torch has VNNI here. Older x86 chips cut each pair of products to 16 bits."""
    if not torch.backends.cpu.get_cpu_capability().startswith("AVX"):
        return False
    conv, full = _identity(16), torch.full((1, 16, 3, 3), 255, dtype=torch.uint8)
    nn.init.ones_(conv.weight)
    try:
        total = IntegerLayer(conv, torch.ones(16), torch.float32)(full)
    except (AttributeError, RuntimeError):  # the operators are not a part of torch's stable API
        return False
    return bool((total - 16 * 255).abs().max() < 1)
