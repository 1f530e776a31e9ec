"""What a simulated embryo will do, and when.

Times are seconds from the first envelope breakdown. Lengths are µm. Ranges are those published
for the wild type at 20-22 °C, widened.
"""

from dataclasses import dataclass, replace
from math import inf

import numpy as np


@dataclass(frozen=True)
class Mitosis:
    """One cell's division."""

    nebd_s: float
    furrow_s: float
    closed_s: float
    share: float  # of the section's area, to the anterior daughter
    lead: float  # the part of the wall that one of its two furrows makes
    regress_s: float = inf  # when the furrow starts to retreat, if it does

    @property
    def completes(self) -> bool:
        return self.regress_s == inf

    def delayed(self, by_s: float) -> "Mitosis":
        times = ("nebd_s", "furrow_s", "closed_s", "regress_s")
        return replace(self, **{name: getattr(self, name) + by_s for name in times})


@dataclass(frozen=True)
class Plan:
    """One embryo's shape and timetable."""

    seed: int  # for the details that have no field of their own
    length_um: float
    width_um: float
    nucleus_um: float  # the radius of a grown pronucleus
    appear_s: float
    meeting_s: float  # infinite where the pronuclei stay apart
    meeting_pct: float
    pseudocleavage_s: float
    pseudocleavage_depth: float  # the part of the egg's width that it closes
    p0: Mitosis
    ab: Mitosis
    p1: Mitosis
    start_s: float
    end_s: float
    arrangement: str = "rhombus"  # of the four cells; one of `cells.ARRANGEMENTS`
    tilt: float = 0.0  # of the first spindle, in radians, beyond its usual wobble
    ruffling: float = 1.0
    female_travel: float = 1.0  # the part of her way that she goes
    extra_pronuclei: int = 0
    nuclei_a_daughter: int = 1  # in AB and in P1

    @property
    def mitoses(self) -> dict[str, Mitosis]:
        """The cells that divide, by name. After a failed first division there are no others."""
        later = {"AB": self.ab, "P1": self.p1} if self.p0.completes else {}
        return {"P0": self.p0} | later


def wild_type(seed: int) -> Plan:
    """Draw a normal embryo, filmed from before its pronuclei appear until it has four cells."""
    between = np.random.default_rng(seed).uniform
    tempo = between(0.85, 1.15)

    def mitosis(nebd_s: float, wait_s: float, ingress_s: float, share: float) -> Mitosis:
        furrow_s = nebd_s + tempo * wait_s * between(0.9, 1.1)
        closed_s = furrow_s + tempo * ingress_s * between(0.85, 1.15)
        return Mitosis(nebd_s, furrow_s, closed_s, share, lead=between(0.25, 0.75))

    meeting_s = -tempo * between(140, 210)
    ab = mitosis(tempo * between(800, 950), 175, 110, between(0.48, 0.52))
    p1 = mitosis(ab.nebd_s + tempo * between(100, 145), 175, 85, between(0.57, 0.64))
    appear_s = -tempo * between(600, 750)
    return Plan(
        seed=seed,
        length_um=between(48, 58),
        width_um=between(28, 39),
        nucleus_um=between(3.9, 4.9),
        appear_s=appear_s,
        meeting_s=meeting_s,
        meeting_pct=between(63, 73),
        pseudocleavage_s=meeting_s - tempo * between(90, 150),
        pseudocleavage_depth=between(0.2, 0.85),
        p0=mitosis(0, 210, 150, between(0.56, 0.62)),
        ab=ab,
        p1=p1,
        start_s=appear_s - 60,
        end_s=p1.closed_s + tempo * 300,
    )


def ramp(time_s: float, start_s: float, end_s: float) -> float:
    """0 until `start_s`, 1 from `end_s`, and linear between."""
    if time_s <= start_s:
        return 0.0
    return min((time_s - start_s) / (end_s - start_s), 1.0)


def ease(time_s: float, start_s: float, end_s: float) -> float:
    """A ramp that starts and stops gently."""
    x = ramp(time_s, start_s, end_s)
    return x * x * (3 - 2 * x)
