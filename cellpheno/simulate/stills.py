"""Frames to train on, each of another embryo, many abnormal, with the clutter of real fields."""

from dataclasses import replace

import numpy as np

from cellpheno import classes
from cellpheno.arrays import Array
from cellpheno.morphology import smooth
from cellpheno.simulate.movie import Simulation
from cellpheno.simulate.plan import Plan
from cellpheno.simulate.scenarios import plan_of

FIRST_SEED = 1_000_000  # tests and benchmarks use small seeds, which are thus never trained on
# par_3, misplaced_spindle and extra_pronuclei are left out, to be scored as unseen scenarios.
SHARES = {
    "wild_type": 0.52,
    "failed_cytokinesis": 0.2,
    "par_2": 0.08,
    "karyomeres": 0.07,
    "no_meeting": 0.07,
    "no_pseudocleavage": 0.04,
    "one_cell_arrest": 0.02,
}


def _varied_plan(seed: int, rng: np.random.Generator) -> Plan:
    """Defects that break the wild type's link between nuclei and walls."""
    plan = plan_of(rng.choice(list(SHARES), p=list(SHARES.values())), seed, rng.random())
    if rng.random() < 0.12:
        plan = replace(plan, p1=replace(plan.p1, regress_s=plan.p1.closed_s - 20))
    if rng.random() < 0.15:
        plan = replace(plan, nucleus_um=rng.uniform(2.6, 5.4))
    return plan


def _field(index: int) -> tuple[Simulation, float]:
    """A field, and a moment that is often a hard one."""
    rng = np.random.default_rng(FIRST_SEED + index)
    plan = _varied_plan(FIRST_SEED + index, rng)
    busy = (plan.pseudocleavage_s, plan.meeting_s, 0, plan.p0.closed_s - 60, plan.p1.furrow_s)
    time_s = rng.uniform(plan.start_s, plan.end_s + 100)
    if rng.random() < 0.4:
        time_s = min(rng.choice(busy) + rng.normal(0, 70), plan.end_s)
    simulation = Simulation(
        plan,
        pixel_size_um=rng.uniform(0.19, 0.32) if rng.random() < 0.9 else rng.uniform(0.32, 0.45),
        interval_s=20,
        neighbours=int(rng.random() < 0.12),
        debris=bool(rng.random() < 0.25),
        jpeg_quality=int(rng.integers(40, 90)) if rng.random() < 0.2 else None,
    )
    return simulation, time_s


def simulated_still(index: int) -> tuple[Array, Array, float]:
    """An image, its classes and its pixel size."""
    simulation, time_s = _field(index)
    frame, rng = simulation.frame(time_s), np.random.default_rng([FIRST_SEED, index])
    image, truth = frame.image.astype(np.float32), frame.classes
    if rng.random() < 0.03:  # an empty field, whose noise the preprocessing makes as loud as yolk
        image = 110 + 20 * smooth(rng.standard_normal(image.shape), rng.uniform(0.2, 2))
        truth = np.full_like(truth, classes.OUTSIDE)
    elif rng.random() < 0.12:  # the hard edge of a field stop, or of a turned frame
        y, x = np.indices(image.shape)
        beyond = ((x + 1j * y) * np.exp(1j * rng.uniform(0, 2 * np.pi))).real
        beyond -= beyond[truth > 0].max() + rng.uniform(2, 8) / simulation.pixel_size_um
        image[beyond > 0] = rng.choice([0, 110, 255])
    return image, truth, simulation.pixel_size_um
