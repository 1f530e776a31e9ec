"""One bank of filters, and its share of the pooled energy of an image x:

    u = K * x              the filters' responses
    p = g(√(c Q u²))       the thesis's price g, of a pool of them
    E = Σ (w·p + v·log cosh(R * p + b)) / 2c

Q ≥ 0 lets a texture that is plain to one filter excuse its relatives. R, over 3 x 3 places, lets
neighbouring pools agree on an edge. The sharpness c changes from one step of descent to the next.
"""

import math
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from cellpheno.ebm.energy import price

NOISE_POOL = 6.0  # at first, a pool is half priced at this many times the noise's power
TYPICAL_PRICE = 0.3  # taken off before R, which then learns faster


@dataclass(frozen=True)
class Layout:
    size: int  # of a filter, in bins
    stride: int  # in bins
    frequencies: int  # along each axis; the bank has the square of this many filters
    binning: int = 1  # pixels along a bin's side


class Bank(nn.Module):
    """The weights. They start as a windowed Fourier transform, pooled by frequency."""

    basis: Tensor

    def __init__(self, layout: Layout, steps: int, share: float) -> None:
        super().__init__()
        self.layout = layout
        self.register_buffer("basis", _whitening_basis(layout.size), persistent=False)
        frequencies = _centred_grid(layout.frequencies) / layout.frequencies
        waves = _waves(frequencies, layout.size)
        self.filters = nn.Parameter(waves @ self.basis.T / self.basis.square().sum(1))
        # A frequency and its opposite are one wave in two phases, so they share a pool.
        half = frequencies[: len(frequencies) // 2]
        apart = torch.minimum(torch.cdist(half, frequencies), torch.cdist(-half, frequencies))
        pools = (-(apart * layout.frequencies).square()).softmax(1) + 0.1 / len(frequencies)
        self.log_pools = nn.Parameter((pools / NOISE_POOL).log())
        self.log_weights = nn.Parameter(torch.zeros(len(half)))
        hidden = len(half) // 2
        self.context = nn.Parameter(0.1 * torch.randn(hidden, len(half), 3, 3))
        self.context_biases = nn.Parameter(torch.zeros(hidden))
        self.context_weights = nn.Parameter(torch.zeros(hidden))
        self.log_sharpness = nn.Parameter(torch.zeros(steps))
        # With this, the first slope at a faint image is about `share` times the image.
        self.gain = share * 2 * NOISE_POOL * layout.stride**2 / len(frequencies)


class Term:
    """A bank's energy at `noisy + change`, for images (N, 1, Y, X) in units of the noise.

    The noisy image is filtered once, in float32. The change is of the noise's size, so 16 bits
    are enough for the rest, whatever the image's range.
    """

    def __init__(self, bank: Bank, noisy: Tensor, dtype: torch.dtype) -> None:
        self.layout, self.dtype = bank.layout, dtype
        square = (bank.filters @ bank.basis).view(-1, 1, self.layout.size, self.layout.size)
        kernels = _channels_last(functional.pixel_unshuffle(square, self.layout.stride))
        self.at_noisy = functional.conv2d(self._blocks(noisy), kernels).to(dtype)
        self.kernels, self.pools = kernels.to(dtype), bank.log_pools.exp()
        self.sharpness = bank.log_sharpness.exp()
        self.weights = (bank.gain * bank.log_weights.exp()).to(dtype)[:, None, None]
        self.context = _channels_last(bank.context.to(dtype))
        biases = bank.context_biases - TYPICAL_PRICE * bank.context.sum((1, 2, 3))
        self.biases = biases.to(dtype)
        self.context_weights = (0.3 * bank.gain * bank.context_weights).to(dtype)[:, None, None]

    def energy(self, change: Tensor, step: int) -> Tensor:
        prices = price(self._pooled(self._responses(change), step).sqrt())
        hidden = functional.conv2d(prices, self.context, self.biases, padding=1)
        log_cosh = torch.logaddexp(hidden, -hidden) - math.log(2)
        terms = (self.weights * prices, self.context_weights * log_cosh)
        return torch.cat(terms, 1).sum((1, 2, 3)) / (2 * self.sharpness[step])

    def slope(self, change: Tensor | None, step: int) -> Tensor:
        """The gradient of `energy`, written out because training differentiates it again."""
        responses = self.at_noisy if change is None else self._responses(change)
        unpaid = (1 + self._pooled(responses, step)).reciprocal()
        hidden = functional.conv2d(1 - unpaid, self.context, self.biases, padding=1)
        by_context = functional.conv_transpose2d(
            self.context_weights * hidden.tanh(), self.context, padding=1
        )
        by_pool = (self.weights + by_context) * unpaid * unpaid
        by_response = responses * _mix(by_pool, self.pools.T.to(self.dtype))
        blocks = functional.conv_transpose2d(by_response, self.kernels)
        bins = functional.pixel_shuffle(blocks, self.layout.stride).float()
        binning = self.layout.binning
        return functional.interpolate(bins / binning, scale_factor=binning) if binning > 1 else bins

    def _responses(self, change: Tensor) -> Tensor:
        return self.at_noisy + functional.conv2d(self._blocks(change).to(self.dtype), self.kernels)

    def _pooled(self, responses: Tensor, step: int) -> Tensor:
        return _mix(responses * responses, (self.sharpness[step] * self.pools).to(self.dtype))

    def _blocks(self, images: Tensor) -> Tensor:
        """Binned so that the noise stays 1, with each stride's square of bins as channels."""
        if (binning := self.layout.binning) > 1:
            images = functional.avg_pool2d(images, binning) * binning
        return _channels_last(functional.pixel_unshuffle(images, self.layout.stride))


def _mix(maps: Tensor, matrix: Tensor) -> Tensor:
    return functional.linear(maps.permute(0, 2, 3, 1), matrix).permute(0, 3, 1, 2)


def _channels_last(maps: Tensor) -> Tensor:
    return maps.contiguous(memory_format=torch.channels_last)


def _centred_grid(count: int) -> Tensor:
    line = torch.arange(count) - (count - 1) / 2
    return torch.cartesian_prod(line, line)


def _waves(frequencies: Tensor, size: int) -> Tensor:
    """Flat filters of zero sum and unit length."""
    places = _centred_grid(size)
    window = torch.cos(places * math.pi / (size + 2)).prod(1)
    waves = window * torch.cos(2 * math.pi * frequencies @ places.T - math.pi / 4)
    return functional.normalize(waves - window * waves.sum(1, keepdim=True) / window.sum())


def _whitening_basis(size: int) -> Tensor:
    """Flat cosine patterns. There is no constant one, so no filter sees an offset.

    Images are strongest in the slow patterns, so those are shrunk, for all to learn at one pace.
    """
    line = torch.arange(size).float()
    cosines = functional.normalize(torch.cos(math.pi * line[:, None] * (line + 0.5) / size))
    speed: Tensor = torch.cartesian_prod(line, line).norm(dim=1, keepdim=True) / (0.7 * size)
    return (torch.kron(cosines, cosines) * speed.clamp(max=1) * 8 / size)[1:]
