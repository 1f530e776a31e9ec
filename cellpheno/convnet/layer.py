"""The unit of the U-Nets."""

from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.fusion import fuse_conv_bn_eval

_PARTS = {2: (nn.Conv2d, nn.BatchNorm2d), 3: (nn.Conv3d, nn.BatchNorm3d)}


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
        self.conv = conv(inputs, outputs, size, stride, padding, bias=False)
        self.norm: nn.Module = norm(outputs)

    def forward(self, x: Tensor) -> Tensor:
        return functional.relu_(self.norm(self.conv(x)))

    def fold(self) -> None:
        """Move the batch norm into the convolution. The layer can no longer be trained."""
        if isinstance(self.norm, nn.BatchNorm2d | nn.BatchNorm3d):
            self.conv, self.norm = fuse_conv_bn_eval(self.conv, self.norm), nn.Identity()
