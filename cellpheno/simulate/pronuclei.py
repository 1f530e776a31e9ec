"""How a nucleus grows, and the paths of the pronuclei, in the coordinates of `cells`."""

from dataclasses import dataclass
from math import inf

import numpy as np

from cellpheno.simulate.plan import Plan, ease, ramp

FIRST_RADIUS_UM = 1.6


@dataclass
class Nucleus:
    name: str
    centre: complex
    radius_um: float
    rim: float = 1.0  # how sharp the envelope is; below 1 it has broken down


def radius_at(age: float, grown_um: float) -> float:
    """From birth at an `age` of 0 to full size at 1."""
    return float(FIRST_RADIUS_UM + (grown_um - FIRST_RADIUS_UM) * age**0.6)


def place_pronuclei(
    plan: Plan, time_s: float, centre: complex, rng: np.random.Generator
) -> list[Nucleus]:
    """The female's slow and fast phases, the meeting, then centration with a quarter turn."""
    half = plan.length_um / 2
    female = complex(-half * rng.uniform(0.5, 0.68), rng.uniform(-5, 5))
    male = complex(half - plan.nucleus_um - rng.uniform(1.2, 3), rng.uniform(-2.5, 2.5))
    facing = complex(np.exp(1j * rng.uniform(-0.5, 0.5)))
    turn = rng.choice([-1, 1]) * rng.uniform(1.1, 1.57)
    if time_s < plan.appear_s:
        return []
    radius_um = radius_at(ramp(time_s, plan.appear_s, plan.pseudocleavage_s + 60), plan.nucleus_um)
    met_s, place = plan.meeting_s, complex(plan.length_um * (plan.meeting_pct / 100 - 0.5))
    formed = female
    if met_s <= time_s:
        settled = ease(time_s, met_s, 0)
        middle = place + settled * (centre - place)
        pressed = 1 - 0.25 * ramp(time_s, met_s, met_s + 80)
        offset = facing * complex(np.exp(1j * turn * settled)) * radius_um * pressed
        female, male = middle - offset, middle + offset
    elif met_s < inf:
        slow, fast = ramp(time_s, met_s - 330, met_s), ramp(time_s, met_s - 70, met_s) ** 1.5
        female += (0.45 * slow + 0.55 * fast) * (place - facing * radius_um - female)
        male += ramp(time_s, met_s - 160, met_s) * (place + facing * radius_um - male)
    else:
        female += (
            plan.female_travel * ramp(time_s, plan.appear_s, 0) * (male - female - 2 * radius_um)
        )
    nuclei = [Nucleus("female", female, radius_um), Nucleus("male", male, radius_um)]
    # A polar body's chromosomes, taken back in, make a pronucleus that trails the female's.
    for number in range(plan.extra_pronuclei):
        beside = complex(np.exp(1j * (-1) ** number * rng.uniform(0.8, 1.3))) * radius_um * -1.9
        place = formed + rng.uniform(0.5, 0.9) * (female - formed)
        place = complex(place.real + beside.real / 2, place.imag * 0.3 + beside.imag)
        nuclei.append(
            Nucleus(f"pronucleus_{number + 1}", place, radius_um * rng.uniform(0.7, 0.95))
        )
    return nuclei
