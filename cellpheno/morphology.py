"""Small operations on masks and label images, in pixels."""

import cv2
import numpy as np

from cellpheno.arrays import Array


def depth(mask: Array) -> Array:
    """Euclidean distance from each pixel of a mask to the nearest pixel that is not in it."""
    if mask.all():  # then there is none, but the result stays finite
        return np.full(mask.shape, sum(mask.shape), np.float32)
    return cv2.distanceTransform(_bytes(mask), cv2.DIST_L2, cv2.DIST_MASK_5)


def signed_depth(mask: Array) -> Array:
    """Distance to a mask's edge, which runs between pixels: positive inside, negative outside."""
    return np.where(mask, depth(mask) - 0.5, 0.5 - depth(~mask))


def dilate(mask: Array, radius: float) -> Array:
    """The pixels within `radius` of a mask."""
    return depth(~mask) <= radius


def erode(mask: Array, radius: float) -> Array:
    """The pixels further than `radius` from anything outside a mask."""
    return depth(mask) > radius


def smooth(image: Array, sigma: float) -> Array:
    """Gaussian blur, in float32."""
    return cv2.GaussianBlur(np.asarray(image, np.float32), (0, 0), sigma)


def pieces(mask: Array) -> Array:
    """The 4-connected pieces of a mask, numbered from 1."""
    return cv2.connectedComponents(_bytes(mask), connectivity=4)[1]


def contours(mask: Array) -> list[Array]:
    """The outer contour of each piece of a mask, as x, y rows, largest piece first."""
    found, _ = cv2.findContours(_bytes(mask), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    return [contour[:, 0] for contour in sorted(found, key=cv2.contourArea, reverse=True)]


def filled(outlines: list[Array], shape: tuple[int, ...]) -> Array:
    """The mask of some contours, with all that they enclose."""
    mask = np.zeros(shape, np.uint8)
    cv2.drawContours(mask, outlines, -1, (1,), cv2.FILLED)
    return mask.view(bool)


def seams(labels: Array) -> Array:
    """The pixels that have a 4-neighbour of another label."""
    edge = np.zeros(labels.shape, bool)
    across, down = labels[:, 1:] != labels[:, :-1], labels[1:] != labels[:-1]
    edge[:, 1:] |= across
    edge[:, :-1] |= across
    edge[1:] |= down
    edge[:-1] |= down
    return edge


def nearest_label(labels: Array, known: Array) -> Array:
    """Give each pixel the label of the nearest `known` one."""
    if not known.any():
        return labels
    _, nearest = cv2.distanceTransformWithLabels(
        _bytes(~known), cv2.DIST_L2, cv2.DIST_MASK_5, labelType=cv2.DIST_LABEL_PIXEL
    )
    spread: Array = labels[known].take(np.asarray(nearest, np.int32) - 1)
    return spread


def flood(relief: Array, seeds: Array, mask: Array) -> Array:
    """A watershed: the basins of numbered `seeds` within a mask, to 1/127 of the relief's range.

    The mask must not reach the image's edge. A few of its pixels may be left 0. OpenCV floods by
    the difference between neighbours, which on a chequerboard of heights and depths is the relief.
    """
    low, high, *_ = cv2.minMaxLoc(relief, _bytes(mask))
    half = cv2.convertScaleAbs(relief - low, alpha=127 / max(high - low, 1e-6)).clip(max=127)
    half[::2, ::2], half[1::2, 1::2] = ~half[::2, ::2], ~half[1::2, 1::2]
    rim = _bytes(mask) * np.uint8(255)  # the highest step, so that no basin spills out of the mask
    basins: Array = seeds.astype(np.int32)
    cv2.watershed(cv2.merge([(half ^ 128) & rim, rim, rim]), basins)
    basins *= mask & (basins > 0)
    # It leaves a line between basins, whose pixels each go with their lowest neighbour.
    line = np.flatnonzero(mask & (basins == 0))
    near = (line + np.array([[1], [-1], [mask.shape[1]], [-mask.shape[1]]])).clip(0, mask.size - 1)
    lowest = np.where(basins.take(near) > 0, relief.take(near), np.inf).argmin(0)
    basins.put(line, basins.take(near[lowest, np.arange(len(line))]))
    return basins


def centroid(mask: Array) -> Array:
    """The x, y centre of a mask."""
    moments = cv2.moments(_bytes(mask), binaryImage=True)
    return np.asarray(np.divide([moments["m10"], moments["m01"]], moments["m00"]))


def sample(image: Array, points: Array) -> Array:
    """Bilinear samples at x, y `points` of shape (A, B, 2). Beyond the edge, the edge's value."""
    xy = np.ascontiguousarray(points, np.float32)
    return cv2.remap(image, xy, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def _bytes(mask: Array) -> Array:
    return mask.view(np.uint8) if mask.dtype == bool else mask.astype(np.uint8)
