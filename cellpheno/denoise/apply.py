"""A trained energy, applied to frames of any size, scale and type."""

import math
from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import DTypeLike

from cellpheno.arrays import Array
from cellpheno.denoise.ning import Ning
from cellpheno.denoise.pooled import Pooled
from cellpheno.errors import ContentError
from cellpheno.model import Model

ENERGIES: dict[str, type[Pooled | Ning]] = {"pooled": Pooled, "ning": Ning}
TILE, OVERLAP = 640, 40  # pixels; multiples of any BLOCK, so that all tiles see the same windows
FURTHEST = 1e6  # sigmas from a tile's median; squares of more could overflow


class Denoiser:
    """It works in units of the noise, so a frame's scale and offset make no difference."""

    def __init__(self, model: Model, device: torch.device) -> None:
        if (arch := model.settings["arch"]) not in ENERGIES:
            raise ContentError(f"the energy {arch!r} is unknown to this version; upgrade cellpheno")
        self.device, self.energy = device, ENERGIES[arch]().to(device)
        self.energy.load_state_dict({k: torch.tensor(v) for k, v in model.weights.items()})

    def __call__(self, frame: Array, sigma: float, dtype: DTypeLike = np.float32) -> Array:
        """A frame (Y, X) without white noise of standard deviation `sigma`, on its own scale.

        An integer result is rounded and clipped. A pixel that is not finite stays as it is.
        """
        result = np.empty(frame.shape, dtype)
        spans = (_spans(length, self.energy.MIRROR, self.energy.BLOCK) for length in frame.shape)
        for rows, columns in product(*spans):
            tile = frame[np.ix_(rows.read, columns.read)].astype(np.float64)
            if sigma > 0 and np.isfinite(tile).any():
                tile += sigma * self._change(tile, sigma)
            if result.dtype.kind in "iu":
                tile = tile.round().clip(np.iinfo(result.dtype).min, np.iinfo(result.dtype).max)
            result[rows.place, columns.place] = tile[rows.kept, columns.kept]
        return result

    @torch.inference_mode()
    def _change(self, tile: Array, sigma: float) -> Array:
        known = np.isfinite(tile)
        centred = np.where(known, tile - np.median(tile[known]), 0)
        noisy = centred.clip(-FURTHEST * sigma, FURTHEST * sigma) / sigma
        change = self.energy(torch.tensor(noisy[None, None].astype(np.float32), device=self.device))
        return np.asarray(change[0, 0].cpu().numpy(), np.float64)


def result_type(samples: Sequence[Array], sigma: float) -> DTypeLike:
    """8 and 16 bits stay so. The rest is float32, which ImageJ reads, unless that is too coarse."""
    if samples[0].dtype in (np.uint8, np.uint16, np.float32):
        return samples[0].dtype
    largest = max(np.abs(each[np.isfinite(each)], dtype=float).max(initial=0) for each in samples)
    single = np.finfo(np.float32)
    step = max(largest * float(single.eps), float(single.tiny))
    return np.float32 if largest < float(single.max) and step < sigma / 10 else np.float64


class _Span(NamedTuple):
    """A tile, along one axis."""

    read: Array  # which of the frame's pixels
    kept: slice  # of those
    place: slice  # of the kept ones, in the frame


def _spans(length: int, mirror: int, block: int) -> Iterator[_Span]:
    mirrored = np.pad(np.arange(length), (mirror, mirror + -length % block), "symmetric")
    step = block * math.ceil(length / math.ceil(length / TILE) / block)
    for start in range(0, length, step):
        stop = min(start + step, length)
        first = max(mirror + start - OVERLAP, 0)
        read = mirrored[first : mirror + start + step + OVERLAP]
        yield _Span(read, slice(mirror + start - first, mirror + stop - first), slice(start, stop))
