"""The `ebm clean` stage: greedy descent on the energy, over the doubtful sites."""

from collections.abc import Iterable, Iterator

import torch
from torch import Tensor

from cellpheno import classes
from cellpheno.arrays import Array, in_batches
from cellpheno.ebm.energy import PATCH, REACH, WINDOW, Increments, surprise
from cellpheno.labels.decide import pooled
from cellpheno.model import Model

SURE = 204  # in 255ths: a site that the network gives 80% or more keeps its label
MOST_ALIKE = 4  # of 8 neighbours; on a straight edge a site has 5, and needs no second look
MOST_SWEEPS = 12
BATCH_PIXELS = 2**22


class Cleaner:
    """An EBM made ready for inference, once for any number of movies."""

    def __init__(self, model: Model, device: torch.device) -> None:
        self.device, self.association = device, model.settings["association"]
        self.wall_credit = model.settings["wall_credit"]
        weights = (
            torch.tensor(model.weights[name], device=device) for name in ("kernels", "biases")
        )
        self.increments = Increments(*weights)

    def clean(self, probs: Iterable[Array]) -> Iterator[Array]:
        """For each frame's probabilities (class, Y, X) in 255ths, its classes (Y, X)."""
        for batch in in_batches(probs, BATCH_PIXELS):
            yield from self._descend(torch.from_numpy(batch).to(self.device)).cpu().numpy()

    @torch.inference_mode()
    def _descend(self, probs: Tensor) -> Tensor:
        """Each doubtful site chooses between the network's two likeliest classes.

        Sites five apart share no window, so each of 25 lattices of them can move at once and
        every change still lowers the energy.
        """
        first, highest = _likeliest(probs)
        frame, y, x = (highest < SURE).nonzero(as_tuple=True)
        odds = pooled(probs[frame, :, y, x].T.float()).T.contiguous()
        held = odds.argmax(1)
        first[frame, y, x] = held.to(first.dtype)
        labels = with_margin(first)
        rival = odds.scatter(1, held[:, None], -1).argmax(1)
        costs = self.association * surprise(odds)
        costs[:, classes.WALL] -= self.wall_credit
        resistance = (costs.gather(1, rival[:, None]) - costs.gather(1, held[:, None]))[:, 0]

        height, width = labels.shape[1:]
        site = (frame * height + y + REACH) * width + x + REACH
        steps = torch.arange(-REACH, REACH + 1, device=self.device)
        patch = steps[:, None] * width + steps
        ring = patch[REACH - 1 : REACH + 2, REACH - 1 : REACH + 2].flatten()
        lattice = y % WINDOW * WINDOW + x % WINDOW
        flat = labels.view(-1)
        stirred = torch.ones_like(flat, dtype=torch.bool)
        for _ in range(MOST_SWEEPS):
            due = stirred[site].nonzero()[:, 0]
            alike = (flat[site[due, None] + ring] == held[due, None]).sum(1) - 1
            due = due[alike <= MOST_ALIKE]
            if not len(due):
                break
            stirred.zero_()
            groups = torch.split(
                due[lattice[due].argsort(stable=True)], lattice[due].bincount().tolist()
            )
            for group in filter(len, groups):
                patches = flat[site[group, None] + patch.flatten()].view(-1, PATCH, PATCH)
                moved = group[self.increments.of(patches, rival[group]) + resistance[group] < 0]
                held[moved], rival[moved] = rival[moved], held[moved]
                resistance[moved] *= -1
                flat[site[moved]] = held[moved].to(flat.dtype)
                stirred[site[moved, None] + ring] = True
        return labels[:, REACH:-REACH, REACH:-REACH]


def with_margin(labels: Tensor) -> Tensor:
    """Label images (N, Y, X) with their edges repeated, so that a border site has 25 windows."""
    return torch.nn.functional.pad(labels[:, None], (REACH,) * 4, "replicate")[:, 0].contiguous()


def _likeliest(probs: Tensor) -> tuple[Tensor, Tensor]:
    """The first class of highest probability, and that probability. `argmax` is far slower."""
    highest = probs.amax(1)
    first = torch.zeros_like(highest)
    below = torch.ones_like(highest, dtype=torch.bool)
    for index in range(classes.COUNT - 1):
        below &= probs[:, index] < highest
        first += below
    return first, highest
