"""Small operations on masks and label images, in pixels."""

import cv2
import numpy as np

from cellpheno.arrays import Array


def depth(mask: Array) -> Array:
    """Euclidean distance from each pixel of a mask to the nearest pixel that is not in it."""
    distance = cv2.distanceTransform(mask.astype(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_5)
    return np.minimum(distance, sum(mask.shape))  # finite even if the mask is everything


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
    return cv2.connectedComponents(mask.astype(np.uint8), connectivity=4)[1]


def contours(mask: Array) -> list[Array]:
    """The outer contour of each piece of a mask, as x, y rows, largest piece first."""
    found, _ = cv2.findContours(mask.astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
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
        (~known).astype(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_5, labelType=cv2.DIST_LABEL_PIXEL
    )
    spread: Array = labels[known][np.asarray(nearest, np.int32) - 1]
    return spread


def centroid(mask: Array) -> Array:
    """The x, y centre of a mask."""
    rows, columns = np.nonzero(mask)
    return np.array([columns.mean(), rows.mean()])


def sample(image: Array, points: Array) -> Array:
    """Bilinear samples at x, y `points` of shape (A, B, 2). Beyond the edge, the edge's value."""
    xy = np.ascontiguousarray(points, np.float32)
    return cv2.remap(image, xy, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
