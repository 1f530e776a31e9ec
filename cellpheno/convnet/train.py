"""The `convnet train` stage."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict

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
BALANCE = 0.4  # full equalisation, 1, would make rare classes swell wherever there is doubt
MOST_WEIGHT = 10.0  # the thesis's cap


def class_weights(sources: Sequence[Examples]) -> Array:
    """Weights in the loss that favour rare classes. The commonest has 1."""
    frequency = sum(source.weight * source.counts / source.counts.sum() for source in sources)
    rarity = np.max(frequency) / np.maximum(frequency, 1e-12)
    weights: Array = np.minimum(rarity**BALANCE, MOST_WEIGHT)
    return weights


def new_model(arch: str, preprocessing: Preprocessing, target: str, seed: int) -> Model:
    """An untrained model."""
    torch.manual_seed(seed)
    settings = {"arch": arch, "classes": classes.COUNT, "target": target, "seed": seed}
    settings |= {"preprocessing": asdict(preprocessing), "steps": 0, "seconds": 0.0}
    return model_of(new_network(arch, classes.COUNT), settings)


class Training:
    """A run that starts from a new model or a checkpoint.

    Each batch depends on the seed and the step's number alone, so a resumed run draws what an
    unbroken one would.
    """

    def __init__(self, start: Model, budget: Budget, device: torch.device) -> None:
        self.settings, self.budget, self.device = start.settings, budget, device
        self.network = network_of(start).to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.optimizer = Optimizer(self.network)
        self.optimizer.restore(start.weights)
        budget.resume(start.settings["steps"], start.settings["seconds"])

    def steps(self, sources: Sequence[Examples]) -> Iterator[float]:
        """Train until the budget is spent, yielding each step's loss."""
        weights = torch.tensor(class_weights(sources), dtype=torch.float32, device=self.device)
        half = fast_dtype(self.device) == torch.bfloat16
        while (progress := self.budget.progress) < 1:
            rng = np.random.default_rng([self.settings["seed"], self.budget.steps_done])
            images, truths = (
                torch.from_numpy(array).to(self.device) for array in draw_batch(sources, BATCH, rng)
            )
            with torch.autocast(self.device.type, torch.bfloat16, enabled=half):
                logits = self.network(images.contiguous(memory_format=torch.channels_last))
            # A sum over a fixed count stays finite where a batch has few labels, or none.
            loss = (
                functional.cross_entropy(
                    logits.contiguous().float(),
                    truths.long(),
                    weights,
                    ignore_index=classes.UNLABELLED,
                    reduction="sum",
                )
                / truths.numel()
            )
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
