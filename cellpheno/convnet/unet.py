"""A compact U-Net, shaped for speed on a CPU."""

from itertools import pairwise

from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.fusion import fuse_conv_bn_eval


class Layer(nn.Module):
    """Convolution, batch norm and ReLU."""

    def __init__(self, inputs: int, outputs: int, size: int = 3, stride: int = 1) -> None:
        super().__init__()
        self.conv = nn.Conv2d(inputs, outputs, size, stride, (size - 1) // 2, bias=False)
        self.norm: nn.Module = nn.BatchNorm2d(outputs)

    def forward(self, x: Tensor) -> Tensor:
        return functional.relu_(self.norm(self.conv(x)))

    def fold(self) -> None:
        """Move the batch norm into the convolution. The layer can no longer be trained."""
        if isinstance(self.norm, nn.BatchNorm2d):
            self.conv, self.norm = fuse_conv_bn_eval(self.conv, self.norm), nn.Identity()


class UNet(nn.Module):
    """Four levels, at 1/2 to 1/16 of the image's resolution, joined by sums.

    Nothing runs at full resolution, where convolution costs most: the first layer has a stride,
    and the last writes 2 x 2 pixels at once.
    """

    stride = 16  # image sides must be multiples of this
    reach = 160  # no output depends on a pixel further away than this

    def __init__(self, classes: int, widths: tuple[int, ...] = (16, 48, 64, 96)) -> None:
        super().__init__()
        first, deepest = widths[0], widths[-1]
        self.down = nn.ModuleList([nn.Sequential(Layer(1, 32, 6, 2), Layer(32, first))])
        for narrow, wide in pairwise(widths):
            self.down.append(nn.Sequential(Layer(narrow, wide, stride=2), Layer(wide, wide)))
        self.context = nn.ModuleList(
            nn.Sequential(Layer(deepest, deepest), Layer(deepest, deepest)) for _ in range(2)
        )
        self.narrow = nn.ModuleList(Layer(wide, narrow, 1) for narrow, wide in pairwise(widths))
        outputs = (32, *widths[1:-1])
        self.up = nn.ModuleList(Layer(a, b) for a, b in zip(widths[:-1], outputs, strict=True))
        self.head = nn.Conv2d(32, 4 * classes, 1)

    def forward(self, image: Tensor) -> Tensor:
        """Logits (N, classes, Y, X) of images (N, 1, Y, X)."""
        x, skips = image, []
        for down in self.down:
            x = down(x)
            skips.append(x)
        for block in self.context:
            x = x + block(x)
        for level in reversed(range(len(self.up))):
            wider = functional.interpolate(self.narrow[level](x), scale_factor=2)
            x = self.up[level](wider.add_(skips[level]))
        return functional.pixel_shuffle(self.head(x), 2)
