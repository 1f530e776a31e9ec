"""The unit of the U-Nets."""

from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.fusion import fuse_conv_bn_eval


class Conv3d(nn.Conv3d):
    """Where there are fewer slices than the filter spans, the zeros around them are written out.

    Left to pad those itself, oneDNN gives the weights a garbage gradient in bfloat16 (torch 2.13).
    """

    def forward(self, input: Tensor) -> Tensor:
        if input.shape[2] >= self.kernel_size[0]:
            return super().forward(input)
        depth, *sides = map(int, self.padding)
        padded = functional.pad(input, (0, 0, 0, 0, depth, depth))
        return functional.conv3d(padded, self.weight, self.bias, self.stride, (0, *sides))


_PARTS = {2: (nn.Conv2d, nn.BatchNorm2d), 3: (Conv3d, nn.BatchNorm3d)}


class Layer(nn.Module):
    """Convolution, batch norm and ReLU, over as many axes as `size` has."""

    def __init__(
        self,
        inputs: int,
        outputs: int,
        size: tuple[int, ...] = (3, 3),
        stride: int | tuple[int, ...] = 1,
    ) -> None:
        super().__init__()
        conv, norm = _PARTS[len(size)]
        padding = tuple((side - 1) // 2 for side in size)
        self.conv = conv(inputs, outputs, size, stride, padding, bias=False)  # type: ignore[arg-type]
        self.norm: nn.Module = norm(outputs)

    def forward(self, x: Tensor) -> Tensor:
        return functional.relu_(self.norm(self.conv(x)))

    def fold(self) -> None:
        """Move the batch norm into the convolution. The layer can no longer be trained."""
        if isinstance(self.norm, nn.BatchNorm2d | nn.BatchNorm3d):
            self.conv, self.norm = fuse_conv_bn_eval(self.conv, self.norm), nn.Identity()
