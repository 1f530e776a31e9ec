import cv2
import numpy as np
import pytest
import torch
from skimage import data as pictures
from skimage.metrics import peak_signal_noise_ratio

from cellpheno.budget import Budget
from cellpheno.denoise import apply, through_descent
from cellpheno.denoise.apply import Denoiser
from cellpheno.denoise.noise import estimate_sigma
from cellpheno.stages.denoise import bundled_denoiser

CPU = torch.device("cpu")
CLEAN = pictures.camera()[60:220, 160:360].astype(float)


def with_noise(clean, sigma):
    return clean + np.random.default_rng(0).normal(0, sigma, clean.shape)


def psnr(clean, found):
    return peak_signal_noise_ratio(clean.astype(float), found.astype(float), data_range=255)


@pytest.fixture(scope="module")
def denoise():
    return Denoiser(bundled_denoiser(), CPU)


@pytest.mark.parametrize(("arch", "least"), [("ning", 27.73), ("pooled", 31.3)])
def test_peppers(data, arch, least):
    clean = cv2.imread(str(data / "photos/peppers.png"), cv2.IMREAD_GRAYSCALE)
    assert psnr(clean, Denoiser(bundled_denoiser(arch), CPU)(with_noise(clean, 20), 20)) > least


@pytest.mark.parametrize("sigma", [3, 10, 50, 100])
def test_any_noise_is_taken_out_better_than_by_the_best_blur(denoise, sigma):
    noisy = with_noise(CLEAN, sigma)
    blurs = [cv2.GaussianBlur(noisy, (0, 0), width) for width in np.geomspace(0.2, 4, 20)]
    assert psnr(CLEAN, denoise(noisy, sigma)) > max(psnr(CLEAN, each) for each in blurs) + 0.5


@pytest.mark.parametrize(("scale", "offset"), [(15, 33_000), (1e-9, 0), (-1, 255), (1, 1e12)])
def test_scale_and_offset_make_no_difference(denoise, scale, offset):
    noisy = with_noise(CLEAN, 20)
    moved = denoise(noisy * scale + offset, 20 * abs(scale), np.float64)
    assert np.std((moved - offset) / scale - denoise(noisy, 20)) < 0.15
    assert estimate_sigma([noisy * scale + offset]) == pytest.approx(
        abs(scale) * estimate_sigma([noisy]), rel=1e-3
    )


def test_faint_noise_on_a_steep_slope_is_taken_out(denoise):
    clean = np.where(np.arange(160) < 80, 100.0, 60_000) + np.zeros((96, 1))
    assert np.std((denoise(with_noise(clean, 2), 2) - clean)[:, 110:]) < 0.5


@pytest.mark.parametrize("arch", ["pooled", "ning"])
def test_tiles_leave_no_seam(monkeypatch, arch):
    denoise, noisy = Denoiser(bundled_denoiser(arch), CPU), with_noise(CLEAN[:19, :197], 20)
    whole = denoise(noisy, 20)
    monkeypatch.setattr(apply, "TILE", 104)
    assert np.abs(denoise(noisy, 20) - whole).max() < 1
    monkeypatch.setattr(apply, "OVERLAP", 0)
    assert np.abs(denoise(noisy, 20) - whole).max() > 5


@pytest.mark.parametrize(
    ("shape", "left"), [((1, 1), 1), ((1, 50), 1), ((7, 3), 0.7), ((97, 131), 0.1)]
)
def test_any_size(denoise, shape, left):
    noisy = with_noise(np.full(shape, 100.0), 10)
    found = denoise(noisy, 10)
    assert found.shape == shape
    assert np.std(found) <= left * np.std(noisy)


def test_a_pixel_that_is_no_number_spoils_no_other(denoise):
    noisy = with_noise(CLEAN, 10)
    noisy[5, 5], noisy[80, 80], noisy[120, 30] = np.nan, np.inf, 1e30
    found, sound = denoise(noisy, estimate_sigma([noisy])), np.abs(noisy) < 1e3
    assert np.array_equal(np.isfinite(found), np.isfinite(noisy))
    assert np.std((found - CLEAN)[sound]) < 6.5


def test_integers_are_clipped_and_do_not_wrap(denoise):
    clean = np.kron(np.indices((8, 8)).sum(0) % 2 * 255.0, np.ones((6, 6)))
    noisy = clean.astype(np.uint8)
    exact = denoise(noisy, 40)
    assert exact.min() < -0.5
    assert np.abs(denoise(noisy, 40, np.uint8) - exact.clip(0, 255)).max() < 0.501


@pytest.mark.parametrize("sigma", [5, 20, 50])
def test_the_noise_is_found(sigma):
    noisy = with_noise(pictures.camera(), sigma)
    assert estimate_sigma([noisy]) == pytest.approx(sigma, rel=0.04)
    assert estimate_sigma([noisy.round().clip(0, 255)]) == pytest.approx(sigma, rel=0.08)


def test_padding_saturation_hot_pixels_and_blank_frames_do_not_hide_the_noise():
    noisy = np.pad(with_noise(CLEAN * 2, 10).clip(None, 400), 100)
    noisy[110::23, 110::17] = 400
    assert estimate_sigma([0 * noisy, noisy, 0 * noisy]) == pytest.approx(10, rel=0.1)


def test_training_through_the_descent_improves_it():
    training = through_descent.Training([pictures.coins().astype("f4")], Budget(steps=15), CPU, 0)
    noisy = with_noise(CLEAN, 20)
    before = psnr(CLEAN, Denoiser(training.model(), CPU)(noisy, 20))
    assert len(list(training.steps())) == 15
    assert psnr(CLEAN, Denoiser(training.model(), CPU)(noisy, 20)) > before + 0.3
