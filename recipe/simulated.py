"""Simulated frames, each of another embryo, many abnormal, with the clutter of real fields."""

from dataclasses import replace
from math import inf

import cv2
import numpy as np

from cellpheno import classes
from cellpheno.arrays import Array
from cellpheno.morphology import dilate, smooth
from cellpheno.simulate.movie import Simulation
from cellpheno.simulate.plan import Plan, wild_type
from recipe.real import example

FIRST_SEED = 1_000_000  # tests and benchmarks use small seeds, which are thus never trained on


def varied_plan(seed: int, rng: np.random.Generator) -> Plan:
    """Defects that break the wild type's link between nuclei and walls."""
    plan = replace(wild_type(seed), pseudocleavage_depth=rng.uniform(0, 0.9))
    if rng.random() < 0.2:
        regress_s = rng.uniform(plan.p0.furrow_s, plan.p0.closed_s + 60)
        plan = replace(plan, p0=replace(plan.p0, regress_s=regress_s))
    if rng.random() < 0.15:
        plan = replace(plan, p1=replace(plan.p1, regress_s=plan.p1.closed_s - 20))
    if rng.random() < 0.25:
        plan = replace(plan, p0=replace(plan.p0, share=rng.uniform(0.48, 0.7)))
    if rng.random() < 0.15:
        plan = replace(plan, nucleus_um=rng.uniform(2.4, 5.3))
    return replace(plan, meeting_s=inf) if rng.random() < 0.08 else plan


def simulated(index: int) -> tuple[Array, Array]:
    seed = FIRST_SEED + index
    rng = np.random.default_rng(seed)
    plan, pixel_size_um = varied_plan(seed, rng), rng.uniform(0.19, 0.32)
    busy = (plan.pseudocleavage_s, plan.meeting_s, 0, plan.p0.closed_s - 60, plan.p1.furrow_s)
    time_s = rng.uniform(plan.start_s, plan.end_s + 100)
    if rng.random() < 0.4:
        time_s = min(rng.choice(busy) + rng.normal(0, 70), plan.end_s)
    frame = Simulation(plan, pixel_size_um=pixel_size_um, interval_s=20).frame(time_s)
    image, truth = frame.image.astype(np.float32), frame.classes
    if rng.random() < 0.03:
        image = 110 + 20 * smooth(rng.standard_normal(image.shape), rng.uniform(0.2, 2))
        truth = np.full_like(truth, classes.OUTSIDE)
    elif rng.random() < 0.15:
        image, truth = _with_neighbour(image, truth, 1 / pixel_size_um, rng)
    if rng.random() < 0.35:
        image, truth = _with_clutter(image, truth, 1 / pixel_size_um, rng)
    stored = np.clip(image, 0, 255).astype(np.uint8)
    if rng.random() < 0.2:
        _, coded = cv2.imencode(".jpg", stored, [cv2.IMWRITE_JPEG_QUALITY, rng.integers(40, 90)])
        stored = np.asarray(cv2.imdecode(coded, cv2.IMREAD_GRAYSCALE))
    return example(stored, truth, pixel_size_um)


def _with_neighbour(
    image: Array, truth: Array, um: float, rng: np.random.Generator
) -> tuple[Array, Array]:
    """A copy of the embryo, slid aside until the shells just touch."""
    wide = ((0, 0), (0, image.shape[1]))
    image, truth = np.pad(image, wide, "median"), np.pad(truth, wide)
    egg, rise = dilate(truth > 0, rng.uniform(0.5, 1) * um), int(rng.integers(-3, 4) * um)
    shift = next(
        (rise, x)
        for x in range(len(egg) // 3, len(egg) * 2)
        if not (egg & np.roll(egg, (rise, x), (0, 1))).any()
    )
    copy = np.roll(smooth(dilate(egg, 2 * um), 2), shift, (0, 1)) * (1 - smooth(egg, 1))
    image += copy * (np.roll(image, shift, (0, 1)) - image)
    return image, np.maximum(truth, np.roll(truth, shift, (0, 1)))


def _with_clutter(
    image: Array, truth: Array, um: float, rng: np.random.Generator
) -> tuple[Array, Array]:
    """Beads, lumps of debris, and the hard edge of a field stop or a turned frame."""
    pad = round(10 * um)
    image, truth = np.pad(image, pad, "median"), np.pad(truth, pad)
    y, x = np.indices(image.shape)
    free = 1 - smooth(dilate(truth > 0, 2 * um), 2)
    shear = np.exp(1j * rng.uniform(0, 2 * np.pi))
    for _ in range(rng.integers(1, 4)):
        offset = x - rng.integers(image.shape[1]) + 1j * (y - rng.integers(len(image)))
        radius = rng.uniform(2, 11) * um
        ball = abs(offset) < radius
        if rng.random() < 0.5:
            slope = (offset / shear).real / radius - rng.uniform(0, 1.5) * abs(offset / radius) ** 6
            image += free * smooth(ball * slope, rng.uniform(0.5, 3)) * rng.uniform(20, 120)
        elif radius < 7 * um:
            lumps = smooth(rng.standard_normal(image.shape), rng.uniform(1.5, 4))
            image += free * smooth(ball, 4) * lumps / lumps.std() * rng.uniform(5, 40)
    if rng.random() < 0.4:
        beyond = ((x - image.shape[1] / 2 + 1j * (y - len(image) / 2)) / shear).real
        beyond -= beyond[truth > 0].max(initial=0) + rng.uniform(2, 10) * um
        image[beyond > 0] = rng.choice([0, 110, 255])
    return image, truth
