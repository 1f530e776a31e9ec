"""The `mrf restore` stage."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import torch

from cellpheno.arrays import Array
from cellpheno.blocks import Block, Box, blocks
from cellpheno.errors import ContentError
from cellpheno.mean_field import mean_field
from cellpheno.model import Model
from cellpheno.mrf.anneal import anneal
from cellpheno.mrf.baselines import diffuse
from cellpheno.mrf.methods import SWEEPS, Inference
from cellpheno.mrf.min_cut import min_cut_within

BLOCK = 128
ANNEALING_MARGIN = 12  # a block's own border is thrown away, since it had no neighbours
DAMPING = 0.5  # all voxels move at once, and without this they swing to and fro


class Field:
    """A model of `mrf train`: a filter, and b_i for each level of the image.

    A baseline is a field whose filter is empty, so that every inference gives the sign of b_i.
    """

    def __init__(
        self,
        model: Model,
        device: torch.device,
        inference: Inference | None = None,
        sweeps: int = SWEEPS,
        seed: int = 0,
    ) -> None:
        self.model, self.device, self.sweeps = model, device, sweeps
        self.weights, self.rng = model.weights["filter"], torch.Generator(device).manual_seed(seed)
        mixed = bool((self.weights < 0).any())
        if mixed and inference == "min-cut":
            raise ContentError(
                "has weights of mixed sign, for which a minimum cut is not the likeliest image; "
                "give --inference anneal or mean-field, or train with --nonnegative"
            )
        self.inference: Inference = inference or ("anneal" if mixed else "min-cut")

    def restore(self, image: Any, block: int = BLOCK) -> Iterator[tuple[Box, Array]]:
        """Each block's place, and its probability of "in" in 255ths.

        That is 0 or 255, but for mean field. Only annealing depends on the blocks.
        """
        reach = self.sweeps * (len(self.weights) // 2)
        margin = {"min-cut": 0, "anneal": min(reach, ANNEALING_MARGIN), "mean-field": reach}
        for each in blocks(image.shape, [block] * 3, [margin[self.inference]] * 3):
            yield each.core, (self._inside(image, each) * np.float32(255)).round().astype(np.uint8)

    def _inside(self, image: Any, block: Block) -> Array:
        if not self.weights.any():
            return self._field(image, block.core) > 0
        if self.inference == "min-cut":
            return min_cut_within(
                self.weights, lambda box: self._field(image, box), block.core, image.shape
            )
        weights = torch.from_numpy(self.weights).to(self.device)
        field = torch.from_numpy(self._field(image, block.outer)).to(self.device)[None, None]
        if self.inference == "anneal":
            spins = anneal(weights, field, self.sweeps, self.rng)
        else:
            spins = mean_field(weights, field, self.sweeps, DAMPING).tanh()
        return np.asarray(spins[0, 0, *block.inner].cpu().numpy() / 2 + 0.5)  # type: ignore[index]

    def _field(self, image: Any, box: Box) -> Array:
        smoothing = self.model.settings.get("diffusion")
        block = Block.around(box, [smoothing["rounds"] if smoothing else 0] * 3, image.shape)
        levels = diffuse(image[block.outer], **smoothing) if smoothing else image[box]
        return np.asarray(self.model.weights["field"][levels[block.inner]])
