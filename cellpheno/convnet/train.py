"""The `convnet train` stage."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np
import torch

from cellpheno import classes
from cellpheno.budget import Budget
from cellpheno.compute import fast_dtype
from cellpheno.convnet.augment import Examples
from cellpheno.convnet.network import model_of, network_of, new_network
from cellpheno.convnet.optimizer import OPTIMIZERS
from cellpheno.errors import DataError
from cellpheno.model import Model
from cellpheno.preprocess.method import Preprocessing

ADAPTING_SHARE = 1 / 8  # of the rate at which a new network learns


def new_model(
    arch: str, preprocessing: Preprocessing | None, target: str, seed: int, **more: Any
) -> Model:
    """An untrained model. Volumes have no choice of preprocessing.

    `more` are further settings: `options` for the architecture, or the name of an `optimizer`.
    """
    torch.manual_seed(seed)
    count = classes.THESIS_COUNT if arch == "ning" else classes.COUNT
    settings = {"arch": arch, "classes": count, "target": target, "seed": seed}
    settings |= {"preprocessing": preprocessing and asdict(preprocessing)}
    settings |= {"steps": 0, "seconds": 0.0, **more}
    return model_of(new_network(settings), settings)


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
        self.network = network = network_of(start)
        network.to(device, memory_format=network.layout)  # type: ignore[call-overload]
        rate = network.rate * (ADAPTING_SHARE if "init" in start.settings else 1)
        self.optimizer = OPTIMIZERS[start.settings.get("optimizer", network.optimizer)](
            network, rate
        )
        self.optimizer.restore(start.weights)
        budget.resume(start.settings["steps"], start.settings["seconds"])

    def steps(self, sources: Sequence[Examples]) -> Iterator[float]:
        """Train until the budget is spent, yielding each step's loss."""
        draw = self.network.sampler(sources)
        half = self.network.half_precision and fast_dtype(self.device) == torch.bfloat16
        while (progress := self.budget.progress) < 1:
            rng = np.random.default_rng([self.settings["seed"], self.budget.steps_done])
            images, *targets = (torch.from_numpy(array).to(self.device) for array in draw(rng))
            with torch.autocast(self.device.type, torch.bfloat16, enabled=half):
                outputs = self.network(images.contiguous(memory_format=self.network.layout))
            loss = self.network.loss(outputs.contiguous().float(), *targets)
            if not loss.isfinite():
                raise DataError(
                    f"convnet train: the run diverged at step {self.budget.steps_done}; "
                    "try another --seed or --optimizer"
                )
            self.optimizer.observe(outputs, self.budget.steps_done)
            self.network.zero_grad()
            torch.autograd.backward(loss)
            self.optimizer.step(progress)
            self.network.constrain()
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
