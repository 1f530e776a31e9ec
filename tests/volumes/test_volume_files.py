import json

import h5py
import numpy as np
import pytest
import tifffile
from scipy import ndimage

from cellpheno.labels.inout import from_instances
from cellpheno.preprocess.volume import estimate_anisotropy, standardise
from tests.helpers import cellpheno

STACK = np.random.default_rng(0).integers(0, 4000, (5, 12, 14), np.uint16)


def extracted(source, *options):
    output = source.parent / "volume.h5"
    cellpheno("extract", source, *options, "-o", output).ok()
    with h5py.File(output) as h5:
        return json.loads(cellpheno("info", output, "--json").ok().out), h5["frames"][()]


def test_the_voxels_come_from_the_file_or_the_options_and_go_out_again(tmp_path):
    path, metadata = tmp_path / "a.tif", {"axes": "ZYX", "unit": "nm", "spacing": 50}
    tifffile.imwrite(path, STACK, imagej=True, resolution=(0.25, 0.25), metadata=metadata)
    info, frames = extracted(path, "--axes", "ZYX", "--frames", "::2")
    assert (info["kind"], info["axes"], info["interval_s"]) == ("volume", "ZYX", None)
    assert (info["pixel_size_um"], info["voxel_depth_um"]) == pytest.approx((0.004, 0.1))
    assert np.array_equal(frames, STACK[::2])
    assert extracted(path, "--axes", "ZYX", "--voxel-depth", 0.03)[0]["voxel_depth_um"] == 0.03
    cellpheno("export", tmp_path / "volume.h5", "--what", "frames", "-o", tmp_path / "b.tif").ok()
    info, frames = extracted(tmp_path / "b.tif", "--axes", "ZYX")
    assert info["voxel_depth_um"] == pytest.approx(0.03)
    assert np.array_equal(frames, STACK)


def test_a_folder_of_slices_is_a_volume_and_a_folder_of_stacks_a_movie(tmp_path):
    for name in ("slices", "stacks"):
        (tmp_path / name).mkdir()
    for z, plane in enumerate(STACK):
        tifffile.imwrite(tmp_path / "slices" / f"{z}.tif", plane)
        tifffile.imwrite(tmp_path / "stacks" / f"{z}.tif", STACK)
    info, frames = extracted(tmp_path / "slices", "--axes", "ZYX")
    assert (info["kind"], info["voxel_depth_um"]) == ("volume", None)
    assert np.array_equal(frames, STACK)
    assert extracted(tmp_path / "stacks", "--axes", "ZYX")[0]["kind"] == "movie"
    assert extracted(tmp_path / "stacks/0.tif", "--axes", "ZYX", "--plane", 1)[0]["frames"] == 1
    (tmp_path / "slices/2.tif").unlink()
    cellpheno("extract", tmp_path / "slices", "--axes", "ZYX").refused(1, "numbered 2")


def test_objects_that_touch_get_a_boundary_and_background_needs_none():
    ids = np.array([[[1, 1, 1, 2, 2, 0, 3]], [[1, 1, 1, 2, 2, 0, 4]]])
    assert np.stack(list(from_instances(ids))).tolist() == [[[1, 1, 0, 0, 1, 0, 0]]] * 2


def test_both_schemes_give_one_truth_and_other_slices_stay_unlabelled(volumes, tmp_path):
    inside = tifffile.imread(volumes / "train-in.tif")
    tifffile.imwrite(tmp_path / "two.tif", inside[[7, 3]])
    options = ("--masks", tmp_path / "two.tif", "--scheme", "inout", "--at", "7,3")
    cellpheno("label", volumes / "train.h5", *options, "-o", tmp_path / "two.h5").ok()
    with h5py.File(volumes / "train.h5") as whole, h5py.File(tmp_path / "two.h5") as two:
        assert np.array_equal(whole["truth"], inside // 255)
        assert np.array_equal(two["truth"][[3, 7]], inside[[3, 7]] // 255)
        assert (two["truth"][4] == 255).all()
        assert "truth_objects" not in two


def test_three_slices_that_were_saved_as_colour_are_slices(tmp_path):
    for name, stack in (("a.tif", STACK[:3]), ("in.tif", STACK[:3] % 2)):
        tifffile.imwrite(tmp_path / name, stack, photometric="rgb", planarconfig="separate")
    assert np.array_equal(extracted(tmp_path / "a.tif", "--axes", "ZYX")[1], STACK[:3])
    options = ("--masks", tmp_path / "in.tif", "--scheme", "inout", "-o", tmp_path / "b.h5")
    cellpheno("label", tmp_path / "volume.h5", *options).ok()
    with h5py.File(tmp_path / "b.h5") as h5:
        assert np.array_equal(h5["truth"], STACK[:3] % 2)


def test_contrast_depends_on_neither_the_bit_depth_nor_a_blank_slice():
    plain = np.stack(list(standardise(STACK)))
    bright = np.stack(list(standardise(np.concatenate([STACK * 3 + 30000, 0 * STACK[:1]]))))
    assert np.abs(plain.astype(int) - bright[:-1]).max() <= 1
    assert (bright[-1] == 128).all()
    assert np.percentile(plain, (1, 99)) == pytest.approx((96, 160), abs=1)


def test_contrast_does_not_depend_on_how_much_is_membrane():
    rng = np.random.default_rng(0)
    for share in (0.15, 0.5):
        membrane = rng.random((1, 200, 200)) < share
        (image,) = standardise(rng.normal(np.where(membrane, 80, 180), 8))
        assert image[~membrane[0]].mean() == pytest.approx(151, abs=1.5)


@pytest.mark.parametrize("step", [1, 2, 5])
def test_the_anisotropy_shows_in_the_slices(step):
    rng = np.random.default_rng(0)
    smooth = ndimage.gaussian_filter(rng.normal(size=(40, 128, 128)), 3)
    noisy = smooth + rng.normal(0, smooth.std() / 5, smooth.shape)
    assert estimate_anisotropy(noisy[::step]) == pytest.approx(step, rel=0.25)


def test_movie_commands_refuse_a_volume_and_the_reverse(volumes, tmp_path):
    volume, movie, out = volumes / "train.h5", tmp_path / "movie.h5", ("-o", tmp_path / "out")
    for command in ("fit", "ebm clean", "convnet apply", "convnet train", "measure"):
        cellpheno(*command.split(), volume, *out).refused(1, volume, "is a volume")
    cellpheno("extract", volumes / "train.tif", "-o", movie).ok()
    cellpheno("convnet", "train", movie, "--arch", "cn1", *out).refused(1, "--axes ZYX")
    masks = ("--masks", volumes / "train-in.tif", "--scheme")
    cellpheno("label", movie, *masks, "inout", *out).refused(2, "--axes ZYX")
    cellpheno("label", volume, *masks, "cells", *out).refused(2, "inout")
    assert not (tmp_path / "out").exists()
    ran = cellpheno("run", volumes / "train.tif", "--axes", "ZYX", *out)
    assert (ran.status, "is a volume" in ran.err) == (1, True)
