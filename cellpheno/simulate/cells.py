"""The shell and the cells in it, at one moment.

Points are complex numbers in µm from the egg's centre: the real part runs along the long axis,
with the anterior negative.
"""

from dataclasses import dataclass

import numpy as np

from cellpheno.arrays import Array
from cellpheno.lineage import DAUGHTERS, NAMES
from cellpheno.morphology import depth, signed_depth
from cellpheno.simulate.furrows import closure_of, early_furrows, furrow
from cellpheno.simulate.plan import Plan, ease, ramp

# The axes of AB's and P1's spindles, and then the centres of ABa, ABp, EMS and P2, in half-lengths
# and half-widths. In the wild type's rhombus, ABa does not touch P2.
ARRANGEMENTS = {
    "rhombus": ((1j, 1), (-0.62 - 0.12j, 0.5j - 0.02, 0.08 - 0.55j, 0.7 + 0.1j)),
    "across": ((1j, 1j), (-0.55 - 0.3j, 0.5j - 0.2, 0.2 - 0.5j, 0.55 + 0.3j)),
    "along": ((1, 1), (-0.7 - 0.1j, 0.2j - 0.2, 0.2 - 0.2j, 0.7 + 0.1j)),
}
SHELL_GAP_UM = 0.5  # between the cells and the shell's line where they press on it


@dataclass
class Cells:
    """Images of one frame, and the territories that the nuclei follow."""

    shell_um: Array  # signed distance to the shell, positive inside
    body_um: Array  # the same for the surface of the cells
    room_um: Array  # to that surface or a wall
    labels: Array  # a cell's place in `lineage.NAMES`, from 1
    walls: Array  # mask of the walls, closed or not
    territory: dict[
        str, Array
    ]  # where each cell is, was or, once in mitosis, its daughters will be
    axis: dict[str, complex]  # the direction in which each cell divides


def lay_out_cells(plan: Plan, time_s: float, points: Array, pixel_size_um: float) -> Cells:
    """Divide the egg. Walls are placed by quantile, so each cell keeps its share of the area."""
    rng = np.random.default_rng([plan.seed, 1])
    shell = _egg(plan, points, rng.uniform(2.05, 2.45), rng.uniform(-0.06, 0.06))
    shell_um = signed_depth(shell) * pixel_size_um
    body_um = shell_um - _gap(plan, time_s, points, rng)
    inside = body_um > 0
    bent = _bend(plan, time_s, points, rng)
    side, axis = _sides(plan, time_s, bent, inside, rng)

    territory = {"P0": inside}
    for mother, anterior in side.items():
        first, second = DAUGHTERS[mother]
        territory[first] = territory[mother] & anterior
        territory[second] = territory[mother] & ~anterior

    labels = np.ones(points.shape, np.int32)
    walls = early_furrows(plan, time_s, bent, inside, body_um, rng)
    for mother, mitosis in plan.mitoses.items():
        if not (closure := closure_of(mitosis, time_s)):
            continue
        walls |= furrow(side[mother], territory[mother], bent, axis[mother], closure, mitosis.lead)
        if closure == 1:
            numbers = (NAMES.index(name) + 1 for name in DAUGHTERS[mother])
            divided = labels == NAMES.index(mother) + 1
            labels[divided] = np.where(side[mother], *numbers)[divided]

    # Cells are round, so they part where a wall reaches the surface.
    rounding_um = rng.uniform(2.5, 9) * (0.7 + 0.3 * ramp(time_s, plan.p0.furrow_s, plan.ab.nebd_s))
    wall_um = np.minimum(depth(~walls) * pixel_size_um, 2 * rounding_um)
    overlap = np.maximum(1 - np.abs(body_um - wall_um) / rounding_um, 0)
    reach_um = min(float(body_um[walls].max(initial=0)), rounding_um)
    inside &= np.minimum(body_um, wall_um + 0.05) > overlap**2 * reach_um / 3.2
    body_um = signed_depth(inside) * pixel_size_um
    room_um = np.minimum(body_um, wall_um)
    return Cells(shell_um, body_um, room_um, labels * inside, walls & inside, territory, axis)


def _egg(plan: Plan, points: Array, squareness: float, taper: float) -> Array:
    along = points.real / (plan.length_um / 2)
    across = points.imag / (plan.width_um / 2) / (1 + taper * np.clip(along, -1, 1))
    inside: Array = np.abs(along) ** squareness + np.abs(across) ** squareness < 1
    return inside


def _gap(plan: Plan, time_s: float, points: Array, rng: np.random.Generator) -> Array:
    """The space inside the shell. It opens at the poles as the cells round up for mitosis."""
    along = np.minimum(np.abs(points.real) / (plan.length_um / 2), 1)
    rounded = max(np.exp(-(((time_s - m.nebd_s - 60) / 260) ** 2)) for m in (plan.p0, plan.ab))
    at_pole = np.where(points.real < 0, rng.uniform(2.2, 4.5), rng.uniform(0.3, 1.5))
    gap: Array = SHELL_GAP_UM + at_pole * along**6 * (0.15 + 0.85 * rounded)
    return gap.astype(np.float32)


def _bend(plan: Plan, time_s: float, points: Array, rng: np.random.Generator) -> Array:
    """Coordinates in which straight walls come out curved: AB bulges into P1, and all waver."""
    bulge = ease(time_s, plan.p0.closed_s, plan.ab.nebd_s) * rng.uniform(0.005, 0.03)
    bulge *= 1 - ease(time_s, plan.ab.nebd_s + 60, plan.ab.closed_s)
    phase = (rng.uniform(0, 2 * np.pi, 2) + time_s / 400).tolist()
    waver = np.sin(points.imag / 4.5 + phase[0]) + 1j * np.sin(points.real / 4.5 + phase[1])
    bent: Array = points + bulge * points.imag**2 + rng.uniform(0.1, 0.8) * waver
    return bent


def _sides(
    plan: Plan, time_s: float, points: Array, inside: Array, rng: np.random.Generator
) -> tuple[dict[str, Array], dict[str, complex]]:
    """Each mother's anterior side, once her generation is in mitosis; and every mother's axis."""
    up = float(rng.choice([-1, 1]))

    def in_um(point: complex) -> complex:
        return complex(point.real * plan.length_um, up * point.imag * plan.width_um) / 2

    spindles, centres = ARRANGEMENTS[plan.arrangement]
    final = {
        name: in_um(at + complex(*rng.normal(0, 0.05, 2)))
        for name, at in zip(NAMES[3:], centres, strict=True)
    }
    tilt = complex(np.exp(1j * (plan.tilt + rng.normal(0, 0.08))))
    start = {
        name: (in_um(at) * tilt, complex(spindle.real, up * spindle.imag))
        for name, at, spindle in zip(DAUGHTERS["P0"], (-0.4, 0.55), spindles, strict=True)
    }
    axis, poles = {"P0": tilt}, {}
    skew = ease(time_s, plan.ab.furrow_s - 60, plan.ab.closed_s + 140) * plan.p0.completes
    for mother, mitosis in (("AB", plan.ab), ("P1", plan.p1)):
        first, second = (final[name] for name in DAUGHTERS[mother])
        centre, direction = start[mother]
        centre += skew * ((first + second) / 2 - centre)
        direction += skew * ((second - first) / abs(second - first) - direction)
        axis[mother] = direction / abs(direction)
        apart = ease(time_s, mitosis.furrow_s - 80, mitosis.closed_s + 80) * plan.p0.completes
        half = axis[mother] * apart * abs(second - first) / 2
        poles[mother] = centre, half

    side = {}
    if time_s >= plan.p0.nebd_s:
        to_ab, to_p1 = (
            np.minimum(abs(points - centre - half), abs(points - centre + half)) ** 2
            for centre, half in poles.values()
        )
        side["P0"] = _lowest(to_ab - to_p1, inside, plan.p0.share)
    if time_s >= min(plan.ab.nebd_s, plan.p1.nebd_s):
        side["AB"] = _lowest((points / axis["AB"]).real, inside & side["P0"], plan.ab.share)
        side["P1"] = _lowest((points / axis["P1"]).real, inside & ~side["P0"], plan.p1.share)
    return side, axis


def _lowest(field: Array, within: Array, share: float) -> Array:
    """Where a field is below the level that has this share of a mask's pixels under it."""
    values = field[within]
    rank, fraction = divmod(share * (len(values) - 1), 1)
    values.partition(place := int(rank))  # NumPy's quantile takes several times as long
    low, high = values[place], values[place + 1 :].min()
    below: Array = field < low + fraction * (high - low)
    return below
