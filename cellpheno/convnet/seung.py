"""The networks of Seung's talk."""

from itertools import pairwise

import torch
from torch import Tensor, nn

from cellpheno.convnet.layer import Conv3d
from cellpheno.convnet.restorer import Restorer, shuffle
from cellpheno.mean_field import mean_field

SIDE = 5  # of every filter
RADIUS = SIDE // 2


class CN1(Restorer):
    """Five hidden layers of eight images: I_a = tanh(Σ_b w_ab * I_b − θ_a). 34,041 parameters.

    To supersample, the last layer has an image for each of a voxel's eight parts.
    """

    reach = (6 * RADIUS,) * 3
    rate = 6e-3

    def __init__(self, classes: int, anisotropy: float, zoom: int = 1) -> None:
        super().__init__(classes, anisotropy, zoom)
        widths = (1, 8, 8, 8, 8, 8, zoom**3)
        self.layers = nn.ModuleList(Conv3d(a, b, SIDE, 1, RADIUS) for a, b in pairwise(widths))

    def forward(self, image: Tensor) -> Tensor:
        *hidden, last = self.layers
        for layer in hidden:
            image = layer(image).tanh_()
        return shuffle(last(image), (self.zoom,) * 3)


class CN2(Restorer):
    """A CRF's mean-field update, μ = tanh(w * μ + gain y + b), unrolled with one shared filter."""

    STEPS = 4
    PACE = 10  # of the gain and the bias against the 125 weights, whose steps add up
    reach = (STEPS * RADIUS,) * 3
    optimizer = "adam"
    rate = 0.01
    half_precision = False

    def __init__(self, classes: int, anisotropy: float) -> None:
        super().__init__(classes, anisotropy)
        self.filter = nn.Parameter(torch.zeros(SIDE, SIDE, SIDE))
        self.gain = nn.Parameter(torch.zeros(()))
        self.bias = nn.Parameter(torch.zeros(()))

    def forward(self, image: Tensor) -> Tensor:
        return 2 * mean_field(self.filter, self.PACE * (self.gain * image + self.bias), self.STEPS)


class CN2Plus(CN2):
    """CN2 with a filter that is nowhere negative, as min-cut needs of a CRF."""

    def constrain(self) -> None:
        self.filter.detach().clamp_(min=0)
