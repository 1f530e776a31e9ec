"""The `ebm train` stage: learn the constraints by the thesis's margin loss (4.1)."""

from collections.abc import Iterator, Sequence
from itertools import groupby, product

import numpy as np
import torch
from numpy.lib.stride_tricks import sliding_window_view
from torch import Tensor

from cellpheno import classes
from cellpheno.arrays import Array, spread
from cellpheno.budget import Budget
from cellpheno.ebm.association import SURE
from cellpheno.ebm.clean import Cleaner
from cellpheno.ebm.energy import CONSTRAINTS, PATCH, REACH, WINDOW, constraint_energy
from cellpheno.errors import ContentError
from cellpheno.labels.decide import likeliest, pooled
from cellpheno.labels.score import PixelScore
from cellpheno.model import Model

BATCH = 256
RATE = 0.01
PATCHES = 200_000
# λ and β are tried from the gentlest on. A stronger pair must leave `WORTH` fewer specks.
ASSOCIATIONS = (24.0, 12.0, 6.0, 3.0)
WALL_CREDITS = (0.0, 0.5, 1.0, 2.0)
WORTH = 0.05
GENTLEST = {"association": 48.0, "wall_credit": 1.0}  # where every pair does harm
TUNING_FRAMES = 60


def margin_loss(right: Tensor, wrong: Tensor, c1: float, c2: float) -> Tensor:
    """E(right) + c1 exp(−c2 E(best wrong)), for energies (N,) and (rivals, N)."""
    return (right + c1 * torch.exp(-c2 * wrong.amin(0))).mean()


class Training:
    """A run on frames of probabilities (class, Y, X) and their truth (Y, X)."""

    count = classes.COUNT
    c1, c2 = 20.0, 0.1

    def __init__(
        self,
        examples: Sequence[tuple[Array, Array]],
        budget: Budget,
        device: torch.device,
        seed: int,
    ) -> None:
        self.examples, self.budget, self.device, self.seed = examples, budget, device, seed
        self.rng = np.random.default_rng(seed)
        start = self.rng.normal(0, 0.05, (CONSTRAINTS, self.count, WINDOW, WINDOW))
        self.kernels = torch.tensor(start, dtype=torch.float32, device=device, requires_grad=True)
        self.biases = torch.zeros(CONSTRAINTS, device=device, requires_grad=True)
        self.tuning = [examples[index] for index in spread(len(examples), TUNING_FRAMES)]
        self.patches, self.offsets = self.answers()
        if not len(self.patches):
            raise ContentError("the network is in doubt at no labelled pixel; label more frames")

    def answers(self) -> tuple[Array, Array]:
        """Patches (N, answers, 9, 9), the right one first, and the fixed part of each energy."""
        share = PATCHES // len(self.examples) + 1
        patches = np.concatenate([_patches(*pair, share, self.rng) for pair in self.examples])
        return patches, np.zeros(patches.shape[:2], np.float32)

    def steps(self) -> Iterator[float]:
        """Train until the budget is spent, yielding each step's loss."""
        optimizer = torch.optim.Adam([self.kernels, self.biases])
        while (progress := self.budget.progress) < 1:
            chosen = self.rng.integers(len(self.patches), size=BATCH)
            batch, offsets = (
                torch.from_numpy(each[chosen]).to(self.device)
                for each in (self.patches, self.offsets)
            )
            batch = batch.rot90(self.budget.steps_done % 4, (2, 3))
            batch = batch.flip(3) if self.budget.steps_done % 8 < 4 else batch
            energies = constraint_energy(batch.flatten(0, 1), self.kernels, self.biases)
            right, *wrong = (energies.view(BATCH, -1) + offsets).T
            loss = margin_loss(right, torch.stack(wrong), self.c1, self.c2)
            optimizer.zero_grad()
            torch.autograd.backward(loss)
            optimizer.param_groups[0]["lr"] = RATE * (1 - progress)
            optimizer.step()
            self.budget.steps_done += 1
            yield loss.item()

    def model_with(self, **settings: float | str) -> Model:
        weights = {"kernels": self.kernels, "biases": self.biases}
        arrays = {name: value.detach().cpu().numpy() for name, value in weights.items()}
        return Model(
            "ebm", {"seed": self.seed, "steps": self.budget.steps_done, **settings}, arrays
        )

    def cleaned(self, model: Model) -> Iterator[Array]:
        """The tuning frames' classes. Frames of one shape go together, which is faster."""
        cleaner = Cleaner(model, self.device)
        for _, frames in groupby((given for given, _ in self.tuning), np.shape):
            yield from cleaner.clean(frames)

    def score(self, model: Model) -> PixelScore:
        truths = (truth for _, truth in self.tuning)
        return PixelScore.of(zip(self.cleaned(model), truths, strict=True))

    def model(self) -> Model:
        """The model, with the λ and β that leave fewest specks and lower neither IoU nor recall."""
        plain = PixelScore.of((likeliest(probs), truth) for probs, truth in self.tuning)
        best, fewest = self.model_with(**GENTLEST), np.inf
        for association, credit in product(ASSOCIATIONS, WALL_CREDITS):
            model = self.model_with(association=association, wall_credit=credit)
            score = self.score(model)
            wears = score.recall(classes.WALL) < plain.recall(classes.WALL)
            if (
                score.mean_iou >= plain.mean_iou
                and not wears
                and score.specks < (1 - WORTH) * fewest
            ):
                best, fewest = model, score.specks
        return best


def _patches(probs: Array, truth: Array, count: int, rng: np.random.Generator) -> Array:
    """Around some doubtful sites, the truth and two wrong answers: (N, 3, 9, 9)."""
    if min(truth.shape) < PATCH:
        return np.zeros((0, 3, PATCH, PATCH), np.uint8)
    truths, guesses = (sliding_window_view(a, (PATCH, PATCH)) for a in (truth, likeliest(probs)))
    inner = probs[:, REACH:-REACH, REACH:-REACH]
    y, x = rng.permutation(np.argwhere(inner.max(0) < SURE))[:count].T
    right, guess, odds = truths[y, x], guesses[y, x], pooled(inner[:, y, x]).T
    centre = right[:, REACH, REACH]
    odds[np.arange(classes.COUNT) == centre[:, None]] = -1
    rival = odds.argmax(1)
    slipped, guess = right.copy(), guess.astype(np.uint8)
    slipped[:, REACH, REACH] = guess[:, REACH, REACH] = rival
    labelled = (right != classes.UNLABELLED).all((1, 2))
    patches: Array = np.stack([right, slipped, guess], 1)[labelled]
    return patches
