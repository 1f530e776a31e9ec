"""Training the pooled energy so that its own descent ends near the clean image."""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np
import torch

from cellpheno.arrays import Array
from cellpheno.budget import Budget, pace
from cellpheno.denoise.patches import cut
from cellpheno.denoise.pooled import Pooled
from cellpheno.model import Model

PATCH = 88
RIM = 8  # of a patch, which too few windows cover to count in the loss
BATCH = 2
SIGMAS = (5.0, 70.0)  # in grey levels
# Microscopes sample finer than they resolve, so some patches are enlarged.
ENLARGED_SHARE, MOST_ENLARGED = 0.3, 2.5
ERROR_FLOOR = 0.02  # of the noise's power; without it, blank patches would rule the loss
RATES = {"filters": 0.006, "log_pools": 0.08}
OTHER_RATE = 0.008
WARM_UP, COOL_DOWN = 0.01, 0.8  # of the run


class Training:
    DEFAULT_STEPS = 8000
    SMALLEST_SIDE = PATCH

    def __init__(
        self, images: Sequence[Array], budget: Budget, device: torch.device, seed: int
    ) -> None:
        self.images, self.budget, self.device, self.seed = images, budget, device, seed
        self.rng = np.random.default_rng(seed)
        torch.manual_seed(seed)
        self.energy = Pooled().to(device)

    def steps(self) -> Iterator[float]:
        """Train until the budget is spent. The loss is the log of the share of noise left."""
        groups = [
            {"params": [weight], "peak": RATES.get(name.rpartition(".")[2], OTHER_RATE)}
            for name, weight in self.energy.named_parameters()
        ]
        optimizer = torch.optim.Adam(groups, betas=(0.9, 0.99), fused=True)
        while (progress := self.budget.progress) < 1:
            clean = np.stack([self._patch() for _ in range(BATCH)])[:, None]
            noise = self.rng.standard_normal(clean.shape, np.float32)
            change = self.energy(torch.tensor(clean + noise, device=self.device))
            error = (change + torch.tensor(noise, device=self.device))[..., RIM:-RIM, RIM:-RIM]
            loss = (error.square().mean((1, 2, 3)) + ERROR_FLOOR).log().mean()
            optimizer.zero_grad()
            torch.autograd.backward(loss)
            torch.nn.utils.clip_grad_norm_(self.energy.parameters(), 1.0)
            for group in optimizer.param_groups:
                group["lr"] = pace(progress, WARM_UP, COOL_DOWN) * group["peak"]
            optimizer.step()
            self.budget.steps_done += 1
            yield loss.item()

    def model(self) -> Model:
        weights = {k: v.cpu().half().numpy() for k, v in self.energy.state_dict().items()}
        settings = {"arch": "pooled", "seed": self.seed, "steps": self.budget.steps_done}
        return Model("denoiser", settings, weights)

    def _patch(self) -> Array:
        """Turned and flipped at random, in units of a noise that is drawn for it."""
        rng = self.rng
        zoom = rng.uniform(1, MOST_ENLARGED) if rng.random() < ENLARGED_SHARE else 1
        patch = cut(self.images, round(PATCH / zoom), rng)
        patch = cv2.resize(patch, (PATCH, PATCH), interpolation=cv2.INTER_CUBIC)
        patch = np.rot90(patch.T if rng.random() < 0.5 else patch, int(rng.integers(4)))
        return np.asarray(patch / np.exp(rng.uniform(*np.log(SIGMAS))), np.float32)
