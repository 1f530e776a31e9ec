"""Walls that grow in from the surface, in the coordinates of `cells`."""

import numpy as np

from cellpheno.arrays import Array
from cellpheno.morphology import seams
from cellpheno.simulate.plan import Mitosis, Plan, ramp

RETREAT_S = 160.0
FIRST_DENT = 0.06  # of the wall's length: the least that shows as an indentation
RUFFLES = 7


def closure_of(mitosis: Mitosis, time_s: float) -> float:
    """The part of a wall that is there."""
    if time_s < mitosis.furrow_s:
        return 0.0
    grown = ramp(min(time_s, mitosis.regress_s), mitosis.furrow_s, mitosis.closed_s)
    closure = 1 - (1 - FIRST_DENT) * (1 - grown)
    if mitosis.completes:
        return closure
    return min(closure, 0.97) * (1 - ramp(time_s, mitosis.regress_s, mitosis.regress_s + RETREAT_S))


def furrow(
    side: Array, within: Array, points: Array, axis: complex, closure: float, lead: float
) -> Array:
    """The two ends of the line that bounds `side`, as far as they have come."""
    if not (line := seams(side) & within).any():
        return line
    position = (points[line] / axis).imag
    position = (position - position.min()) / max(np.ptp(position), 1e-6)
    line[line] = (position <= closure * lead) | (position >= 1 - closure * (1 - lead))
    return line


def early_furrows(
    plan: Plan,
    time_s: float,
    points: Array,
    inside: Array,
    body_um: Array,
    rng: np.random.Generator,
) -> Array:
    """The pseudocleavage, and the brief ruffles of the anterior cortex before it."""
    peak_s = plan.pseudocleavage_s
    level = ramp(time_s, peak_s - 260, peak_s) * (1 - ramp(time_s, peak_s, peak_s + 130))
    axis = complex(np.exp(1j * rng.normal(0, 0.12)))
    place_um, lead = plan.length_um * rng.uniform(-0.08, 0.06), rng.uniform(0.3, 0.7)
    furrows = np.zeros_like(inside)
    if closure := level * plan.pseudocleavage_depth:
        furrows = furrow((points / axis).real < place_um, inside, points, axis, closure, lead)
    for _ in range(RUFFLES):
        when_s, angle = rng.uniform(plan.start_s - 60, peak_s - 60), rng.uniform(1.4, 4.9)
        depth_um = plan.ruffling * rng.uniform(1, 3.5) * (1 - abs(time_s - when_s) / 70)
        if depth_um > 0:
            turned = points * complex(np.exp(-1j * angle))
            furrows |= seams(turned.imag > 0) & (turned.real > 0) & inside & (body_um < depth_um)
    return furrows
