"""Muon for the hidden convolutions, AdamW for the rest."""

import torch
from torch import Tensor, nn

from cellpheno.arrays import Array

WARM_UP = 0.02  # of the run
COOL_DOWN = 0.6


class Optimizer:
    """Muon takes matrices, so it is given a flat view of each channels-last kernel."""

    def __init__(self, network: nn.Module, peak_rate: float) -> None:
        self.peak_rate = peak_rate
        first, *self.kernels, last = (p for p in network.parameters() if p.ndim == 4)
        self.views = [_flat(kernel.detach()) for kernel in self.kernels]
        rest = [first, last, *(p for p in network.parameters() if p.ndim != 4)]
        self.parts: dict[str, torch.optim.Optimizer] = {
            "muon": torch.optim.Muon(self.views, weight_decay=0.05, adjust_lr_fn="match_rms_adamw"),
            "adamw": torch.optim.AdamW(rest, weight_decay=0.0),
        }

    def step(self, progress: float) -> None:
        """Follow the gradient at the rate for this part of the run, from 0 to 1."""
        for view, kernel in zip(self.views, self.kernels, strict=True):
            assert kernel.grad is not None
            view.grad = _flat(kernel.grad)
        rate = self.peak_rate * min(0.05 + progress / WARM_UP, 1, (1 - progress) / COOL_DOWN)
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


def _flat(kernel: Tensor) -> Tensor:
    return kernel.permute(0, 2, 3, 1).view(len(kernel), -1)
