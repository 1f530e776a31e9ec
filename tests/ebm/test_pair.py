"""The thesis's EBM on two networks' labels, against brute force on tiny images."""

from itertools import product

import numpy as np
import pytest
import torch

from cellpheno import classes
from cellpheno.budget import Budget
from cellpheno.ebm.association import count_table, disagreements
from cellpheno.ebm.clean import Cleaner
from cellpheno.ebm.energy import Increments, constraint_energy
from cellpheno.ebm.search import Search, with_margin
from cellpheno.ebm.train_pair import PairTraining
from cellpheno.labels.score import PixelScore
from cellpheno.labels.targets import in_thesis_classes, to_target
from tests.helpers import true_classes

CPU = torch.device("cpu")


class Tiny:
    """A random energy on a 6 x 7 image, at some of whose sites M1 and M2 differ."""

    def __init__(self, seed, sites):
        rng = np.random.default_rng(seed)
        self.weights = [
            torch.tensor(rng.normal(0, 0.2, shape), dtype=torch.float32)
            for shape in ((40, 5, 5, 5), 40)
        ]
        self.table = torch.tensor(rng.uniform(0, 2, (5, 5, 5)), dtype=torch.float32)
        self.pair = torch.tensor(rng.integers(5, size=(6, 7)), dtype=torch.uint8).repeat(2, 1, 1)
        self.sites = torch.tensor(rng.choice(42, sites, replace=False))
        self.pair[1].view(-1)[self.sites] = (self.pair[1].view(-1)[self.sites] + 1) % 5

    def search(self, copies=1):
        choices = disagreements(self.pair.repeat(copies, 1, 1, 1), self.table, 0)
        return Search(choices, Increments(*self.weights))

    def energy(self, images):
        padded = with_margin(self.pair[:1]).repeat(len(images), 1, 1)
        padded[:, 4:-4, 4:-4] = images
        association = self.table[*self.pair.long(), images.long()].sum((1, 2))
        return association + constraint_energy(padded, *self.weights)

    def every_labelling(self):
        labels = torch.tensor(list(product(range(5), repeat=len(self.sites))), dtype=torch.uint8)
        images = self.pair[:1].repeat(len(labels), 1, 1)
        images.view(len(labels), -1)[:, self.sites] = labels
        return images


def test_the_table_is_minus_the_log_of_the_counts():
    pair = np.array([[[1] * 12 + [2] * 3], [[2] * 15]])
    truth = np.array([[1] * 7 + [2] * 3 + [255] * 2 + [2] * 3])
    table = count_table([(pair, truth)])
    assert np.exp(-table[1, 2]) == pytest.approx([1 / 8, 1, 4 / 8, 1 / 8, 1 / 8])
    assert [table[i, i, i] for i in range(5)] == [0] * 5


@pytest.mark.parametrize("seed", range(5))
def test_a_site_takes_the_label_that_brute_force_finds(seed):
    tiny = Tiny(seed, 1)
    search, images = tiny.search(), tiny.every_labelling()
    search.descend(spare_edges=False)
    assert torch.equal(search.result[0], images[tiny.energy(images).argmin()])


@pytest.mark.parametrize("seed", range(5))
def test_no_move_raises_the_energy_or_touches_a_site_where_the_two_agree(seed):
    tiny = Tiny(seed, 20)
    search = tiny.search()
    energies = [tiny.energy(search.result).item()]
    for sites in [*torch.arange(20).split(1), torch.arange(20), torch.arange(20)]:
        search.sweep(sites)
        energies.append(tiny.energy(search.result).item())
    assert np.diff(energies).max() < 1e-3
    assert energies[-1] < energies[0] - 5
    agree = tiny.pair[0] == tiny.pair[1]
    assert torch.equal(search.result[0][agree], tiny.pair[0][agree])


def test_annealing_finds_the_least_energy_more_often_than_descent():
    found = {False: 0, True: 0}
    for seed, anneals in product(range(8), found):
        tiny = Tiny(seed, 4)
        search = tiny.search(copies=8)
        if anneals:
            search.anneal(torch.Generator().manual_seed(0))
        search.descend(spare_edges=False)
        least = tiny.energy(tiny.every_labelling()).min()
        found[anneals] += int((tiny.energy(search.result) < least + 1e-2).sum())
    assert found[True] > found[False]


def test_a_trained_model_removes_isolated_errors(monkeypatch):
    monkeypatch.setattr("cellpheno.ebm.train.BATCH", 64)
    rng = np.random.default_rng(0)

    def example(truth):
        pair = np.array([to_target(truth, target, 0.25) for target in ("m1", "m2")])
        slips = rng.random(truth.shape) < 0.01
        pair[0, slips] = rng.integers(5, size=slips.sum())
        return pair, truth

    frames = true_classes()[1][[20, 30, 70, 66]]
    *examples, (pair, truth) = map(example, in_thesis_classes(frames[:, 40:-40, 60:-60]))
    training = PairTraining(examples, Budget(steps=60), CPU, 0)
    assert list(training.steps())
    (cleaned,) = Cleaner(training.model(), CPU).clean([pair])
    before, after = (PixelScore.of([(labels, truth)]) for labels in (pair[0], cleaned))
    assert after.specks < before.specks / 5
    assert after.error < before.error / 2
    assert after.recall(classes.WALL) > 0.8
