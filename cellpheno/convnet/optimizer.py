"""Ways to follow the gradient, by name."""

import torch
from torch import Tensor, nn

from cellpheno.arrays import Array
from cellpheno.budget import pace
from cellpheno.convnet.levenberg import DiagonalLevenbergMarquardt

WARM_UP = 0.02  # of the run
COOL_DOWN = 0.6


class Optimizer:
    """Adam, at a rate that warms up and cools down. Other optimizers change its `parts`."""

    def __init__(self, network: nn.Module, peak_rate: float) -> None:
        self.peak_rate = peak_rate
        self.parts = self._parts(list(network.parameters()))

    def _parts(self, parameters: list[nn.Parameter]) -> dict[str, torch.optim.Optimizer]:
        return {"adamw": torch.optim.AdamW(parameters, weight_decay=0.0)}

    def observe(self, outputs: Tensor, step: int) -> None:
        """See a batch's outputs before the backward pass. Only a second-order method needs to."""

    def step(self, progress: float) -> None:
        """Follow the gradient at the rate for this part of the run, from 0 to 1."""
        rate = self.peak_rate * pace(progress, WARM_UP, COOL_DOWN)
        for part in self.parts.values():
            part.param_groups[0]["lr"] = rate
            part.step()

    def state(self) -> dict[str, Array]:
        return {
            f"{name}.{index}.{key}": value.cpu().numpy().copy()
            for name, part in self.parts.items()
            for index, values in part.state_dict()["state"].items()
            for key, value in values.items()
        }

    def restore(self, arrays: dict[str, Array]) -> None:
        """Take back what `state` gave. Arrays of other names are passed over."""
        for name, part in self.parts.items():
            saved = part.state_dict()
            for path in (path for path in arrays if path.startswith(f"{name}.")):
                _, index, key = path.split(".")
                saved["state"].setdefault(int(index), {})[key] = torch.tensor(arrays[path])
            part.load_state_dict(saved)


class Muon(Optimizer):
    """Muon for the hidden convolutions, and Adam for the rest.

    Muon takes matrices, so it is given a flat view of each channels-last kernel.
    """

    def _parts(self, parameters: list[nn.Parameter]) -> dict[str, torch.optim.Optimizer]:
        convolutions = [p for p in parameters if p.ndim >= 4]
        self.kernels = convolutions[1:-1]
        self.views = [_flat(kernel.detach()) for kernel in self.kernels]
        if not self.kernels:
            return super()._parts(parameters)
        muon = torch.optim.Muon(self.views, weight_decay=0.05, adjust_lr_fn="match_rms_adamw")
        rest = [convolutions[0], convolutions[-1], *(p for p in parameters if p.ndim < 4)]
        return {"muon": muon} | super()._parts(rest)

    def step(self, progress: float) -> None:
        for view, kernel in zip(self.views, self.kernels, strict=True):
            assert kernel.grad is not None
            view.grad = _flat(kernel.grad)
        super().step(progress)


class LevenbergMarquardt(Optimizer):
    """The thesis's. Each weight has a rate of its own, from the curvature along it."""

    def _parts(self, parameters: list[nn.Parameter]) -> dict[str, torch.optim.Optimizer]:
        self.method = DiagonalLevenbergMarquardt(parameters)
        return {"sdlm": self.method}

    def observe(self, outputs: Tensor, step: int) -> None:
        self.method.observe(outputs, step)


def _flat(kernel: Tensor) -> Tensor:
    return kernel.movedim(1, -1).view(len(kernel), -1)


OPTIMIZERS = {"adam": Optimizer, "muon": Muon, "sdlm": LevenbergMarquardt}
