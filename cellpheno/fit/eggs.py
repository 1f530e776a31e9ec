"""Find each embryo of a field, and follow it as it drifts."""

from collections.abc import Iterator
from itertools import compress

import cv2
import numpy as np

from cellpheno import classes
from cellpheno.arrays import Array, Stack, each_frame, spread, window
from cellpheno.fit.evidence import PIXEL_UM, PIXEL_UM2, View, Window
from cellpheno.morphology import (
    centroid,
    contours,
    depth,
    dilate,
    erode,
    filled,
    nearest_label,
    pieces,
)

# Measured eggs have sections of 1,000 to 1,900 µm², and small ones about half that.
EGG_UM2 = (400.0, 3500.0)
ONE_EGG_UM2 = 1900.0  # a larger patch that has a neck is several eggs
TWO_EGGS_UM2 = 1400.0  # and so is one of this size that has not the shape of one
NECK = 0.8  # of the narrower egg's width
LEAST_RADIUS_UM = 6.0
LEAST_SOLIDITY = 0.88
ROOM_UM = 6.0  # how far the cells stray from their mean shape
WANDER_UM = 6.0  # how far an egg moves against the rest of the field from frame to frame
USUAL_AREA = (0.7, 1.3)  # of the median: beyond this, a frame does not show the embryo
LEAST_CELL_UM2 = 60.0  # the smallest cell of eight has about 100
RIM_UM = 1.5
SAMPLES = 40


def find_embryos(evidence: Stack, times_s: Array) -> Iterator[list[View]]:
    """For each embryo, from the top of the field down, the frames that show it."""
    areas = np.array([np.count_nonzero(_body(probs)) for probs in each_frame(evidence)]) * PIXEL_UM2
    shown = np.flatnonzero(areas >= EGG_UM2[0]).tolist()
    if len(shown) * 4 < len(evidence):
        return
    typical = _small(_body(evidence[shown[np.argsort(areas[shown])[len(shown) // 2]]]))
    reach = max(typical.shape) // 2
    shifts = {
        t: 2 * _match(_small(_body(evidence[t])), typical, np.zeros(2, int), reach) for t in shown
    }
    shape = evidence[0].shape[1:]
    sampled = [shown[index] for index in spread(len(shown), SAMPLES)]
    mean = np.mean([window(_body(evidence[t]), shifts[t], shape) for t in sampled], axis=0)
    eggs = _separate(mean > 0.5)
    nearest = nearest_label(eggs, eggs > 0)
    for number in np.unique(eggs[eggs > 0]):
        if _is_egg(eggs == number):
            views = list(_follow(evidence, times_s, shifts, eggs == number, nearest == number))
            area = np.array([sum(map(cv2.contourArea, view.outlines)) for view in views])
            if views:
                area /= np.sort(area)[len(area) // 2]
                yield list(compress(views, (USUAL_AREA[0] < area) & (area < USUAL_AREA[1])))


def _body(probs: Array) -> Array:
    body: Array = probs[classes.OUTSIDE] < classes.HALF
    return body


def _small(mask: Array) -> Array:
    return mask[::2, ::2]


def _match(mask: Array, template: Array, corner: Array, reach: int) -> Array:
    """The corner, within `reach` of the one given, at which a template best covers a mask."""
    shape = (template.shape[0] + 2 * reach, template.shape[1] + 2 * reach)
    around = window(mask, corner - reach, shape).view(np.uint8)
    overlap = cv2.matchTemplate(around, template.astype(np.uint8), cv2.TM_CCORR).round()
    best = np.argwhere(overlap == overlap.max())[:, ::-1] - reach
    nearest: Array = corner + best[np.abs(best).sum(1).argmin()]
    return nearest


def _separate(mask: Array) -> Array:
    """Number the patches, cutting the large ones at their necks."""
    radius = LEAST_RADIUS_UM / 2 / PIXEL_UM
    mask = filled(contours(dilate(erode(mask, radius), radius + 1) & mask), mask.shape)
    patches, eggs = pieces(mask), np.zeros(mask.shape, np.int32)
    for number in range(1, patches.max() + 1):
        patch = patches == number
        own = patch.astype(np.int32)
        area_um2 = patch.sum() * PIXEL_UM2
        if area_um2 > ONE_EGG_UM2 or (area_um2 > TWO_EGGS_UM2 and not _is_egg(patch)):
            inside = depth(np.pad(patch, 1))[1:-1, 1:-1]
            levels = np.arange(LEAST_RADIUS_UM / PIXEL_UM, inside.max())
            own = max((_cores(inside, level) for level in levels), key=np.max, default=own)
            own = nearest_label(own, own > 0)
        eggs[patch] = own[patch] + eggs.max()
    return eggs


def _cores(inside: Array, level: float) -> Array:
    """The pieces deeper than `level` whose middle is clearly deeper still, numbered from 1."""
    found = pieces(inside > level)
    return pieces(np.isin(found, found[inside > level / NECK]))


def _is_egg(mask: Array) -> bool:
    outline = contours(mask)[0]
    return bool(
        EGG_UM2[0] <= mask.sum() * PIXEL_UM2 <= EGG_UM2[1]
        and depth(np.pad(mask, 1)).max() * PIXEL_UM >= LEAST_RADIUS_UM
        and cv2.contourArea(outline) >= LEAST_SOLIDITY * cv2.contourArea(cv2.convexHull(outline))
    )


def _confidence(probs: Array, within: Array) -> float:
    """By groups of classes: doubt between nucleus and spindle, or about a wall, is normal."""
    groups = [probs[list(group)].sum(0, np.uint16) for group in classes.GROUPS.values()]
    return min(float(np.max(groups, axis=0)[within].mean() / 255), 1.0)


def _follow(
    evidence: Stack, times_s: Array, shifts: dict[int, Array], egg: Array, own: Array
) -> Iterator[View]:
    """A view of every frame in which something lies where the egg should."""
    x, y, width, height = cv2.boundingRect(egg.view(np.uint8))
    margin = round(ROOM_UM / PIXEL_UM) + 2
    home, shape = np.array([x, y]) - margin, (height + 2 * margin, width + 2 * margin)
    template = window(egg, home, shape)
    source = Window(evidence, dilate(template, ROOM_UM / PIXEL_UM) & window(own, home, shape, 1))
    beyond = np.pad(np.zeros(np.subtract(egg.shape, 2), bool), 1, constant_values=True)
    alone, wander, middle = own.all(), np.zeros(2, int), centroid(template)
    for frame, shift in shifts.items():
        corner = home + shift + wander
        if not alone:
            corner = _match(_body(evidence[frame]), template, corner, round(WANDER_UM / PIXEL_UM))
        probs = source.probs(frame, corner)
        outlines = contours(_body(probs))
        large = [each for each in outlines if cv2.contourArea(each) * PIXEL_UM2 > LEAST_CELL_UM2]
        body = filled(large, shape)
        inside_um = depth(body) * PIXEL_UM
        if (
            inside_um.max() > LEAST_RADIUS_UM / 2
            and np.hypot(*(centroid(body) - middle)) * PIXEL_UM < ROOM_UM
        ):
            wander = corner - home - shift
            cut = bool((body & window(beyond, corner, shape, 1)).any())
            confidence = _confidence(probs, inside_um > RIM_UM)
            yield View(frame, float(times_s[frame]), corner, source, large, cut, confidence)
