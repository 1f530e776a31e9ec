import json

import h5py
import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from cellpheno import classes
from cellpheno.budget import Budget
from cellpheno.convnet.adapt import hold_out, score_frames
from cellpheno.convnet.apply import Labeller
from cellpheno.convnet.augment import Examples
from cellpheno.convnet.balance import pixel_weights
from cellpheno.convnet.network import network_of
from cellpheno.convnet.train import Training, new_model
from cellpheno.preprocess.contrast import as_float
from cellpheno.preprocess.method import Preprocessing
from cellpheno.stages import train as stage
from cellpheno.stages.examples import read_examples
from cellpheno.store.models import BUNDLED, read_model
from tests.helpers import cellpheno

CPU = torch.device("cpu")
MODEL = read_model(None, "convnet")
EXACT = Labeller(MODEL, CPU, torch.float32)


@pytest.fixture(scope="module")
def examples(staged):
    sources, _, _ = read_examples([staged / "image.h5"], Preprocessing())
    return sources


@settings(derandomize=True, deadline=None, database=None, max_examples=12)
@given(st.integers(1, 420), st.integers(1, 420), st.sampled_from([64, 128, 208]))
def test_tiles_give_what_the_whole_does(height, width, tile):
    image = np.random.default_rng(height).normal(128, 16, (height, width)).astype(np.uint8)
    (whole,), (tiled,) = EXACT.apply([image]), EXACT.apply([image], tile)
    assert whole.shape == (classes.COUNT, height, width)
    assert np.abs(whole.astype(int) - tiled).max() <= 1
    assert np.abs(whole.sum(0, int) - 255).max() <= 3


def test_folding_and_half_precision_change_next_to_nothing(examples):
    image = examples[0].images[70][:160, :160]
    plain = network_of(MODEL).eval()(torch.from_numpy(as_float(image))[None, None])[0].softmax(0)
    (folded,), (half,) = EXACT.apply([image]), Labeller(MODEL, CPU, torch.bfloat16).apply([image])
    assert np.abs(folded - 255 * plain.detach().numpy()).max() < 0.6
    assert np.mean(half.argmax(0) != folded.argmax(0)) < 0.005


@pytest.mark.skipif(not torch.cuda.is_available(), reason="no CUDA GPU")
def test_the_gpu_agrees_with_the_cpu_and_trains(staged, tmp_path):
    cellpheno("run", staged / "movie.tif", "--device", "cuda", "-o", tmp_path).ok()
    with h5py.File(tmp_path / "movie.h5") as gpu, h5py.File(staged / "fit.h5") as cpu:
        assert np.mean(gpu["classes"][()] != cpu["classes"][()]) < 0.005
    for kind in ("convnet", "ebm"):
        options = ("--steps", 5, "--device", "cuda", "-o", tmp_path / f"{kind}.h5")
        cellpheno(kind, "train", staged / "probs.h5", *options).ok()


def test_training_learns(examples, monkeypatch):
    monkeypatch.setattr("cellpheno.convnet.unet.BATCH", 3)
    start = new_model("unet", Preprocessing(), "plain", 0)
    training = Training(start, Budget(steps=60), CPU)
    assert len(list(training.steps(examples))) == 60
    frames = list(zip(examples[0].images[::20], examples[0].truths[::20], strict=True))
    assert score_frames(start, frames, CPU).error > 0.4
    assert score_frames(training.model(), frames, CPU).error < 0.15


def test_a_resumed_run_ends_where_an_unbroken_one_does(tmp_path, monkeypatch):
    monkeypatch.setattr("cellpheno.convnet.unet.BATCH", 2)
    made, movie = tmp_path / "made.h5", tmp_path / "movie.h5"
    cellpheno("simulate", "--pixel-size", 0.5, "--interval", 600, "-o", made).ok()
    cellpheno("preprocess", made, "-o", movie).ok()

    def train(name, *options):
        return cellpheno("convnet", "train", movie, "--steps", 3, *options, "-o", tmp_path / name)

    def digest(name):
        return json.loads(cellpheno("info", tmp_path / name, "--json").ok().out)["model"]

    def write_and_stop(*arguments, write=stage.write_model, **details):
        write(*arguments, **details)
        raise KeyboardInterrupt

    train("whole.h5").ok()
    train("other.h5", "--seed", 1).ok()
    with monkeypatch.context() as patch:
        patch.setattr(stage, "CHECKPOINT_EVERY_S", 0)
        patch.setattr(stage, "write_model", write_and_stop)
        assert train("resumed.h5").status == 130
    train("resumed.h5", "--resume", "--seed", 1).refused(1, "other seed")
    assert "from step 1" in train("resumed.h5", "--resume").ok().err
    assert digest("resumed.h5") == digest("whole.h5") != digest("other.h5")
    assert not list(tmp_path.glob("*.checkpoint"))


def test_a_budget_in_minutes_counts_the_time_before_a_resume():
    budget = Budget(minutes=2)
    budget.resume(10, 90)
    assert 0.75 <= budget.progress < 1
    budget.resume(10, 121)
    assert budget.progress == 1


def test_the_default_budget_holds_only_where_no_limit_is_given():
    asked = [Budget.asked(*given, Budget(steps=9)) for given in ((None, None), (2, None), (2, 5))]
    assert [(each.minutes, each.steps) for each in asked] == [(None, 9), (2, None), (2, 5)]


def test_only_walls_between_cells_outweigh_their_surroundings():
    row = (
        [classes.OUTSIDE] * 10
        + [classes.WALL] * 2
        + ([classes.CYTOPLASM] * 10 + [classes.WALL]) * 2
    )
    weights = pixel_weights(np.array([row], np.uint8), np.array([1, 4, 1, 1, 1, 1]))[0]
    assert weights[[0, 9, 10, 12, 17, 21, 22]].tolist() == [1, 4, 4, 4, 1, 4, 10]


def test_held_out_frames_are_not_trained_on():
    sources = [Examples([0, 1, 2], [0, 1, 2]), Examples([3, 4, 5], [3, 4, 5])]
    kept, held = hold_out(sources)
    assert ([source.images for source in kept], held) == ([[0, 2], [3, 4]], [(1, 1), (5, 5)])


def test_the_bundled_models_are_small():
    assert 0 < sum(path.stat().st_size for path in BUNDLED.glob("*.h5")) < 5e6
