"""How deeply a cell is indented, and the events that this marks."""

import numpy as np

from cellpheno.arrays import Array
from cellpheno.box import box_of
from cellpheno.fit.evidence import PIXEL_UM, View
from cellpheno.fit.series import steady
from cellpheno.morphology import contours, depth, dilate, erode, filled, pieces

BALL_UM = 8.0  # a ball of this radius rolls over a furrow, and into the hollow of a neighbour
ROUGHNESS_UM = 0.75  # of a smooth outline on the coarse grid
FIRST_DENT_UM = 0.25
FURROW_UM = 4.0  # two dents that add up to less are ruffles
FLICKER_S = 25.0


def indentation_um(view: View, cell: Array) -> float:
    """The summed depth of a cell's two deepest dents, beyond the roughness of its outline."""
    radius = BALL_UM / PIXEL_UM
    inside = np.pad((cell & (view.line() < 0.5))[box_of(cell)], round(radius) + 2)
    inside = filled(contours(dilate(erode(inside, 2), 3) & inside), inside.shape)
    rolled_um = (depth(dilate(inside, radius)) - radius) * PIXEL_UM
    dented = ~inside & (rolled_um > ROUGHNESS_UM)
    dents = pieces(dented)
    deepest = np.zeros(dents.max() + 2)
    np.maximum.at(deepest, dents[dented], rolled_um[dented] - ROUGHNESS_UM)
    if len(deepest) == 3 and len(contours(inside)) > 1:  # two dents that have met
        return float(2 * deepest.max())
    return float(np.sort(deepest)[-2:].sum())


def full_depth_um(dents_um: Array) -> Array:
    """Indentations with the roughness of their two dents given back."""
    return np.minimum(dents_um + 2 * ROUGHNESS_UM, 2 * dents_um)  # type: ignore[no-any-return]


def find_furrow(dents_um: Array, times_s: Array, *, divides: bool) -> tuple[int | None, int | None]:
    """When a mitosis's furrow starts, and when it starts to retreat.

    The series runs from before the furrow to the division, or as long as one could still come.
    """
    depths_um = steady(dents_um, times_s, FLICKER_S)
    peak = len(depths_um) if divides else int(depths_um.argmax())
    if not divides and depths_um[peak] < FURROW_UM:
        return None, None
    deep = np.flatnonzero(depths_um[: peak + 1] >= max(FURROW_UM, depths_um.max() / 2))
    rise = int(deep[0]) if len(deep) else peak
    resting_um = np.percentile(depths_um[: max(rise, 1)], 30)
    smooth = np.flatnonzero(depths_um[:rise] < min(resting_um, FURROW_UM / 2) + FIRST_DENT_UM)
    onset = int(smooth[-1]) + 1 if len(smooth) else 0
    if divides or depths_um[peak:].min() > depths_um[peak] / 2:
        return onset, None
    gone = peak + int(np.argmax(depths_um[peak:] <= depths_um[peak] / 2))
    return onset, int(np.flatnonzero(depths_um[:gone] >= 0.9 * depths_um[peak])[-1]) + 1


def deepest_pseudocleavage(dents_um: Array, times_s: Array) -> int | None:
    """The middle of the deepest stretch, if the furrow is seen to grow and to relax."""
    depths_um = steady(dents_um, times_s, FLICKER_S)
    near = np.flatnonzero(depths_um >= 0.9 * depths_um.max())
    before, after = (
        part.min(initial=np.inf) for part in (depths_um[: near[0]], depths_um[near[-1] :])
    )
    if depths_um.max() < max(FURROW_UM, before / 0.6, after / 0.5):
        return None
    return int(near[len(near) // 2])
