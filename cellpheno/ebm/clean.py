"""The `ebm clean` stage."""

from collections.abc import Iterable, Iterator
from typing import Literal

import torch
from torch import Tensor

from cellpheno.arrays import Array, in_batches
from cellpheno.ebm.association import disagreements, doubts
from cellpheno.ebm.energy import Increments
from cellpheno.ebm.search import Search
from cellpheno.model import Model

BATCH_PIXELS = 2**22


class Cleaner:
    """An EBM made ready for inference, once for any number of movies."""

    def __init__(
        self,
        model: Model,
        device: torch.device,
        *,
        search: Literal["descent", "gibbs"] = "descent",
        start: Literal["m1", "m2"] = "m1",
        seed: int = 0,
    ) -> None:
        self.device, self.settings = device, model.settings
        self.search, self.start = search, start
        self.generator = torch.Generator().manual_seed(seed)
        weights = {name: torch.tensor(each, device=device) for name, each in model.weights.items()}
        self.increments = Increments(weights["kernels"], weights["biases"])
        self.table = weights.get("table")

    def clean(self, frames: Iterable[Array]) -> Iterator[Array]:
        """Each frame's classes (Y, X), from its probabilities (class, Y, X) in 255ths.

        A model that has the thesis's table takes M1's and M2's labels (2, Y, X) instead.
        """
        for batch in in_batches(frames, BATCH_PIXELS):
            yield from self.settle(torch.from_numpy(batch).to(self.device)).cpu().numpy()

    @torch.inference_mode()
    def settle(self, batch: Tensor) -> Tensor:
        """The same for a batch that is on the device, and stays there."""
        weight = self.settings["association"]
        if self.table is None:
            choices = doubts(batch, weight, self.settings["wall_credit"])
        else:
            choices = disagreements(batch, weight * self.table, ("m1", "m2").index(self.start))
        search = Search(choices, self.increments)
        if self.search == "gibbs":
            search.anneal(self.generator)
        search.descend(spare_edges=self.table is None)
        return search.result
