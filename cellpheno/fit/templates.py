"""Meta-templates (thesis, figure 5.2), and the stage of each frame.

A meta-template lists parts and leaves out all geometry, which the fit supplies. Its energy in a
frame is the price of the parts by which it differs from what was fitted there.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cellpheno.arrays import Array
from cellpheno.fit.viterbi import Viterbi

FORWARD_S, BACKWARD_S = 10.0, 60.0  # a change of stage costs as much as one wrong part for so long
WRONG_CELL = 1e3  # the cells have been decoded already


@dataclass(frozen=True)
class Parts:
    """What a frame holds. In a template, None accepts anything."""

    cells: int
    nuclei: int | None = None
    furrow: bool | None = None
    touching: bool | None = None  # the pronuclei
    spindle: bool | None = None
    past_mitosis: bool | None = None


# In the order of normal development. No order is enforced.
TEMPLATES = {
    "fertilised": Parts(1, furrow=False, touching=False, spindle=False, past_mitosis=False),
    "pseudocleavage": Parts(1, furrow=True, touching=False, spindle=False, past_mitosis=False),
    "meeting": Parts(1, nuclei=2, touching=True, spindle=False, past_mitosis=False),
    "mitosis": Parts(1, spindle=True),
    "undivided": Parts(1, spindle=False, past_mitosis=True),
    "two_cells": Parts(2),
    "three_cells": Parts(3),
    "four_cells": Parts(4),
}


def energy(template: Parts, found: Parts) -> float:
    wrong = sum(
        wanted is not None and wanted != getattr(found, part)
        for part, wanted in vars(template).items()
    )
    return wrong + WRONG_CELL * (template.cells != found.cells)


def decode_stages(found: Sequence[Parts], times_s: Array) -> list[str]:
    names, order = list(TEMPLATES), np.arange(len(TEMPLATES))
    changes = np.where(order > order[:, None], FORWARD_S, BACKWARD_S) * (order != order[:, None])
    steps_s = np.gradient(times_s) if len(times_s) > 1 else [FORWARD_S]
    costs = [
        step_s * np.array([energy(template, parts) for template in TEMPLATES.values()])
        for parts, step_s in zip(found, steps_s, strict=False)
    ]
    paths = Viterbi(costs[0])
    for cost in costs[1:]:
        paths.step(changes, cost)
    return [names[index] for index in paths.path()]
