"""Nuclei and spindles at one moment, in the coordinates of `cells`."""

from dataclasses import dataclass, field
from math import inf

import numpy as np

from cellpheno.arrays import Array
from cellpheno.lineage import DAUGHTERS
from cellpheno.simulate.cells import Cells
from cellpheno.simulate.plan import Mitosis, Plan, ease, ramp
from cellpheno.simulate.pronuclei import Nucleus, place_pronuclei, radius_at

RIM_FADE_S = 50.0
WITH_CENTROSOMES = ("male", "AB", "P1", "AB_1", "P1_1")
REFORM_S = 90.0  # from the furrow's start until the daughters' nuclei show


@dataclass
class Clearing:
    """A capsule that granules keep out of: a spindle or an aster."""

    start: complex
    end: complex
    radius_um: float


@dataclass
class Contents:
    nuclei: list[Nucleus] = field(default_factory=list)
    clearings: list[Clearing] = field(default_factory=list)


def place_contents(plan: Plan, time_s: float, points: Array, cells: Cells) -> Contents:
    """Carry each nucleus through its life: birth, growth, breakdown, spindle, two daughters."""
    rng = np.random.default_rng([plan.seed, 2])
    centre = {name: complex(points[mask].mean()) for name, mask in cells.territory.items()}
    contents = Contents()
    for nucleus in place_pronuclei(plan, time_s, centre["P0"], rng):
        _add_until_breakdown(contents, nucleus, time_s, plan.p0.nebd_s, cells.axis["P0"])

    mitoses = {"P0": plan.p0, "AB": plan.ab, "P1": plan.p1}
    for mother, mitosis in mitoses.items():
        if DAUGHTERS[mother][0] not in centre:
            break
        size = (1.0 if mother == "P0" else 0.8) * plan.length_um / 53
        first, second = (centre[name] for name in DAUGHTERS[mother])
        middle = centre[mother] + ease(time_s, mitosis.nebd_s, mitosis.furrow_s) * (
            first + (second - first) * mitosis.share - centre[mother]
        )
        axis = cells.axis[mother]
        contents.clearings += _spindle(mitosis, time_s, middle, axis, size, rng)
        born_s = mitosis.furrow_s + REFORM_S
        for name, away in zip(DAUGHTERS[mother], (-axis, axis), strict=True):
            home = centre[name] + complex(*rng.normal(0, 0.9, 2))
            if not mitosis.completes:  # with no wall between them, the two draw together
                home += rng.uniform(0, 1) * (middle + away * plan.nucleus_um * 0.8 - home)
            grown_um = plan.nucleus_um * (0.95 if mother == "P0" else 0.85) * rng.uniform(0.9, 1.1)
            nebd_s = mitoses[name].nebd_s if name in mitoses else inf
            if time_s >= born_s:
                birthplace = middle + away * 4.8 * size
                position = birthplace + ease(time_s, born_s, born_s + 200) * (home - birthplace)
                radius_um = radius_at(ramp(time_s, born_s, born_s + 420), grown_um)
                count = plan.nuclei_a_daughter if mother == "P0" else 1
                for nucleus in _cluster(Nucleus(name, position, radius_um), count, plan.seed):
                    _add_until_breakdown(contents, nucleus, time_s, nebd_s, cells.axis.get(name, 0))
    return contents


def _cluster(whole: Nucleus, count: int, seed: int) -> list[Nucleus]:
    """A nucleus, or the karyomeres that share its volume, in a ring."""
    if count == 1:
        return [whole]
    rng = np.random.default_rng([seed, 8, *whole.name.encode()])
    radius_um = whole.radius_um / count ** (1 / 3)
    ring_um = radius_um * rng.uniform(0.95, 1.25) / np.sin(np.pi / count)
    offsets = ring_um * np.exp(2j * np.pi * (rng.random() + np.arange(count) / count))
    return [
        Nucleus(f"{whole.name}_{number}", whole.centre + at, radius_um * rng.uniform(0.75, 1.05))
        for number, at in enumerate(offsets.tolist(), start=1)
    ]


def _add_until_breakdown(
    contents: Contents, nucleus: Nucleus, time_s: float, nebd_s: float, axis: complex
) -> None:
    """Add a nucleus, with its two centrosomes as mitosis nears, or what is left of it after."""
    if nebd_s - 100 < time_s < nebd_s and nucleus.name in WITH_CENTROSOMES:
        size_um = 1.6 * ramp(time_s, nebd_s - 160, nebd_s)
        for pole in (-axis, axis):
            at = nucleus.centre + pole * (nucleus.radius_um + 0.4)
            contents.clearings.append(Clearing(at, at, size_um))
    if time_s >= nebd_s:
        nucleus.rim = 0.55 * (1 - ramp(time_s, nebd_s, nebd_s + RIM_FADE_S))
        nucleus.radius_um *= 0.92 - 0.5 * ramp(time_s, nebd_s, nebd_s + 100)
    if time_s < nebd_s + 100:
        contents.nuclei.append(nucleus)


def _spindle(
    mitosis: Mitosis,
    time_s: float,
    middle: complex,
    axis: complex,
    size: float,
    rng: np.random.Generator,
) -> list[Clearing]:
    """A dumbbell that lengthens and rocks at anaphase. Its asters outlast its shaft."""
    aster_um, shaft_um = size * rng.uniform(2, 3.3), size * rng.uniform(1.5, 2.5)
    born_s = mitosis.furrow_s + REFORM_S
    if not mitosis.nebd_s <= time_s < born_s + 110:
        return []
    early = ramp(time_s, mitosis.nebd_s, mitosis.nebd_s + 80)
    anaphase = ease(time_s, mitosis.furrow_s - 90, mitosis.furrow_s + 40)
    rocking = 0.6 * anaphase * (1 - anaphase) * np.sin(time_s * 2 * np.pi / 23)
    half = axis * complex(np.exp(1j * rocking)) * size * (5 + 1.5 * early + 4.8 * anaphase)
    aster_um *= (0.6 + 0.4 * early) * (1 - 0.6 * ramp(time_s, born_s + 30, born_s + 110))
    flat = 1j * axis * size * 3 * ramp(time_s, mitosis.furrow_s, born_s)  # the posterior aster
    clearings = [
        Clearing(middle - half, middle - half, aster_um),
        Clearing(middle + half - flat, middle + half + flat, aster_um / (1 + abs(flat) / 3)),
    ]
    if time_s < born_s:
        clearings.append(Clearing(middle - half, middle + half, shaft_um * (1 - 0.25 * anaphase)))
    return clearings
