"""Which channel is the transmitted light."""

import re
from collections.abc import Iterable, Sequence

import numpy as np

from cellpheno.arrays import Array

# DIC wins over other transmitted light. TD, T-PMT and ESID are confocals' detectors for it.
_NAMES = (
    "dic|nomarski|differential ?interference ?contrast",
    "trans|transmitted|transmission|bright ?field|bf|tl|td|t ?pmt|esid|dia|phase",
)
_FLUORESCENT = re.compile("[bcgry]fp|cherry|scarlet|dapi|fitc|tritc|alexa|golgi")
_BLOCK = 4  # Means of this many pixels a side keep the picture and a quarter of the noise.
_NOISE_REACH = 3  # In standard deviations: how far noise alone goes below the background.
# Fluorescence only adds light, whereas DIC casts shadows, of at least this share of its range.
_SHADOW = 0.05
_LIT = 0.25  # The least share of its brightest that a lamp gives the background, above black.


def transmitted_by_name(names: Sequence[str]) -> int | None:
    """The one channel whose description says so."""
    words = [re.sub("[^a-z]+", " ", name.lower()) for name in names]
    for pattern in _NAMES:
        found = [
            channel
            for channel, text in enumerate(words)
            if re.search(rf"\b({pattern})\b", text) and not _FLUORESCENT.search(text)
        ]
        if found:
            return found[0] if len(found) == 1 else None
    return None


def transmitted_by_pixels(images: Iterable[Array]) -> int | None:
    """The one channel with a lit background and shadows on it, given an image of each."""
    background, bright, shadows = np.array([_levels(image) for image in images]).T
    black = background.min()  # The camera's offset, if any channel is fluorescence.
    lit = background - black > _LIT * (bright - black)
    channel = int(shadows.argmax())
    return channel if shadows.sum() == 1 and lit[channel] else None


def _levels(image: Array) -> tuple[float, float, bool]:
    """The level of the border, the brightest level, and whether anything is darker."""
    rows, columns = (side // _BLOCK for side in image.shape)
    if min(rows, columns) < _BLOCK:
        return 0, 0, False
    values = np.nan_to_num(image[: rows * _BLOCK, : columns * _BLOCK].astype(np.float32))
    means = values.reshape(rows, _BLOCK, columns, _BLOCK).mean(axis=(1, 3))
    noise = np.diff(values).std() / np.sqrt(2) / _BLOCK
    border = np.concatenate([means[0], means[-1], means[:, 0], means[:, -1]])
    dark, bright = np.percentile(means, [0.5, 99.5])
    background = float(np.median(border))
    return background, bright, background - dark - _NOISE_REACH * noise > _SHADOW * (bright - dark)
