"""The thesis's network (section 2.1): C1, S2, C3, S4, C5 and F6, on a window of 40 pixels."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from cellpheno.convnet.augment import Examples
from cellpheno.convnet.base import Network, Sampler
from cellpheno.convnet.windows import WINDOW, Windows

# The maps of S2 that each map of C3 takes. The thesis says only that they make 61 kernels.
C3_INPUTS = "012 123 234 345 045 015 0123 1234 2345 0345 0145 0125 0134 1245 02345 012345"
SUBSAMPLING = 4


class Convolution(nn.Module):
    """Equation 2.1, over the pairs of output and input maps that have a kernel."""

    def __init__(self, inputs: Sequence[Sequence[int]], side: int) -> None:
        super().__init__()
        pairs = [(output, each) for output, maps in enumerate(inputs) for each in maps]
        self.pairs = tuple(map(list, zip(*pairs, strict=True)))
        self.shape = (len(inputs), max(self.pairs[1]) + 1, side, side)
        fan_in = torch.tensor([len(inputs[output]) * side**2 for output, _ in pairs])
        self.kernels = nn.Parameter(
            torch.randn(len(pairs), 1, side, side) / fan_in.sqrt().view(-1, 1, 1, 1)
        )
        self.biases = nn.Parameter(torch.zeros(len(inputs)))

    def forward(self, x: Tensor, spacing: int = 1) -> Tensor:
        if len(self.kernels) == self.shape[0] * self.shape[1]:
            weight = self.kernels.view(self.shape)
        else:
            weight = self.kernels.new_zeros(self.shape)
            weight[self.pairs] = self.kernels[:, 0]
        return functional.conv2d(x, weight, self.biases, dilation=spacing).tanh()


class Subsampling(nn.Module):
    """tanh(coefficient · (the mean of 2 x 2 + bias)), with both learned for each map."""

    def __init__(self, maps: int) -> None:
        super().__init__()
        self.coefficients = nn.Parameter(torch.full((maps, 1, 1), 1.5))
        self.biases = nn.Parameter(torch.zeros(maps, 1, 1))

    def forward(self, x: Tensor, spacing: int | None = None) -> Tensor:
        """With a `spacing`, it takes pixels that far apart, and takes them at every place."""
        if spacing is None:
            mean = functional.avg_pool2d(x, 2)
        else:
            rows = x[..., spacing:, :] + x[..., :-spacing, :]
            mean = (rows[..., spacing:] + rows[..., :-spacing]) / 4
        return (self.coefficients * (mean + self.biases)).tanh()


class Ning(Network):
    """It labels every pixel or, with `quarter`, each block of 4 x 4 as the thesis did."""

    stride = (SUBSAMPLING,) * 2
    reach = (WINDOW // 2,) * 2
    tile = (512, 512)
    optimizer = "sdlm"
    rate = 2e-3
    half_precision = False

    def __init__(self, classes: int, quarter: bool = False) -> None:
        super().__init__()
        self.quarter = quarter
        self.c1, self.s2 = Convolution([[0]] * 6, 7), Subsampling(6)
        self.c3 = Convolution([list(map(int, maps)) for maps in C3_INPUTS.split()], 6)
        self.s4, self.c5 = Subsampling(16), Convolution([range(16)] * 40, 6)
        self.f6 = Convolution([range(40)] * classes, 1)

    def forward(self, image: Tensor) -> Tensor:
        """From −1 to 1, for every fourth window: N pixels give (N − 36) / 4 outputs."""
        outputs: Tensor = self.f6(self.c5(self.s4(self.c3(self.s2(self.c1(image))))))
        return outputs

    def every_window(self, image: Tensor) -> Tensor:
        """The same for every window. Nothing is dropped, and later layers step over the rest."""
        outputs: Tensor = self.f6(self.c5(self.s4(self.c3(self.s2(self.c1(image), 1), 2), 2), 4))
        return outputs

    def sampler(self, sources: Sequence[Examples]) -> Sampler:
        return Windows(sources).draw

    def loss(self, outputs: Tensor, *targets: Tensor) -> Tensor:
        """Half the squared distance to +1 for the true class and −1 for the others."""
        wanted = 2 * functional.one_hot(targets[0].long(), outputs.shape[1]) - 1
        return (outputs.flatten(1) - wanted).square().sum(1).mean() / 2

    def probabilities(self, images: Tensor) -> Tensor:
        """Squared error makes (1 + output) / 2 an estimate of the equalised probability."""
        half = WINDOW // 2
        if self.quarter:
            blocks = self(functional.pad(images, (half - SUBSAMPLING // 2,) * 4))
            outputs = functional.interpolate(blocks, scale_factor=SUBSAMPLING)
        else:
            outputs = self.every_window(functional.pad(images, (half, half - 1) * 2))
        shares = (outputs.float().contiguous() + 1).clamp_(min=1e-6)
        return shares / shares.sum(1, keepdim=True)
