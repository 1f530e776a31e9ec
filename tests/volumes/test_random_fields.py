from itertools import product

import h5py
import numpy as np
import pytest
import torch
from scipy import ndimage

from cellpheno.budget import Budget
from cellpheno.convnet.augment import Examples
from cellpheno.mean_field import coupled
from cellpheno.model import Model
from cellpheno.mrf.anneal import anneal, gibbs
from cellpheno.mrf.baselines import best_threshold, diffuse
from cellpheno.mrf.field import as_filter, offsets
from cellpheno.mrf.min_cut import min_cut
from cellpheno.mrf.restore import Field
from cellpheno.mrf.train import Boltzmann, Pseudolikelihood
from tests.helpers import cellpheno

SHAPE = (2, 2, 3)
STATES = np.array(list(product([-1.0, 1.0], repeat=12))).reshape(-1, *SHAPE)


def small_field(seed, least):
    rng = np.random.default_rng(seed)
    return as_filter(rng.uniform(least, 0.12, 62)), rng.normal(0, 0.8, SHAPE).astype(np.float32)


def log_odds(weights, field):
    """Of every state, by the formula."""
    pull = ndimage.correlate(STATES, weights[None], mode="constant")
    return (STATES * (pull / 2 + field)).sum((1, 2, 3))


def tensors(weights, field, copies=1):
    return torch.tensor(weights), torch.tensor(field).expand(copies, 1, *field.shape)


def test_the_filter_is_a_plain_correlation():
    rng = np.random.default_rng(0)
    weights, values = (rng.normal(size=s).astype("f4") for s in ((5, 5, 5), (4, 37, 9)))
    expected = ndimage.correlate(values, weights, mode="constant")
    assert np.allclose(coupled(*tensors(weights, values))[0, 0], expected, atol=1e-4)


def test_min_cut_finds_what_brute_force_does():
    changed = 0
    for weights, field in (small_field(seed, 0) for seed in range(12)):
        best = STATES[log_odds(weights, field).argmax()] > 0
        assert np.array_equal(min_cut(weights, field), best)
        changed += best.any() and not best.all() and not np.array_equal(best, field > 0)
    assert changed > 3


def test_annealing_finds_it_for_weights_of_mixed_sign():
    weights, field = small_field(0, -0.6)
    best = STATES[log_odds(weights, field).argmax()]
    assert not np.array_equal(best, np.sign(field))
    spins = anneal(*tensors(weights, field, 20), 60, torch.Generator().manual_seed(0))
    assert (spins[:, 0].numpy() == best).all((1, 2, 3)).mean() > 0.4


def test_gibbs_samples_have_the_exact_means():
    weights, field = small_field(1, -0.3)
    exact = np.average(STATES, 0, np.exp(log_odds(weights, field)))
    assert np.abs(exact - np.tanh(field)).max() > 0.2
    weights, fields = tensors(weights, field, 2000)
    spins = gibbs(weights, fields, fields.sign(), [1.0] * 6, torch.Generator().manual_seed(0))
    assert np.abs(spins.mean(0)[0].numpy() - exact).max() < 0.08


@pytest.mark.parametrize("learner", [Pseudolikelihood, Boltzmann])
def test_learning_recovers_the_field_that_drew_the_truth(learner):
    half = np.zeros(13)
    half[(offsets(3) == (0, 0, 1)).all(1)], half[(offsets(3) == (1, 0, 0)).all(1)] = 0.3, -0.2
    weights, field = tensors(as_filter(half), np.full((16, 40, 40), 0.1, "f4"))
    spins = gibbs(weights, field, field.sign(), [1.0] * 15, torch.Generator().manual_seed(0))
    truth = (spins[0, 0] > 0).numpy().view(np.uint8)
    learning = learner([Examples([truth], [truth])], 3, False, 0)
    list(learning.steps(Budget(steps=120)))
    assert np.abs(learning.parameters - [*half, 0.1]).max() < 0.06


@pytest.mark.parametrize(("inference", "rounds"), [("min-cut", 0), ("mean-field", 0), (None, 3)])
def test_blocks_give_what_the_whole_does(inference, rounds):
    image = np.random.default_rng(0).normal(128, 16, (4, 24, 70)).astype(np.uint8)
    weights = {"filter": as_filter(np.full(13, 0 if rounds else 0.05))}
    weights["field"] = (np.arange(256, dtype="f4") - 127.3) / 16
    settings = {"diffusion": {"rounds": rounds, "edge": 16, "anisotropy": 1}} if rounds else {}
    field = Field(Model("mrf", settings, weights), torch.device("cpu"), inference, sweeps=4)
    ((_, whole),) = field.restore(image)
    assert 0.03 < np.mean((whole > 127) != (image > 127)) < 0.45
    for place, values in field.restore(image, 16):
        assert values.shape != whole.shape
        assert np.abs(values.astype(int) - whole[place]).max() <= 1


def test_the_threshold_errs_least_whichever_class_is_brighter():
    counts = np.zeros((2, 256))
    counts[0, [10, 20, 30]], counts[1, [20, 30, 40]] = (5, 3, 1), (1, 4, 6)
    for order, expected in ((1, [False, False, True, True]), (-1, [True, True, False, False])):
        field, errors = best_threshold(counts[::order])
        assert ((field[[10, 20, 30, 40]] > 0).tolist(), errors) == (expected, 2)


def test_diffusion_smooths_noise_and_keeps_an_edge():
    clean = np.broadcast_to(np.where(np.arange(20) < 10, 60, 190), (6, 20, 20))
    noisy = (clean + np.random.default_rng(0).integers(-6, 7, clean.shape)).astype(np.uint8)
    assert np.abs(diffuse(noisy, 8, 8.0, 1.0) - clean).max() <= 4


def restored(volumes, tmp_path, training, restoring=""):
    model, result = tmp_path / "model.h5", tmp_path / "result.h5"
    common = ("--threads", 1, "-o")
    cellpheno("mrf", "train", volumes / "train.h5", *training.split(), *common, model).ok()
    options = ("--model", model, *restoring.split(), *common, result)
    return cellpheno("mrf", "restore", volumes / "test.h5", *options)


def test_the_fields_and_baselines_restore_a_volume(volumes, tmp_path):
    def error(*options):
        restored(volumes, tmp_path, *options).ok()
        return [float(row["value"]) for row in cellpheno("score", tmp_path / "result.h5").rows]

    always, out = error("--method always-in")
    threshold = error("--method threshold")[0]
    assert error("--method diffusion")[0] < threshold < always == out
    assert error("--method crf --size 3 --steps 30")[0] < 0.8 * threshold
    assert error("--steps 60", "--inference mean-field")[0] < 0.8 * threshold
    with h5py.File(tmp_path / "result.h5") as h5:
        assert np.array_equal(h5["probs"][()].argmax(1), h5["classes"])


def test_min_cut_is_refused_for_weights_of_mixed_sign(volumes, tmp_path):
    restored(volumes, tmp_path, "--steps 30 --size 3 --nonnegative", "--inference min-cut").ok()
    (tmp_path / "result.h5").unlink()
    ran = restored(volumes, tmp_path, "--steps 30", "--inference min-cut")
    assert (ran.status, "model.h5: has weights of mixed sign" in ran.err) == (1, True)
    assert not (tmp_path / "result.h5").exists()


@pytest.mark.skipif(not torch.cuda.is_available(), reason="no CUDA GPU")
def test_the_gpu_restores_and_trains(volumes, tmp_path):
    for inference in ("anneal", "mean-field"):
        restored(volumes, tmp_path, "--steps 60", f"--inference {inference} --device cuda").ok()
        error, always = cellpheno("score", tmp_path / "result.h5").rows
        assert float(error["value"]) < float(always["value"])
    for arch in ("unet3d", "cn1", "cn2"):
        options = ("--arch", arch, "--steps", 3, "--device", "cuda", "-o", tmp_path / "net.h5")
        cellpheno("convnet", "train", volumes / "train.h5", *options).ok()
