import json
from contextlib import chdir

import h5py
import numpy as np
import pytest
import tifffile
import torch
from skimage import data as pictures

from cellpheno.store.models import BUNDLED, read_model
from tests.helpers import cellpheno

CLEAN = np.stack([pictures.camera()[top : top + 96, 200:300] / 2 + 64 for top in (80, 120)])
NOISY = CLEAN + np.random.default_rng(0).normal(0, 12, CLEAN.shape)


def extracted(frames, folder):
    tifffile.imwrite(folder / "in.tif", frames, photometric="minisblack")
    cellpheno("extract", folder / "in.tif", "-o", folder / "in.h5").ok()
    return folder / "in.h5"


def frames_and_record(path):
    with h5py.File(path) as h5:
        return h5["frames"][()], json.loads(h5["history"][-1])


def test_a_pipe_from_tiff_to_tiff(tmp_path, monkeypatch):
    tifffile.imwrite(tmp_path / "noisy.tif", NOISY)
    ran = cellpheno("extract", tmp_path / "noisy.tif").ok()
    for stage in ("ebm denoise --sigma 12", "export --what frames -o clean.tif"):
        (tmp_path / "piped").write_bytes(ran.out)
        with (tmp_path / "piped").open() as piped, chdir(tmp_path):
            monkeypatch.setattr("sys.stdin", piped)
            ran = cellpheno(*stage.split()).ok()
        assert ran.err == ""
    assert np.std(tifffile.imread(tmp_path / "clean.tif") - CLEAN) < 6


@pytest.mark.parametrize(
    ("given", "scale", "offset", "written"),
    [
        ("uint8", 1, 0, "uint8"),
        ("uint16", 15, 33_000, "uint16"),
        ("int16", 100, -12_000, "float32"),
        ("float32", 1 / 255, 0, "float32"),
        ("float64", 1, 1e10, "float64"),
    ],
)
def test_the_noise_is_estimated_and_the_scale_kept(tmp_path, given, scale, offset, written):
    source = extracted((NOISY * scale + offset).astype(given), tmp_path)
    ran = cellpheno("ebm", "denoise", source, "-o", tmp_path / "out.h5").ok()
    frames, record = frames_and_record(tmp_path / "out.h5")
    assert frames.dtype == written
    assert np.mean(((frames.astype(float) - offset) / scale - CLEAN) ** 2) < 6**2
    assert record["estimated"]
    assert record["sigma"] == pytest.approx(12 * scale, rel=0.1)
    assert f"{record['sigma']:.4g}" in ran.err


def test_labels_stay_and_what_came_from_the_old_frames_goes(tmp_path):
    simulated, probs, out = (tmp_path / f"{name}.h5" for name in ("simulated", "probs", "out"))
    cellpheno("simulate", "--interval", 600, "--pixel-size", 0.5, "-o", simulated).ok()
    cellpheno("convnet", "apply", simulated, "-o", probs).ok()
    cellpheno("ebm", "denoise", probs, "-o", out).ok()
    with h5py.File(simulated) as before, h5py.File(out) as after:
        assert set(after) == set(before)
        assert dict(after.attrs) == dict(before.attrs)
        assert np.array_equal(after["truth"], before["truth"])
        assert not np.array_equal(after["frames"], before["frames"])


def test_blank_frames_pass_unchanged(tmp_path):
    source = extracted(np.full((2, 20, 20), 7, np.uint8), tmp_path)
    assert "no noise" in cellpheno("ebm", "denoise", source, "-o", tmp_path / "out.h5").ok().err
    assert np.all(frames_and_record(tmp_path / "out.h5")[0] == 7)


@pytest.mark.parametrize("arch", ["pooled", "ning"])
def test_a_trained_model_is_repeatable_and_is_the_one_used(tmp_path, arch):
    source, digests = extracted(CLEAN.astype(np.float32), tmp_path), []
    for seed in (1, 1, 2):
        options = ("--arch", arch, "--steps", 2, "--seed", seed, "-o", tmp_path / "model.h5")
        ran = cellpheno("ebm", "train-denoiser", source, *options).ok()
        digests.append(read_model(tmp_path / "model.h5", "denoiser").digest)
    assert digests[0] == digests[1] != digests[2]
    assert ("accepted" in ran.err) == (arch == "ning")
    source = extracted(NOISY[0, :16, :16], tmp_path)
    for choice, digest in (
        (("--model", tmp_path / "model.h5"), digests[2]),
        (("--arch", arch), read_model(BUNDLED / f"denoiser-{arch}.h5", "denoiser").digest),
    ):
        cellpheno("ebm", "denoise", source, *choice, "-o", tmp_path / "out.h5").ok()
        assert frames_and_record(tmp_path / "out.h5")[1]["model"] == digest


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (["denoise"], 1, ["in.h5", "--sigma"]),
        (["denoise", "--sigma", "0"], 2, ["--sigma"]),
        (["denoise", "--sigma", "nan"], 2, ["--sigma"]),
        (["denoise", "--model", BUNDLED / "ebm.h5"], 1, ["ebm.h5", "denoising model"]),
        (["denoise", "--arch", "ning", "--model", BUNDLED / "ebm.h5"], 2, ["--arch"]),
        (["denoise", "--device", "cuda:99"], 2, ["GPU"]),
        (["train-denoiser"], 1, ["in.h5", "88 x 88"]),
    ],
)
def test_refusals(tmp_path, arguments, status, words):
    source = extracted(NOISY[:, :5, :50], tmp_path)
    cellpheno("ebm", *arguments, source, "-o", tmp_path / "out.h5").refused(status, *words)
    assert {path.name for path in tmp_path.iterdir()} == {"in.tif", "in.h5"}


@pytest.mark.parametrize("value", [0, np.nan])
def test_training_refuses_frames_that_show_nothing(tmp_path, value):
    source = extracted(np.full((96, 96), value, np.float32), tmp_path)
    cellpheno("ebm", "train-denoiser", source, "-o", tmp_path / "x.h5").refused(1, "in.h5", "blank")


@pytest.mark.skipif(not torch.cuda.is_available(), reason="no CUDA GPU")
@pytest.mark.parametrize("arch", ["pooled", "ning"])
def test_the_gpu_agrees_with_the_cpu_and_trains(tmp_path, arch):
    source, found = extracted(NOISY, tmp_path), []
    for device in ("cpu", "cuda"):
        options = (source, "--arch", arch, "--device", device)
        cellpheno("ebm", "denoise", *options, "-o", tmp_path / "out.h5").ok()
        cellpheno("ebm", "train-denoiser", *options, "--steps", 2, "-o", tmp_path / "m.h5").ok()
        found.append(frames_and_record(tmp_path / "out.h5")[0])
    assert np.std(found[0] - found[1]) < 0.3
