"""The `convnet train` stage."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict

import cv2
import numpy as np
import torch
from torch.nn import functional

from cellpheno import classes
from cellpheno.arrays import Array
from cellpheno.budget import Budget
from cellpheno.compute import fast_dtype
from cellpheno.convnet.augment import Examples, draw_batch
from cellpheno.convnet.network import model_of, network_of, new_network
from cellpheno.convnet.optimizer import Optimizer
from cellpheno.model import Model
from cellpheno.preprocess.method import Preprocessing

BATCH = 12
PEAK_RATE = 4e-3
ADAPTING_RATE = 5e-4
BALANCE = 0.4  # with full equalisation, 1, rare classes would appear wherever there is doubt
NEAR = 7  # pixels
INNER_WALL = 2.5
MOST_WEIGHT = 10.0  # the thesis's cap


def class_weights(sources: Sequence[Examples]) -> Array:
    """Weights in the loss that favour rare classes. The commonest has 1."""
    frequency = sum(source.weight * source.counts / source.counts.sum() for source in sources)
    rarity = np.max(frequency) / np.maximum(frequency, 1e-12)
    weights: Array = np.minimum(rarity**BALANCE, MOST_WEIGHT)
    return weights


def pixel_weights(truth: Array, by_class: Array) -> Array:
    """A class's weight, spread over its surroundings too.

    Both sides of an edge then weigh the same, so objects do not swell. Walls between cells alone
    are favoured over what lies beside them, since a missed one costs most.
    """
    near = np.ones((NEAR, NEAR), np.uint8)
    table = np.zeros(256, np.float32)
    table[: classes.COUNT] = by_class
    weights = cv2.dilate(cv2.LUT(truth, table), near)
    inner = cv2.dilate((truth == classes.OUTSIDE).view(np.uint8), near) == 0
    weights[inner & (truth == classes.WALL)] *= INNER_WALL
    return weights


def new_model(arch: str, preprocessing: Preprocessing, target: str, seed: int) -> Model:
    """An untrained model."""
    torch.manual_seed(seed)
    settings = {"arch": arch, "classes": classes.COUNT, "target": target, "seed": seed}
    settings |= {"preprocessing": asdict(preprocessing), "steps": 0, "seconds": 0.0}
    return model_of(new_network(arch, classes.COUNT), settings)


def adapting(model: Model, seed: int) -> Model:
    """A trained model, as the start of a new run."""
    fresh = {"init": model.digest, "seed": seed, "steps": 0, "seconds": 0.0}
    return model_of(network_of(model), model.settings | fresh)


class Training:
    """A run that starts from a new model or a checkpoint.

    Each batch depends on the seed and the step's number alone, so a resumed run draws what an
    unbroken one would.
    """

    def __init__(self, start: Model, budget: Budget, device: torch.device) -> None:
        self.settings, self.budget, self.device = start.settings, budget, device
        self.network = network_of(start).to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.optimizer = Optimizer(
            self.network, ADAPTING_RATE if "init" in start.settings else PEAK_RATE
        )
        self.optimizer.restore(start.weights)
        budget.resume(start.settings["steps"], start.settings["seconds"])

    def steps(self, sources: Sequence[Examples]) -> Iterator[float]:
        """Train until the budget is spent, yielding each step's loss."""
        by_class = class_weights(sources)
        half = fast_dtype(self.device) == torch.bfloat16
        while (progress := self.budget.progress) < 1:
            rng = np.random.default_rng([self.settings["seed"], self.budget.steps_done])
            batch = draw_batch(sources, BATCH, rng)
            images, truths, weights = (
                torch.from_numpy(array).to(self.device)
                for array in (
                    *batch,
                    np.stack([pixel_weights(each, by_class) for each in batch[1]]),
                )
            )
            with torch.autocast(self.device.type, torch.bfloat16, enabled=half):
                logits = self.network(images.contiguous(memory_format=torch.channels_last))
            losses = functional.cross_entropy(
                logits.contiguous().float(),
                truths.long(),
                ignore_index=classes.UNLABELLED,
                reduction="none",
            )
            loss = (losses * weights).mean()
            self.network.zero_grad()
            torch.autograd.backward(loss)
            self.optimizer.step(progress)
            self.budget.steps_done += 1
            yield loss.item()

    def model(self) -> Model:
        done = {"steps": self.budget.steps_done, "seconds": round(self.budget.seconds_done, 1)}
        return model_of(self.network, self.settings | done)

    def checkpoint(self) -> Model:
        """The model so far, with what a `Training` needs to go on from it."""
        model = self.model()
        model.weights |= self.optimizer.state()
        return model
