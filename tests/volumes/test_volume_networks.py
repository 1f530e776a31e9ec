import h5py
import numpy as np
import pytest
import tifffile
import torch

from cellpheno.budget import Budget
from cellpheno.convnet.apply import Labeller
from cellpheno.convnet.augment import Examples
from cellpheno.convnet.layer import Conv3d
from cellpheno.convnet.network import model_of, new_network
from cellpheno.convnet.patches import Patches
from cellpheno.convnet.train import Training
from cellpheno.labels.inout import finer
from tests.helpers import cellpheno

CPU = torch.device("cpu")


def random_model(arch, **options):
    settings = {"arch": arch, "classes": 2, "options": {"anisotropy": 1.0} | options}
    torch.manual_seed(0)
    network = new_network(settings)
    for weights in network.parameters():
        if not weights.any():
            torch.nn.init.normal_(weights, std=0.2)
    return model_of(network, settings)


def test_cn1_has_the_parameters_of_five_layers_of_eight_images():
    assert sum(values.size for values in random_model("cn1").weights.values()) == 34041


@pytest.mark.parametrize(
    ("arch", "options"),
    [("cn1", {"zoom": 2}), ("cn2", {}), ("unet3d", {}), ("unet3d", {"anisotropy": 10.0})],
)
def test_tiles_give_what_the_whole_does(arch, options):
    labeller = Labeller(random_model(arch, **options), CPU, torch.float32)
    for axis, reach in enumerate(labeller.network.reach):
        shape = np.where(np.arange(3) == axis, 3 * reach + 19, 5)
        image = np.random.default_rng(0).normal(128, 16, shape).astype(np.uint8)
        assert len(list(labeller.tiles(image, reach))) > 2
        (whole,), (tiled,) = labeller.apply([image], 1000), labeller.apply([image], reach)
        assert whole.shape == (2, *shape * options.get("zoom", 1))
        assert np.ptp(whole[1]) > 4
        assert np.abs(whole.astype(int) - tiled).max() <= 1


def test_a_side_that_is_no_multiple_of_the_stride_gets_no_false_edge():
    labeller = Labeller(random_model("unet3d"), CPU, torch.float32)
    bright = np.full((8, 8, 16), 160, np.uint8)
    (whole,), (cut,) = labeller.apply([bright]), labeller.apply([bright[:3, :, :10]])
    assert np.array_equal(cut, whole[:, :3, :, :10])


@pytest.mark.parametrize("anisotropy", [1.0, 2.0, 4.0, 7.0, 12.5])
def test_no_gradient_comes_from_beyond_the_reach(anisotropy):
    network = new_network({"arch": "unet3d", "classes": 2, "options": {"anisotropy": anisotropy}})
    for weights in network.eval().parameters():
        torch.nn.init.constant_(weights, 0.01)
    for axis in (0, 2):
        reach, shape = network.reach[axis], list(network.stride)
        shape[axis] += 4 * reach
        image = torch.ones(1, 1, *shape, requires_grad=True)
        network(image).narrow(2 + axis, 2 * reach, network.stride[axis]).sum().backward()
        felt = image.grad[0, 0].nonzero()[:, axis]
        assert reach <= felt.min() <= felt.max() < shape[axis] - reach


@pytest.mark.parametrize(("side", "slices"), [(3, 1), (3, 2), (5, 2), (5, 3), (5, 4)])
def test_gradients_in_half_precision_are_right_for_few_slices(side, slices):
    layout = torch.channels_last_3d
    conv = Conv3d(16, 16, side, 1, side // 2, bias=False).to(memory_format=layout)
    image = torch.randn(2, 16, slices, 12, 12).contiguous(memory_format=layout)
    exact = torch.nn.functional.conv3d(image, conv.weight, padding=side // 2)
    with torch.autocast("cpu", torch.bfloat16):
        half = conv(image)
    right, found = (torch.autograd.grad(y.square().sum(), conv.weight)[0] for y in (exact, half))
    assert (found - right).norm() < 0.03 * right.norm()


@pytest.mark.parametrize("zoom", [1, 2])
def test_patches_keep_image_and_truth_together(tissue, zoom, monkeypatch):
    monkeypatch.setattr("cellpheno.convnet.patches._relight", lambda image, *_: image)
    grey, _ = tissue(0, noise=0)
    source = Examples([grey - 10], [finer((grey > 128).view(np.uint8), zoom)])
    images, inside, known = Patches([source], 12, (24, 24, 24), 1.0, zoom)(np.random.default_rng(0))
    share, known = (a.reshape(12, *(24, zoom) * 3).mean((2, 4, 6)) for a in (inside, known))
    for image, truth, mask in zip(images[:, 0], share, known > 0.5, strict=True):
        assert np.corrcoef(image[mask], truth[mask])[0, 1] > 0.93


def test_thick_slices_are_never_turned_on_their_side():
    layers = np.broadcast_to(np.arange(16, dtype=np.uint8)[:, None, None] % 2, (16, 16, 16))

    def flat(anisotropy):
        patches = Patches([Examples([layers], [layers])], 8, (16, 16, 16), anisotropy)
        return np.ptp(patches(np.random.default_rng(0))[1], axis=(3, 4)).max() < 0.01

    assert flat(2.0)
    assert not flat(1.0)


@pytest.mark.parametrize(("arch", "signed"), [("cn2", True), ("cn2+", False)])
def test_only_cn2_plus_loses_its_negative_weights(tissue, arch, signed):
    start, grey = random_model(arch), tissue(0)[0]
    start.settings |= {"seed": 0, "steps": 0, "seconds": 0}
    training = Training(start, Budget(steps=1), CPU)
    list(training.steps([Examples([grey], [grey // 128])]))
    assert (training.model().weights["filter"].min() < 0) == signed


@pytest.mark.parametrize("optimizer", ["muon", "sdlm"])
def test_a_network_of_one_filter_takes_any_optimizer(tissue, optimizer):
    start, grey = random_model("cn2"), tissue(0)[0]
    start.settings |= {"seed": 0, "steps": 0, "seconds": 0, "optimizer": optimizer}
    training = Training(start, Budget(steps=1), CPU)
    list(training.steps([Examples([grey], [grey // 128])]))
    assert training.model().digest != start.digest


def test_the_last_layers_give_by_slabs_what_they_do_at_once(monkeypatch):
    labeller = Labeller(random_model("unet3d", zoom=2), CPU, torch.float32)
    image = np.random.default_rng(0).normal(128, 16, (24, 8, 8)).astype(np.uint8)
    monkeypatch.setattr("cellpheno.convnet.unet3d.SLAB", 99)
    (whole,) = labeller.apply([image])
    monkeypatch.setattr("cellpheno.convnet.unet3d.SLAB", 5)
    assert np.ptp(whole[1]) > 4
    assert np.abs(next(labeller.apply([image])) - whole.astype(int)).max() <= 1


def test_exported_classes_are_the_likelier_of_probs(volumes, tmp_path):
    model, probs, tiff = (tmp_path / name for name in ("model.h5", "probs.h5", "classes.tif"))
    options = ("--arch", "cn2+", "--steps", 15, "--threads", 1, "-o", model)
    cellpheno("convnet", "train", volumes / "train.h5", *options).ok()
    cellpheno("convnet", "apply", volumes / "test-raw.h5", "--model", model, "-o", probs).ok()
    cellpheno("export", probs, "--what", "classes", "-o", tiff).ok()
    with h5py.File(probs) as h5, tifffile.TiffFile(tiff) as file:
        assert file.series[0].axes == "ZYX"
        assert np.array_equal(file.asarray(), h5["probs"][()].argmax(1))
