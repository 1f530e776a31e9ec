"""The channel and the plane that are taken when none is given."""

import numpy as np
import pytest
import tifffile
from numpy.testing import assert_array_equal
from scipy.ndimage import gaussian_filter

from cellpheno.errors import DataError
from cellpheno.formats.channels import transmitted_by_name, transmitted_by_pixels
from cellpheno.formats.focus import sharpness

RNG = np.random.default_rng(0)
EGG = np.hypot(*np.ogrid[-32:32, -32:32]) < 22
YOLK = 1000 * EGG * gaussian_filter(RNG.normal(size=EGG.shape), 1)


def dic(blur=0.0):
    return (2000 + gaussian_filter(YOLK, blur) + RNG.normal(0, 10, EGG.shape)).astype("u2")


def glow(signal, offset=100):
    return (offset + RNG.poisson(5 + signal * EGG)).astype("u2")


def z_stacks(focus):
    return np.array([[dic(abs(plane - best)) for plane in range(5)] for best in focus])


@pytest.mark.parametrize(
    ("names", "channel"),
    [
        (["GFP", "DIC_60x"], 1),
        (["Brightfield", "Nomarski"], 1),
        (["T-PMT", "488"], 0),
        (["DIC 1", "DIC 2"], None),
        (["indicator", "tdTomato", "trans-Golgi"], None),
        (["DIC-GFP", "DIC"], 1),
    ],
)
def test_names(names, channel):
    assert transmitted_by_name(names) == channel


@pytest.mark.parametrize("offset", [0, 33_000])
def test_pixels(offset):
    def found(*images):
        return transmitted_by_pixels(image + offset for image in images)

    assert found(glow(9000), dic(), glow(0)) == 1
    assert found(glow(200), glow(5, offset=900), glow(0, offset=2000)) is None
    assert found(dic(), dic() // 2) is None


def test_a_named_channel_is_taken_and_told(tmp_path, load, noise):
    path, stack = tmp_path / "e.ome.tif", noise(5, 2, 9, 11)
    tifffile.imwrite(path, stack, metadata={"axes": "TCYX", "Channel": {"Name": ["GFP", "DIC"]}})
    frames, movie = load(path)
    assert_array_equal(frames, stack[:, 1])
    assert "channel 1 of 0 to 1 (DIC)" in movie.notes[0]
    assert_array_equal(load(path, channel=0)[0], stack[:, 0])


def test_named_channels_are_listed_and_never_read_as_time(tmp_path, load, noise):
    path, metadata = tmp_path / "e.ome.tif", {"axes": "CYX", "Channel": {"Name": ["GFP", "RFP"]}}
    tifffile.imwrite(path, noise(2, 9, 11), metadata=metadata)
    with pytest.raises(DataError, match=r"--channel, from 0 to 1: 0 = GFP, 1 = RFP"):
        load(path)


@pytest.mark.parametrize("axes", ["TZYX", "ZTYX"])
def test_the_focus_is_followed_to_the_frame(tmp_path, load, axes):
    focus = [1] * 31 + [2] * 30 + [4] * 29  # More stacks than are scored at first.
    stacks = z_stacks(focus)
    stored = stacks if axes == "TZYX" else stacks.swapaxes(0, 1)
    tifffile.imwrite(tmp_path / "e.ome.tif", stored, metadata={"axes": axes})
    frames, movie = load(tmp_path / "e.ome.tif")
    assert_array_equal(frames, stacks[range(90), focus])
    assert "plane, 1 of 0 to 4, then followed the focus in 2 steps to 4" in movie.notes[0]


def test_the_plane_does_not_flicker(tmp_path, load):
    stacks = z_stacks([1.5] * 20)
    stacks[7, 4] = RNG.integers(0, 60_000, EGG.shape)
    best = [np.argmax([sharpness(image, None) for image in stack]) for stack in stacks]
    assert set(best) == {1, 2, 4}
    tifffile.imwrite(tmp_path / "e.tif", stacks, imagej=True, metadata={"axes": "TZYX"})
    frames = load(tmp_path / "e.tif")[0]
    assert any((frames == stacks[:, plane]).all() for plane in (1, 2))


def test_a_folder_with_a_hyperstack_a_time_point(tmp_path, load):
    focus = [1, 1, 1, 3, 3, 3]
    stacks = z_stacks(focus)
    for time, stack in enumerate(stacks):
        both = np.array([[image, glow(500)] for image in stack])
        tifffile.imwrite(tmp_path / f"t{time}.tif", both, imagej=True, metadata={"axes": "ZCYX"})
    assert_array_equal(load(tmp_path)[0], stacks[range(6), focus])
