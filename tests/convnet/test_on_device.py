"""The GPU's one pass, here on the CPU, against the stages that it stands for."""

import h5py
import numpy as np
import pytest
import torch

from cellpheno.grid import Grid
from cellpheno.preprocess.contrast import normalise
from cellpheno.preprocess.on_device import Converter
from cellpheno.stages.clean import Clean
from cellpheno.stages.infer import Apply
from cellpheno.stages.on_device import label_on_device, suits
from cellpheno.store.models import read_model
from cellpheno.store.movie import extending
from cellpheno.store.output import Output
from tests.helpers import cellpheno

CPU = torch.device("cpu")


@pytest.mark.parametrize("pixel_size_um", [0.1017, 0.125, 0.25, 0.4])
def test_preprocessing_is_within_one_grey_level(pixel_size_um):
    frames = np.random.default_rng(0).normal(2000, 200, (3, 203, 262)) + np.arange(262)
    frames[1], frames[2, 5, 5] = 4095, np.nan
    grid = Grid.whole(frames.shape[1:], pixel_size_um, 0.25)
    images = Converter(grid, CPU)(torch.tensor(np.array([grid.crop(frame) for frame in frames])))
    wanted = np.array([normalise(grid.resample(frame), 0.25) for frame in frames], int)
    assert np.abs(images.numpy() - wanted).max() <= 1
    assert np.mean(images.numpy() != wanted) < 0.005


def test_one_pass_gives_the_stages_results(staged, short, tmp_path, monkeypatch):
    monkeypatch.setattr("cellpheno.stages.on_device.GPU_BATCH_PIXELS", 2**17)
    stages = Apply(read_model(None, "convnet"), CPU), Clean(read_model(None, "ebm"), CPU)
    assert suits(*stages)
    with extending(staged / "short.h5", Output(tmp_path / "one.h5"), "image") as movie:
        label_on_device(movie, *stages)
    cellpheno("convnet", "apply", staged / "short.h5", "-o", tmp_path / "probs.h5").ok()
    cellpheno("ebm", "clean", tmp_path / "probs.h5", "-o", tmp_path / "each.h5").ok()
    with h5py.File(tmp_path / "one.h5") as one, h5py.File(tmp_path / "each.h5") as each:
        assert np.mean(one["classes"][()] != each["classes"][()]) < 0.005
        assert np.abs(one["probs"][()].astype(int) - each["probs"][()]).mean() < 0.1
