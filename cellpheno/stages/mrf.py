"""Labelled volumes to a random field, and a volume's /image to /classes with it."""

from itertools import islice
from typing import Any

import numpy as np

from cellpheno.arrays import Array
from cellpheno.budget import Budget
from cellpheno.classes import HALF
from cellpheno.console import counted
from cellpheno.labels.inout import TARGET
from cellpheno.model import Model
from cellpheno.mrf import baselines
from cellpheno.mrf.methods import Method
from cellpheno.mrf.restore import Field
from cellpheno.mrf.train import Boltzmann, Contrastive, Pseudolikelihood, crops
from cellpheno.stages.train_loop import spend
from cellpheno.stages.volume_infer import prepare
from cellpheno.stages.volume_train import Labelled
from cellpheno.store.movie import MovieFile

LEARNERS = {"pseudolikelihood": Pseudolikelihood, "boltzmann": Boltzmann, "crf": Contrastive}
DIFFUSED_CROPS, DIFFUSED_CROP = 12, (24, 64, 64)  # on which the diffusion is chosen


def train_field(
    labelled: Labelled, method: Method, side: int, budget: Budget, *, nonnegative: bool, seed: int
) -> Model:
    learner = LEARNERS[method](labelled.sources, side, nonnegative or method == "crf", seed)  # type: ignore[abstract]
    spend(budget, learner.steps(budget), "mrf train")
    return _model(
        labelled, method, learner.filter, learner.field, seed=seed, steps=budget.steps_done
    )


def train_baseline(labelled: Labelled, method: Method, seed: int) -> Model:
    empty = np.zeros((1, 1, 1), np.float32)
    if method == "always-in":
        return _model(labelled, method, empty, np.ones(256, np.float32))
    examples, more = [(each.images[0], each.truths[0]) for each in labelled.sources], {}
    if method == "diffusion":
        drawn = crops(labelled.sources, np.random.default_rng(seed), DIFFUSED_CROP)
        choice = baselines.best_diffusion(list(islice(drawn, DIFFUSED_CROPS)), labelled.anisotropy)
        examples = [(baselines.diffuse(i, *choice, labelled.anisotropy), t) for i, t in examples]
        smoothing = {"rounds": choice[0], "edge": choice[1], "anisotropy": labelled.anisotropy}
        more = {"diffusion": smoothing, "seed": seed}
    field, _ = baselines.best_threshold(baselines.histograms(examples))
    return _model(labelled, method, empty, field, **more)


def _model(labelled: Labelled, method: Method, weights: Array, field: Array, **more: Any) -> Model:
    settings = {"method": method, "voxels": labelled.voxels, **more}
    return Model("mrf", settings, {"filter": weights, "field": field})


def restore(volume: MovieFile, field: Field, seed: int) -> None:
    """Mean field also gives /probs."""
    prepare(volume, field.model)
    depth, *sides = shape = volume["image"].shape
    classes, probs = volume.new_volume("classes", shape, np.uint8, target=TARGET), None
    if field.inference == "mean-field":
        probs = volume.new_volume("probs", (depth, 2, *sides), np.uint8, target=TARGET)
    for place, inside in counted(field.restore(volume["image"]), "mrf restore"):
        classes[place] = inside >= HALF
        if probs is not None:
            probs[place[0], :, *place[1:]] = np.stack([255 - inside, inside], 1)
    details = {"inference": field.inference, "sweeps": field.sweeps, "seed": seed}
    volume.record("mrf restore", model=field.model.digest, device=field.device, **details)
