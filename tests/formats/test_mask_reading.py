"""Label images from other tools."""

import numpy as np
import pytest
import tifffile
from numpy.testing import assert_array_equal
from PIL import Image

from cellpheno.errors import DataError
from cellpheno.formats.masks import read_masks


@pytest.mark.parametrize("dtype", ["u1", ">u2", "i4", "f4"])
def test_a_stack(tmp_path, noise, dtype):
    labels = noise(3, 9, 11, dtype=dtype)
    tifffile.imwrite(tmp_path / "masks.tif", labels, photometric="minisblack")
    masks = np.stack(list(read_masks(tmp_path / "masks.tif")))
    assert masks.dtype.kind in "ui"
    assert_array_equal(masks, labels)


def test_a_folder_of_palette_images_gives_indices_in_numeric_order(tmp_path):
    for index, number in enumerate((9, 10, 11)):
        image = Image.fromarray(np.array([[0, index]], "u1"))
        image.putpalette([0, 0, 0, 128, 0, 0, 0, 128, 0])
        image.save(tmp_path / f"m{number}.png")
    assert [mask.tolist() for mask in read_masks(tmp_path)] == [[[0, 0]], [[0, 1]], [[0, 2]]]


@pytest.mark.parametrize(("mode", "white"), [("1", 1), ("LA", 255), ("RGB", 255), ("RGBA", 255)])
def test_black_and_white_in_any_mode(tmp_path, mode, white):
    Image.fromarray(np.array([[0, 255]], "u1")).convert(mode).save(tmp_path / "mask.png")
    assert [mask.tolist() for mask in read_masks(tmp_path / "mask.png")] == [[[0, white]]]


@pytest.mark.parametrize(
    ("name", "image", "cause"),
    [
        ("mask.png", np.eye(3, dtype="u1")[None], "not guessed from colours"),
        ("mask.jpg", np.zeros((4, 4), "u1"), "change a mask's values"),
        ("mask.tif", np.array([[0, 0.5]], "f4"), "not whole numbers"),
        ("mask.tif", np.array([[0, np.nan]], "f4"), "not whole numbers"),
    ],
)
def test_what_is_not_labels_is_refused(tmp_path, name, image, cause):
    Image.fromarray(image).save(tmp_path / name)
    with pytest.raises(DataError, match=cause):
        list(read_masks(tmp_path / name))


def test_a_hyperstack_is_not_flattened(tmp_path, noise):
    tifffile.imwrite(tmp_path / "masks.tif", noise(3, 2, 9, 11), imagej=True)
    with pytest.raises(DataError, match="one plain stack"):
        list(read_masks(tmp_path / "masks.tif"))


def test_three_masks_stored_as_colour_planes_are_not_one_mask(tmp_path):
    masks = np.arange(3, dtype="u1")[:, None, None] * np.ones((9, 11), "u1")
    tifffile.imwrite(tmp_path / "masks.tif", masks, photometric="rgb", planarconfig="separate")
    with pytest.raises(DataError, match="colour image"):
        list(read_masks(tmp_path / "masks.tif"))
