from dataclasses import replace
from pathlib import Path

import h5py
import numpy as np
import pytest
import tifffile
from scipy import ndimage
from skimage import metrics

from cellpheno.labels.inout import finer, from_instances
from cellpheno.segment.objects import find_objects
from cellpheno.segment.score import Overlaps
from cellpheno.segment.settings import Settings
from tests.helpers import cellpheno, shell

COMPONENTS = Settings("components", min_size=0)


def objects(inside, settings, zoom=1):
    result = np.zeros(np.array(inside.shape) // zoom, np.uint32)
    for place, labels in find_objects(inside, np.zeros(inside.shape, "u4"), settings, zoom=zoom):
        result[place] = labels
    return result


def overlaps(true, found, **options):
    total = Overlaps(**options)
    for pair in zip(true, found, strict=True):
        total.add(*pair)
    return total


def blobs(seed):
    noise = ndimage.gaussian_filter(np.random.default_rng(seed).normal(size=(14, 30, 38)), 1.6)
    return (noise / noise.std() * 330 - 150).clip(0, 255).astype(np.uint8)


def test_components_by_blocks_are_those_of_scipy():
    expected, count = ndimage.label(blobs(0) >= 128)
    assert count > 5
    assert np.array_equal(objects(blobs(0), replace(COMPONENTS, block=9)), expected)


@pytest.mark.parametrize("method", ["watershed", "components"])
@pytest.mark.parametrize(("sections", "zoom"), [(False, 1), (True, 1), (False, 2)])
def test_blocks_give_exactly_what_the_whole_does(method, sections, zoom):
    settings = Settings(method, seeds=0.8, smoothing=1, min_size=5, sections=sections)
    for seed, block in enumerate((8, 13)):
        whole = objects(blobs(seed), settings, zoom)
        assert whole.max() > 3
        assert np.array_equal(objects(blobs(seed), replace(settings, block=block), zoom), whole)


def test_the_watershed_neither_leaks_through_a_hole_nor_stops_at_a_smudge():
    inside = np.full((12, 20, 45), 255, np.uint8)
    inside[..., 14:16], inside[5:7, 9:11, 14:16], inside[..., 30:32] = 0, 255, 170
    assert objects(inside, COMPONENTS).max() == 1
    found = objects(inside, Settings())
    assert (found[..., :14] == 1).all()
    assert (found[..., 16:] == 2).all()
    assert objects(inside, Settings(threshold=0.8)).max() == 3


def test_sections_are_linked_one_to_one_though_their_membranes_do_not_meet():
    inside = np.full((3, 10, 40), 255, np.uint8)
    for z, x in enumerate((14, 19, 24)):
        inside[z, :, x] = 0
    assert objects(inside, COMPONENTS).max() == 1
    found = objects(inside, replace(COMPONENTS, sections=True))
    assert found[:, 0, [0, -1]].tolist() == [[1, 2]] * 3


def test_a_finer_grid_parts_objects_too_thin_for_a_boundary():
    ids = np.broadcast_to(np.arange(12) // 2 + 1, (2, 2, 12))
    assert objects(np.stack(list(from_instances(ids))) * 255, COMPONENTS).max() == 2
    fine = np.stack(list(from_instances(finer(ids, 2)))) * 255
    assert np.array_equal(objects(fine, COMPONENTS, zoom=2), ids)


def test_the_scores_are_those_of_scikit_image(tissue):
    true, found = tissue(0)[1], tissue(1)[1]
    total = overlaps(true, found)
    assert total.adapted_rand_error == pytest.approx(metrics.adapted_rand_error(true, found)[0])
    assert total.variation_of_information == pytest.approx(
        metrics.variation_of_information(true, found)
    )


def test_unassigned_voxels_split_and_unlabelled_ones_do_not_count():
    true, found = np.array([[1, 1, 2, 2, 0]]), np.array([[5, 5, 0, 0, 5]])
    total = overlaps(true, found)
    assert total.adapted_rand_error == pytest.approx(1 / 3)
    assert total.variation_of_information == (0.5, 0)
    assert overlaps([true, true], [true, true * 3]).adapted_rand_error > 0
    assert overlaps([true, true], [true, true * 3], by_slice=True).adapted_rand_error == 0


def test_the_example_segments_a_few_thick_slices_of_16_bits(tissue, tmp_path):
    for seed, name in enumerate(("train", "test")):
        ids = np.concatenate([tissue(3 * seed + z, (1, 61, 70), depth=6)[1] for z in range(3)])
        inside = np.concatenate([list(from_instances([plane])) for plane in ids])
        grey = np.random.default_rng(seed).normal(30000 + 700.0 * inside, 300).astype(np.uint16)
        for end, stack in ((".tif", grey), ("-in.tif", inside * 7)):
            tifffile.imwrite(tmp_path / f"{name}{end}", stack, photometric="minisblack")
    script = Path(__file__).parents[2] / "examples/volume.sh"
    arguments = ("train.tif", "train-in.tif", "test.tif", ".", "--steps", 60, "--threads", 1)
    shell('"$@"', script, *arguments, cwd=tmp_path).ok()
    found = tifffile.imread(tmp_path / "neurites.tif")
    assert overlaps(ids, found, by_slice=True).adapted_rand_error < 0.15
    masks = ("--masks", tmp_path / "test-in.tif", "--scheme", "inout")
    cellpheno("label", tmp_path / "neurites.h5", *masks, "-o", tmp_path / "truth.h5").ok()
    rows = cellpheno("score", tmp_path / "neurites.h5", "--truth", tmp_path / "truth.h5").rows
    figures = {(row["metric"], row["of"]): float(row["value"]) for row in rows}
    assert figures["voxel_error", "in_out"] < figures["voxel_error_always_in", "in_out"] / 2
    assert figures["adapted_rand_error", "slices"] < 0.15


def test_a_supersampled_result_comes_back_in_the_source_grid(volumes, tmp_path):
    model, probs, found = (tmp_path / f"{name}.h5" for name in ("model", "probs", "found"))
    options = ("--arch", "cn1", "--supersample", "--steps", 1, "--threads", 1, "-o", model)
    cellpheno("convnet", "train", volumes / "train.h5", *options).ok()
    cellpheno("convnet", "apply", volumes / "test.h5", "--model", model, "-o", probs).ok()
    with h5py.File(probs, "r+") as h5:  # what a perfect network would give
        inside = np.stack(list(from_instances(finer(h5["truth_objects"][()], 2)))) * 255
        h5["probs"][:] = np.stack([255 - inside, inside], 1)
    cellpheno("segment", probs, "--min-size", 0, "-o", found).ok()
    figures = {(r["metric"], r["of"]): float(r["value"]) for r in cellpheno("score", found).rows}
    assert figures["voxel_error", "in_out"] == 0
    assert figures["adapted_rand_error", "volume"] < 0.01
    cellpheno("segment", volumes / "test.h5", "-o", found).refused(1, "convnet apply")
