"""Folders of numbered frames, and the stills in them."""

import imagecodecs
import numpy as np
import pytest
import tifffile
from numpy.testing import assert_array_equal
from PIL import Image

from cellpheno.errors import DataError


def write(folder, values, **metadata):
    """A flat frame for each name."""
    for name, value in values.items():
        tifffile.imwrite(
            folder / name, np.full((4, 6), value, "u1"), imagej=True, metadata=metadata
        )


def test_numeric_order_with_a_gap_and_strays(tmp_path, load):
    numbers = [1, 2, 3, 4, 6, 7, 8, 9, 10, 11, 12]
    odd = {7: "t007.tif", 9: "T9.TIF"}
    write(tmp_path, {odd.get(n, f"t{n}.tif"): n for n in numbers}, finterval=10)
    for stray in ("Thumbs.db", ".DS_Store", "._t1.tif", "notes.txt"):
        (tmp_path / stray).write_bytes(b"stray")
    frames, movie = load(tmp_path)
    assert frames[:, 0, 0].tolist() == numbers
    assert (movie.ticks(11) * movie.interval_s).tolist() == [10 * (n - 1) for n in numbers]
    assert movie.notes == ["frames are missing, numbered 5; each gap is kept in the clock"]

    frames, movie = load(tmp_path, frames=slice(2, 6))
    assert frames[:, 0, 0].tolist() == [3, 4, 6, 7]
    assert movie.ticks(4).tolist() == [0, 1, 3, 4]


def test_the_counter_is_the_number_that_changes(tmp_path, load):
    write(tmp_path, {f"N2_081030_t{n}_z05.tif": n for n in (9, 10, 11)})
    assert load(tmp_path)[0][:, 0, 0].tolist() == [9, 10, 11]


def test_numbers_in_steps_leave_the_files_interval_in_doubt(tmp_path, load):
    write(tmp_path, {f"t{n}.tif": n for n in (0, 5, 10, 20)}, finterval=2)
    movie = load(tmp_path)[1]
    assert movie.ticks(4).tolist() == [0, 1, 2, 4]
    assert movie.interval_s is None


def test_time_stamps_are_not_frame_numbers(tmp_path, load):
    """As a counter with gaps, they would put these frames ten thousand intervals apart."""
    write(tmp_path, {f"at{ms}ms.tif": 0 for ms in (0, 10_003, 20_001, 30_002)})
    with pytest.raises(DataError, match="do not count frames"):
        load(tmp_path)


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        (["dic1.tif", "gfp1.tif"], "differ in more than a number"),
        (["t1_z1.tif", "t1_z2.tif", "t2_z1.tif"], "more than one number"),
        (["t1.tif", "t01.tif", "t2.tif"], "same number"),
        ([], "holds no TIFF"),
    ],
)
def test_anything_but_one_series_is_refused(tmp_path, load, names, cause):
    write(tmp_path, dict.fromkeys(names, 0))
    with pytest.raises(DataError, match=cause):
        load(tmp_path)


def test_a_z_stack_a_file(tmp_path, load, noise):
    stacks = noise(3, 5, 4, 6)
    for number, stack in enumerate(stacks):
        tifffile.imwrite(tmp_path / f"t{number}.tif", stack)
    with pytest.raises(DataError, match="holds 5 images"):
        load(tmp_path)
    assert_array_equal(load(tmp_path, axes="TZYX", plane=2)[0], stacks[:, 2])


def test_a_frame_of_another_size_is_named(tmp_path, load, noise):
    write(tmp_path, {"t1.tif": 1})
    tifffile.imwrite(tmp_path / "t2.tif", noise(4, 7))
    with pytest.raises(DataError, match=r"t2\.tif: frame 1 is 7 x 4"):
        load(tmp_path)


def test_a_frame_of_another_scale_is_named(tmp_path, load, noise):
    for name, pixels in (("t1.tif", 8), ("t2.tif", 4)):
        options = {"imagej": True, "resolution": (pixels, pixels), "metadata": {"unit": "um"}}
        tifffile.imwrite(tmp_path / name, noise(4, 6), **options)
    with pytest.raises(DataError, match=r"t2\.tif: has pixels of 0\.25 µm"):
        load(tmp_path)


@pytest.mark.parametrize("dtype", ["u1", "u2"])
@pytest.mark.parametrize("samples", [1, 2, 3, 4], ids=["grey", "grey+alpha", "rgb", "rgba"])
def test_png_keeps_its_depth(tmp_path, load, noise, dtype, samples):
    stack = noise(2, 9, 11, dtype=dtype) * (16 if dtype == "u2" else 1)
    for number, frame in enumerate(stack):
        image = np.squeeze(np.stack([frame] * samples, axis=-1))
        (tmp_path / f"{number}.png").write_bytes(imagecodecs.png_encode(image))
    assert_array_equal(load(tmp_path)[0], stack, strict=True)


def test_a_palette_png_gives_its_brightness(tmp_path, load):
    image = Image.fromarray(np.array([[0, 1]], "u1"))
    image.putpalette([200] * 3 + [30] * 3)
    image.save(tmp_path / "frame.png")
    assert load(tmp_path / "frame.png")[0].tolist() == [[[200, 30]]]


@pytest.mark.parametrize("mode", ["L", "RGB", "CMYK"])
def test_jpeg(tmp_path, load, mode):
    Image.new("L", (11, 9), 90).convert(mode).save(tmp_path / "frame.jpg", quality=95)
    assert_array_equal(load(tmp_path / "frame.jpg")[0], np.full((1, 9, 11), 90))
