from functools import partial

import numpy as np
import pytest
import torch
from skimage import data as pictures
from torch.nn import functional

from cellpheno.budget import Budget
from cellpheno.denoise import contrastive, ning
from cellpheno.denoise.apply import Denoiser
from cellpheno.denoise.hmc import hmc_step
from cellpheno.ebm.energy import price
from cellpheno.stages.denoise import bundled_denoiser

CPU = torch.device("cpu")


def energy_of(arch):
    return Denoiser(bundled_denoiser(arch), CPU).energy


def noisy_picture(height, width):
    clean = torch.tensor(pictures.camera()[100 : 100 + height, 200 : 200 + width]) / 20
    return (clean + torch.randn(clean.shape, generator=torch.manual_seed(0)))[None, None]


def test_each_bank_s_slope_is_the_gradient_of_its_energy():
    noisy = noisy_picture(40, 48)
    change = (0.3 * torch.randn_like(noisy)).requires_grad_()
    for term in energy_of("pooled").terms(noisy, torch.float32):
        (gradient,) = torch.autograd.grad(term.energy(change, 2).sum(), change)
        assert gradient.abs().max() > 0.01
        torch.testing.assert_close(term.slope(change, 2), gradient, atol=2e-5, rtol=1e-3)


@torch.no_grad()
def test_the_learned_descent_lowers_the_pooled_energy():
    model, noisy = energy_of("pooled"), noisy_picture(64, 64)

    def total(change):
        prior = sum(term.energy(change, -1) for term in model.terms(noisy, torch.float32))
        return prior + model.log_pull.exp() * change.square().sum() / 2

    change = model(noisy)
    assert total(change) < total(change / 2) < total(0 * change)


def thesis_energy(model, noisy, change):
    responses = functional.conv2d(ning.SIGMA * (noisy + change), model.kernels.view(10, 1, 8, 8))
    return price(responses).sum() + 0.01 * (ning.SIGMA * change).square().sum()


def test_the_thesis_s_descent_never_climbs_and_ends_at_a_minimum_of_its_energy():
    model, noisy = energy_of("ning"), noisy_picture(21, 30)
    with torch.no_grad():
        changes = [model(noisy, steps) for steps in (*range(8), 500)]
        assert np.all(np.diff([thesis_energy(model, noisy, each) for each in changes]) < 0)
    first, last = (
        torch.func.grad(partial(thesis_energy, model, noisy))(each).norm()
        for each in (changes[0], changes[-1])
    )
    assert last < first / 1000


@pytest.mark.parametrize(("length", "least", "most"), [(0.03, 0.98, 1), (0.8, 0.3, 0.9)])
def test_hybrid_monte_carlo_samples_a_gaussian_however_rough_its_leaps(length, least, most):
    states, generator = torch.zeros(4000, 1), torch.manual_seed(0)
    for _ in range(40):
        states, accepted = hmc_step(
            states, lambda x: 2 * x.square().sum(1), lambda x: 4 * x, length, generator
        )
    assert states.std() == pytest.approx(0.5, rel=0.06)
    assert least <= accepted.float().mean() <= most


def test_the_margin_loss_by_hand():
    kernels = torch.eye(64)[:1]
    patch, sample = torch.zeros(2, 1, 1, 64)
    patch[..., 0], sample[..., 0] = 1, 3
    assert contrastive.margin_loss(patch, sample, kernels) == pytest.approx(0.5 + 14.1 + 1e-5)
    assert contrastive.margin_loss(patch, patch, kernels) == pytest.approx(0.5 + 1e-5)


def test_contrastive_divergence_learns_to_price_noise_above_pictures(monkeypatch):
    monkeypatch.setattr(contrastive, "RATE", 20 * contrastive.RATE)
    images = [pictures.camera().astype(np.float32)]
    training = contrastive.Training(images, Budget(steps=100), CPU, 0)
    clean = training.patches[:200]
    noisy = clean + ning.SIGMA * torch.randn(clean.shape, generator=torch.manual_seed(0))

    def energies():
        return [ning.block_energy(each, training.kernels).mean() for each in (clean, noisy)]

    before = energies()
    losses = list(training.steps())
    after = energies()
    assert after[1] / after[0] > 1.5 * before[1] / before[0]
    assert losses[-1] < losses[0] / 2
