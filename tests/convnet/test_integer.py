import h5py
import numpy as np
import pytest
import torch

from cellpheno.convnet import integer
from cellpheno.convnet.apply import Labeller
from cellpheno.store.models import read_model
from tests.helpers import shell

CPU = torch.device("cpu")
MODEL = read_model(None, "convnet")
needs_vnni = pytest.mark.skipif(not integer.is_fast_and_exact(), reason="no VNNI")


@pytest.fixture(scope="module")
def image(staged):
    with h5py.File(staged / "image.h5") as file:
        return file["image"][70]


@needs_vnni
@pytest.mark.parametrize(("gain", "noise"), [(1, 0), (-1, 0), (3, 0), (0.3, 0), (1, 30)])
def test_integers_agree_with_floats_even_on_harsh_images(image, gain, noise):
    harsh = np.random.default_rng(0).normal(128 + gain * (image - 128.0), noise)
    images, fast = [harsh.clip(0, 255).astype(np.uint8)], Labeller(MODEL, CPU)
    (rough,), (exact,) = fast.apply(images), Labeller(MODEL, CPU, torch.float32).apply(images)
    assert fast.precision == "int8"
    assert np.mean(rough.argmax(0) != exact.argmax(0)) < (
        0.003 if (abs(gain), noise) == (1, 0) else 0.01
    )


@needs_vnni
def test_a_frame_s_result_does_not_depend_on_its_batch_or_its_tiles(image):
    fast, wide = Labeller(MODEL, CPU), np.tile(image, (1, 3))
    (alone,), (_, second) = fast.apply([wide]), fast.apply([255 - wide, wide])
    (tiled,) = fast.apply([wide], 128)
    assert np.abs(np.array([second, tiled], int) - alone).max() <= 2


def test_a_chip_that_would_overflow_keeps_to_floats():
    asked = "from cellpheno.convnet.integer import is_fast_and_exact as f; print(f())"
    assert shell('ONEDNN_MAX_CPU_ISA=AVX2 python -c "$1"', asked).ok().out == b"False\n"


def test_rounding_keeps_the_sum_of_a_filter():
    filters = torch.tensor([0.4, 0.45, 0.3, -2.15]).view(1, 1, 2, 2)
    assert filters.round().sum() == -2
    assert integer._rounded(filters).flatten().tolist() == [0, 1, 0, -2]


def test_a_sum_stops_at_the_last_step():
    first, second = torch.tensor([[200, 7], [100, 9]], dtype=torch.uint8)
    assert integer._saturating_sum(first, second).tolist() == [255, 16]
