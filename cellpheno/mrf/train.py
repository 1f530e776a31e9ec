"""The `mrf train` stage: three ways to learn a field's filter."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence

import numpy as np
import torch
from scipy import ndimage

from cellpheno.arrays import Array
from cellpheno.budget import Budget
from cellpheno.convnet.augment import Examples, draw_sources
from cellpheno.convnet.patches import labelled_places
from cellpheno.labels.inout import IN, OUT
from cellpheno.mean_field import coupled
from cellpheno.mrf.anneal import gibbs
from cellpheno.mrf.baselines import LEVELS, histograms, polarity
from cellpheno.mrf.field import as_filter, offsets, products
from cellpheno.mrf.min_cut import min_cut
from cellpheno.preprocess.contrast import GAIN

CROP = (12, 24, 24)


def crops(
    sources: Sequence[Examples], rng: np.random.Generator, shape: Sequence[int] = CROP
) -> Iterator[tuple[Array, Array]]:
    """Boxes of image and truth, all of one shape, about labelled voxels."""
    sides = np.min([shape, *(source.images[0].shape for source in sources)], 0)
    places = [labelled_places(source.truths[0]) for source in sources]
    while True:
        (index,) = draw_sources(sources, 1, rng)
        image, truth = sources[index].images[0], sources[index].truths[0]
        corner = np.clip(rng.choice(places[index]) - sides // 2, 0, image.shape - sides)
        box = tuple(map(slice, corner, corner + sides))
        yield image[box], truth[box]


class Learner(ABC):
    """Climbs a likelihood by Adam. Its parameters are half the filter, and then the bias b."""

    rate: float
    batch: int
    bias_share = 0.02  # of the rate

    def __init__(
        self, sources: Sequence[Examples], side: int, nonnegative: bool, seed: int
    ) -> None:
        self.side, self.nonnegative, self.rng = side, nonnegative, np.random.default_rng(seed)
        self.crops, self.parameters = crops(sources, self.rng), np.zeros(len(offsets(side)) + 1)
        self.evidence = self._evidence(histograms((s.images[0], s.truths[0]) for s in sources))

    def _evidence(self, counts: Array) -> Array:
        """The noise model, as ½ log p(y | in) / p(y | out) for each level y."""
        smooth = ndimage.gaussian_filter1d(counts, 2, axis=1) + 1
        out, inside = np.log(smooth / smooth.sum(1, keepdims=True))
        return np.asarray((inside - out) / 2)

    @abstractmethod
    def _gradient(self, images: Array, spins: Array) -> tuple[Array, float]:
        """Uphill, and a loss to show. Spins (N, Z, Y, X) are 0 where unlabelled."""

    @property
    def filter(self) -> Array:
        return as_filter(self.parameters[:-1])

    @property
    def field(self) -> Array:
        """b_i, for each level of the image."""
        return np.asarray(self.evidence + self.parameters[-1], np.float32)

    def steps(self, budget: Budget) -> Iterator[float]:
        mean, square = np.zeros((2, len(self.parameters)))
        # The weights move together and add up, whereas the bias is alone.
        rates = np.append(np.full(len(mean) - 1, 1 / len(mean)), self.bias_share) * self.rate
        while (progress := budget.progress) < 1:
            images, truths = np.stack([next(self.crops) for _ in range(self.batch)], 1)
            gradient, loss = self._gradient(images, (truths == IN) - (truths == OUT).astype("f4"))
            budget.steps_done += 1
            mean += (gradient - mean) * max(0.2, 1 / budget.steps_done)
            square += (gradient**2 - square) * max(0.02, 1 / budget.steps_done)
            self.parameters += rates * (1 - progress) * mean / (np.sqrt(square) + 1e-8)
            if self.nonnegative:
                self.parameters[:-1] = self.parameters[:-1].clip(0)
            yield loss

    def _excess(self, spins: Array, sample: Array) -> Array:
        """How far the truth's means of x_i x_(i+d) and of x_i exceed a sample's, where known."""
        known = np.abs(spins)
        true, sampled, counts = (
            np.append(products(x, x, self.side), x.sum()) for x in (spins, sample * known, known)
        )
        return np.asarray(true / counts.clip(1) - sampled / counts.clip(1))


class Pseudolikelihood(Learner):
    """Besag's: the prior's Σ log p(x_i | all the others) = Σ log sigmoid(2 x_i (w * x + b)_i)."""

    rate, batch = 5.0, 4

    def _gradient(self, images: Array, spins: Array) -> tuple[Array, float]:
        pull = coupled(torch.from_numpy(self.filter), torch.from_numpy(spins)[:, None])[:, 0]
        total, known = pull.numpy() + np.float32(self.parameters[-1]), np.abs(spins)
        miss = (spins - np.tanh(total)) * known
        both = products(miss, spins, self.side) + products(spins, miss, self.side)
        loss = np.average(np.logaddexp(0, -2 * spins * total), weights=known)
        return np.append(both, miss.sum()) / known.sum(), float(loss)


class Boltzmann(Learner):
    """The prior's likelihood: Δw_d ∝ <x_i x_(i+d)> in the truth, less that in the field's samples.

    The chains go on from step to step. Now and then one starts again from the truth, since they
    seldom leave a state of all in by themselves.
    """

    rate, batch = 0.3, 4
    RESTART = 0.05  # a chain's chance, each step
    chains: Array | None = None

    def _gradient(self, images: Array, spins: Array) -> tuple[Array, float]:
        fresh = self.rng.random((len(spins), 1, 1, 1)) < self.RESTART
        start = spins if self.chains is None else np.where(fresh, spins, self.chains)
        chains = torch.from_numpy(start)[:, None]
        bias = torch.full_like(chains, self.parameters[-1])
        rng = torch.Generator().manual_seed(int(self.rng.integers(2**63)))
        self.chains = gibbs(torch.from_numpy(self.filter), bias, chains, [1.0], rng)[:, 0].numpy()
        gradient = self._excess(spins, self.chains)
        return gradient, float(np.abs(gradient).mean())


class Contrastive(Learner):
    """The CRF, by Boltzmann learning at zero temperature: the sample is the image's minimum cut.

    Only ratios matter there, so the image's own weight stays at one a standard deviation.
    """

    rate, batch, bias_share = 0.1, 2, 0.3

    def _evidence(self, counts: Array) -> Array:
        """It starts from the threshold that calls as many voxels out as the truth does."""
        sign = polarity(counts)
        darker = counts[OUT if sign > 0 else IN].sum()
        level = np.interp(darker, counts.sum(0).cumsum(), LEVELS + 0.5)
        return np.asarray(sign * (LEVELS - level) / (2 * GAIN))

    def _gradient(self, images: Array, spins: Array) -> tuple[Array, float]:
        cuts = np.stack([min_cut(self.filter, self.field[image]) for image in images])
        guess = 2 * cuts.astype(np.float32) - 1
        return self._excess(spins, guess), float(np.average(guess != spins, weights=np.abs(spins)))
