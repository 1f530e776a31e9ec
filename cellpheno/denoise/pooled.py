"""The default energy: three banks of filters, and a pull of η‖x − noisy‖² / 2."""

import torch
from torch import Tensor, nn

from cellpheno.compute import fast_dtype
from cellpheno.denoise.bank import Bank, Layout, Term

LAYOUTS = (Layout(6, 2, 8), Layout(12, 4, 12), Layout(12, 4, 12, binning=2))
STEPS = 5


class Pooled(nn.Module):
    """A few steps of descent with momentum, whose lengths are learned along with the energy."""

    MIRROR = 8  # pixels to add around a frame, or too few windows would cover its rim
    BLOCK = 8  # every stride divides this, and it must divide an image's sides

    def __init__(self) -> None:
        super().__init__()
        self.banks = nn.ModuleList(Bank(each, STEPS, 1 / len(LAYOUTS)) for each in LAYOUTS)
        self.log_lengths = nn.Parameter(torch.full((STEPS,), -0.2))
        self.momenta = nn.Parameter(torch.zeros(STEPS - 1))
        self.log_pull = nn.Parameter(torch.tensor(-2.5))

    def terms(self, noisy: Tensor, dtype: torch.dtype) -> list[Term]:
        return [Term(bank, noisy, dtype) for bank in self.banks if isinstance(bank, Bank)]

    def forward(self, noisy: Tensor) -> Tensor:
        """What to add to images (N, 1, Y, X) whose noise is 1."""
        terms, lengths = self.terms(noisy, fast_dtype(noisy.device)), self.log_lengths.exp()
        change = move = -lengths[0] * sum(term.slope(None, 0) for term in terms)
        for step in range(1, STEPS):
            slope = self.log_pull.exp() * change + sum(term.slope(change, step) for term in terms)
            move = self.momenta[step - 1] * move - lengths[step] * slope
            change = change + move
        return change
