"""The thesis's network, and its way through the commands."""

from unittest.mock import patch

import h5py
import numpy as np
import pytest
import torch
from numpy.lib.stride_tricks import sliding_window_view
from PIL import Image

from cellpheno import classes
from cellpheno.convnet.apply import Labeller
from cellpheno.convnet.augment import Examples
from cellpheno.convnet.levenberg import DAMPING, DiagonalLevenbergMarquardt
from cellpheno.convnet.network import network_of
from cellpheno.convnet.train import new_model
from cellpheno.convnet.windows import Windows
from cellpheno.preprocess.contrast import GREY, as_float
from cellpheno.preprocess.method import Preprocessing
from tests.helpers import cellpheno, read_csv

CPU = torch.device("cpu")
MODEL = new_model("ning", Preprocessing(), "m1", 0)
IMAGE = np.random.default_rng(0).normal(GREY, 16, (23, 70)).astype(np.uint8)


def test_the_layers_are_the_thesis_s():
    network = network_of(MODEL)
    kernels = [MODEL.weights[f"{name}.kernels"].shape for name in ("c1", "c3", "c5", "f6")]
    assert kernels == [(6, 1, 7, 7), (61, 1, 6, 6), (640, 1, 6, 6), (200, 1, 1, 1)]
    assert network(torch.zeros(1, 1, 40, 100)).shape == (1, 5, 1, (100 - 36) // 4)
    assert network.loss(torch.tensor([[1, -1, -1, -1, 0.0]]), torch.tensor([0])) == 0.5


def test_full_resolution_equals_sliding_the_window():
    windows = sliding_window_view(np.pad(as_float(IMAGE), (20, 19)), (40, 40)).reshape(
        -1, 1, 40, 40
    )
    shares = network_of(MODEL)(torch.tensor(windows)).detach().numpy()[:, :, 0, 0] + 1
    slid = (255 * shares / shares.sum(1, keepdims=True)).T.reshape(5, *IMAGE.shape)
    assert np.abs(slid - np.roll(slid, 1, 2)).max() > 5
    for tile in (None, 8):
        assert np.abs(next(Labeller(MODEL, CPU).apply([IMAGE], tile)) - slid).max() < 0.51


def test_quarter_resolution_gives_each_block_the_label_of_its_middle():
    quarter = new_model("ning", Preprocessing(), "m1", 0, options={"quarter": True})
    (blocks,), (full,) = (Labeller(model, CPU).apply([IMAGE]) for model in (quarter, MODEL))
    repeated = full[:, 2::4, 2::4].repeat(4, 1).repeat(4, 2)
    assert np.abs(blocks[:, :20, :68].astype(int) - repeated[:, :20, :68]).max() <= 1


def test_classes_are_equalised_up_to_tenfold_and_windows_are_centred():
    truth = np.repeat(np.array([0, 2, 5, 255], np.uint8), [1000, 200, 20, 380]).reshape(40, 40)
    windows, rng = Windows([Examples([GREY + 16 * (truth % 8)], [truth])]), np.random.default_rng(0)
    images, labels = map(np.concatenate, zip(*(windows.draw(rng) for _ in range(150)), strict=True))
    assert np.bincount(labels) / len(labels) == pytest.approx(
        [5 / 11, 0, 5 / 11, 0, 1 / 11], abs=0.02
    )
    assert np.array_equal(np.abs(images[:, 0, 20, 20]), labels + (labels == classes.NUCLEUS))


def test_each_weight_s_step_is_divided_by_its_curvature():
    weights = torch.nn.Parameter(torch.zeros(2))
    method, inputs = DiagonalLevenbergMarquardt([weights]), torch.tensor([[10.0, 0], [0, 1]])
    method.observe((inputs @ weights)[:, None], 0)
    weights.grad, method.param_groups[0]["lr"] = torch.ones(2), 1
    method.step()
    assert weights.tolist() == pytest.approx([-1 / (50 + DAMPING), -1 / (0.5 + DAMPING)])


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    """A folder with a few simulated frames, M1 and M2, and both networks' outputs."""
    folder = tmp_path_factory.mktemp("ning")
    movie = given = folder / "movie.h5"
    cellpheno("simulate", "--seed", 3, "--pixel-size", 0.25, "--interval", 600, "-o", movie).ok()
    for target, curves, steps, frames in (("m1", "m1.png", 60, 1), ("m2", "m2.csv", 200, 2)):
        options = ("--arch", "ning", "--target", target, "--steps", steps, "--threads", 1)
        model, output = folder / f"{target}.h5", folder / f"with_{target}.h5"
        options += ("--curves", folder / curves, "-o", model)
        with patch("cellpheno.convnet.curves.FRAMES", frames):
            cellpheno("convnet", "train", movie, *options).ok()
        cellpheno("convnet", "apply", given, "--model", model, "--as", target, "-o", output).ok()
        given = output
    return folder


def test_it_learns_and_draws_its_curves_and_maps(trained):
    rows = read_csv(trained / "m2.csv")
    assert [row["step"] for row in rows] == [str(20 * tenth) for tenth in range(1, 11)]
    assert float(rows[-1]["error"]) < min(0.2, float(rows[0]["error"]))
    assert (rows[-1]["wall_error"], bool(rows[-1]["nucleus_error"])) == ("", True)
    command = ("convnet", "maps", trained / "movie.h5", "--model", trained / "m1.h5")
    cellpheno(*command, "-o", trained / "maps.png").ok()
    for name in ("maps.png", "m1.png"):
        with Image.open(trained / name) as picture:
            assert np.std(picture) > 10
    cellpheno(*command, "--frame", 9, "-o", trained / "maps.png").refused(1, "no frame 9")


def test_the_thesis_s_ebm_takes_both_networks_and_changes_only_where_they_differ(
    trained, monkeypatch
):
    monkeypatch.setattr("cellpheno.ebm.train.TUNING_FRAMES", 1)
    both, ebm, out = (trained / name for name in ("with_m2.h5", "ebm.h5", "classes.h5"))
    cellpheno("ebm", "train", both, "--arch", "ning", "--steps", 3, "-o", ebm).ok()
    cellpheno("ebm", "clean", trained / "with_m1.h5", "--model", ebm, "-o", out).refused(
        1, "--as m2"
    )
    cellpheno("ebm", "clean", both, "--model", ebm, "--start", "m2", "-o", out).ok()
    with h5py.File(out) as h5:
        m1, m2 = (h5[name][()].argmax(1) for name in ("probs_m1", "probs_m2"))
        changed = h5["classes"][()] != m2
    assert changed.any() and not changed[m1 == m2].any()

    fitted = cellpheno("fit", out, "-o", trained / "fit.h5").ok()
    assert "knows no spindle" in fitted.err
    assert {row["verdict"] for row in cellpheno("measure", trained / "fit.h5").rows} == {
        "undetermined"
    }

    again = ("--model", trained / "m1.h5", "--as", "m1", "--resolution", "quarter")
    cellpheno("convnet", "apply", out, *again, "-o", trained / "again.h5").ok()
    with h5py.File(trained / "again.h5") as h5:
        assert "classes" not in h5
        assert np.array_equal(h5["probs_m1"][0, :, 0], h5["probs_m1"][0, :, 3])
