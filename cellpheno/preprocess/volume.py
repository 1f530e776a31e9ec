"""A volume's contrast, and the shape of its voxels."""

from collections.abc import Iterator

import numpy as np

from cellpheno.arrays import Array, Stack, each_frame, spread
from cellpheno.preprocess.contrast import GAIN, GREY

POOLED_VOXELS = 2**18  # enough to hold both membrane and clear cytoplasm
TAIL = 0.5  # percent
MOST_ANISOTROPY = 16.0  # beyond this, the networks treat all volumes alike
UNRELATED = 0.1  # slices less alike than this share of adjacent voxels' likeness say no more
SAMPLED_SIDE = 512
ALIKE = 2.0  # voxels that differ by more than this factor need a model of their own


def standardise(slices: Stack) -> Iterator[Array]:
    """8-bit slices in which the darkest stain is 96 and the brightest cytoplasm 160.

    Those are percentiles, which depend far less than the mean on what a slice happens to cut.
    Small slices share them with their neighbours. Blank slices and NaN become grey.
    """
    ranges = np.array([_range(each) for each in each_frame(slices)])
    run = min(-(-POOLED_VOXELS // slices[0].size), len(slices))
    for z, values in enumerate(each_frame(slices)):
        if np.isnan(ranges[z, 0]):
            yield np.full(values.shape, GREY, np.uint8)
            continue
        first = min(max(z - run // 2, 0), len(slices) - run)
        dark, bright = np.nanmean(ranges[first : first + run], 0).tolist()
        scaled = (values.astype(np.float32) - (dark + bright) / 2) * (8 * GAIN / (bright - dark))
        yield np.clip(np.nan_to_num(scaled) + (GREY + 0.5), 0, 255).astype(np.uint8)


def _range(values: Array) -> tuple[float, float]:
    """NaN if blank. The very ends do not count: they are clipping, or an alignment's margins."""
    values = values[np.isfinite(values)] if values.dtype.kind == "f" else values
    if not values.size or (least := values.min()) == (most := values.max()):
        return np.nan, np.nan
    inner = values[(values > least) & (values < most)]
    inner.sort(kind="stable" if inner.itemsize <= 2 else None)  # by radix; faster than selecting
    ranks = np.array([TAIL, 100 - TAIL]) / 100 * (len(inner) - 1)
    dark, bright = np.interp(ranks, np.arange(len(inner)), inner) if inner.size else (0, 0)
    return (dark, bright) if dark < bright else (least, most)


def estimate_anisotropy(slices: Stack) -> float:
    """A voxel's depth over its width, where nothing states it.

    It is the distance within a slice at which voxels are as alike as those of adjacent slices.
    Poor alignment makes slices seem thicker, which is also how a network should treat them.
    """
    lags = np.arange(1, min(MOST_ANISOTROPY, min(slices[0].shape) / 2) + 1).astype(int)
    across, within = [], []
    for z in spread(len(slices) - 1, 9):
        one, following = (_middle(slices[index]) for index in (z, z + 1))
        if one.any() and following.any():
            across.append(np.mean(one * following))
            within.append([[np.mean(v[n:] * v[:-n]) for n in lags] for v in (one, one.T)])
    if not across:
        return MOST_ANISOTROPY
    falling = np.minimum.accumulate(np.mean(within, (0, 1)))
    if np.mean(across) < UNRELATED * falling[0]:
        return MOST_ANISOTROPY
    return round(float(np.interp(-np.mean(across), -falling, lags)), 2)


def _middle(values: Array) -> Array:
    """The middle of a slice, with no mean and unit variance; or zeros, if it is blank."""
    top, left = (max(side - SAMPLED_SIDE, 0) // 2 for side in values.shape)
    part = values[top : top + SAMPLED_SIDE, left : left + SAMPLED_SIDE].astype(float)
    part = np.nan_to_num(part, posinf=0, neginf=0)
    return np.asarray((part - part.mean()) / (part.std() or 1))
