"""The energy of a label image Y, given a network's `pooled` probabilities p:

    E(Y) = Σ_sites (−λ log p(Y) − β [Y is wall]) + Σ_places Σ_k g(u_k)

u_k is the k-th linear constraint on the one-hot labels of a 5 x 5 window, and g its price.
Any smoothness term wears thin lines away, and the credit β makes up for that.
The thesis's own first term is λ T(M1, M2, Y), from a table of counts.
"""

import torch
from torch import Tensor
from torch.nn import functional

CONSTRAINTS = 40
WINDOW = 5
REACH = WINDOW - 1  # the furthest site that shares a window with another
PATCH = 2 * REACH + 1
CACHED_TRIALS = 640  # each has 1,000 responses, and a CPU slows once they outgrow its cache


def price(response: Tensor) -> Tensor:
    """u² / (1 + u²): zero where a constraint holds, and bounded, so a true edge can break it."""
    squared = response.square()
    return squared / (1 + squared)


def surprise(probs: Tensor) -> Tensor:
    """−log p of probabilities in 255ths. Half a step keeps it finite."""
    return -torch.log((probs.float() + 0.5) / 255.5)


def constraint_energy(labels: Tensor, kernels: Tensor, biases: Tensor) -> Tensor:
    """The second term for each of N label images (N, Y, X), over the windows that fit in it."""
    one_hot = functional.one_hot(labels.long(), kernels.shape[1]).permute(0, 3, 1, 2).float()
    return price(functional.conv2d(one_hot, kernels, biases)).sum((1, 2, 3))


class Increments:
    """The change in the second term when one site changes, from the 25 windows that hold it.

    A window's response is the sum of its five rows' shares, and a row of five labels has only 6⁵
    forms, so the shares are looked up.
    """

    def __init__(self, kernels: Tensor, biases: Tensor) -> None:
        device, self.count = kernels.device, kernels.shape[1]
        places = self.count ** torch.arange(WINDOW, device=device)
        forms = torch.arange(self.count**WINDOW, device=device)
        rows = functional.one_hot(forms[:, None] // places % self.count).float()
        shares = torch.einsum("fxc,kcyx->yfk", rows, kernels) + biases / WINDOW
        self.shares = shares.reshape(-1, len(kernels)).contiguous()
        # The place in `shares` of each row of each window is linear in a patch's labels.
        sites = torch.eye(PATCH**2, device=device).view(-1, PATCH, PATCH)
        windows = sites.unfold(1, WINDOW, 1).unfold(2, WINDOW, 1)
        self.to_forms = (windows @ places.float()).flatten(1)
        self.first_forms = torch.arange(WINDOW, device=device).repeat(WINDOW**2) * float(len(forms))
        # A patch's centre is at the far corner of its first window, hence the flip.
        centre = kernels.flip(2, 3).permute(1, 2, 3, 0).flatten(1)
        self.change = (centre[None] - centre[:, None]).flatten(0, 1)
        self.one = torch.ones((), device=device)

    def of(self, patches: Tensor, new: Tensor) -> Tensor:
        """For patches (N, 9, 9), the change if each one's centre took each `new` label (N, K)."""
        forms = torch.addmm(self.first_forms, patches.flatten(1).float(), self.to_forms).int()
        pairs = patches[:, REACH, REACH, None].long() * self.count + new
        rows = len(new) if new.is_cuda else CACHED_TRIALS // (1 + new.shape[1])
        return torch.cat(list(map(self._of, torch.split(forms, rows), torch.split(pairs, rows))))

    def _of(self, forms: Tensor, pairs: Tensor) -> Tensor:
        before = functional.embedding_bag(forms.view(-1, WINDOW), self.shares, mode="sum")
        before = before.view(len(forms), 1, -1)
        after = self.change.index_select(0, pairs.flatten()).view(*pairs.shape, -1).add_(before)
        # The price is 1 − 1 / (1 + u²), and the ones cancel.
        kept, changed = (
            torch.addcmul(self.one, u, u, out=u).reciprocal_().sum(-1) for u in (before, after)
        )
        return kept - changed
