"""Label TIFFs and videos, read back."""

from pathlib import Path

import numpy as np
import pytest
import tifffile
from numpy.testing import assert_allclose, assert_array_equal

from cellpheno.errors import DataError, UsageError
from cellpheno.formats.tiff_write import write_label_tiff
from cellpheno.formats.write import is_our_export, write_video

COLOUR = np.zeros((2, 16, 16, 3), "u1")


def write_labels(path, labels, **options):
    defaults = {"shape": labels.shape, "dtype": "u1", "pixel_size_um": None, "interval_s": None}
    write_label_tiff(path, iter(labels), **defaults | options)


@pytest.mark.parametrize("shape", [(1, 9, 11), (3, 9, 11), (4, 9, 3), (2, 700, 600)])
@pytest.mark.parametrize("dtype", ["u1", "u2"])
def test_labels_keep_values_and_calibration(tmp_path, load, noise, shape, dtype):
    path, labels = tmp_path / "labels.tif", noise(*shape, dtype="i4")
    write_labels(path, labels, dtype=dtype, pixel_size_um=0.1017, interval_s=2.5)
    frames, movie = load(path)
    assert_array_equal(frames, labels.astype(dtype), strict=True)
    assert (movie.pixel_size_um, movie.interval_s) == pytest.approx((0.1017, 2.5))
    with tifffile.TiffFile(path) as tiff:
        assert tiff.imagej_metadata.get("frames", 1) == shape[0]


def test_no_calibration_is_made_up(tmp_path, load, noise):
    write_labels(tmp_path / "labels.tif", noise(2, 9, 11))
    movie = load(tmp_path / "labels.tif")[1]
    assert (movie.pixel_size_um, movie.interval_s, movie.notes) == (None, None, [])


@pytest.mark.parametrize("label", [256, -1])
def test_a_label_never_wraps_round_into_another(tmp_path, label):
    with pytest.raises(ValueError, match="uint8"):
        write_labels(tmp_path / "labels.tif", np.full((2, 9, 11), label))


@pytest.mark.parametrize("shape", [(2, 9, 11), (4, 9, 11), (3, 11, 9)])
def test_frames_must_be_as_announced(tmp_path, noise, shape):
    with pytest.raises(ValueError, match="shape"):
        write_labels(tmp_path / "labels.tif", noise(3, 9, 11), shape=shape)


@pytest.mark.parametrize("suffix", [".mp4", ".MOV", ".avi"])
def test_a_video_of_odd_size_under_a_temporary_name(tmp_path, load, suffix):
    path = tmp_path / "-a:b %d é.partial"
    levels = [40, 80, 120, 160, 200]
    write_video(path, (np.full((31, 47, 3), v, "u1") for v in levels), suffix=suffix, fps=7.5)
    frames = load(path)[0]
    assert frames.shape == (5, 32, 48)
    assert_allclose(frames[:, 8, 8], levels, atol=3)
    assert is_our_export(path)


def test_only_our_own_exports_are_ours(tmp_path, noise, encode):
    write_labels(tmp_path / "ours.tif", noise(2, 9, 11))
    tifffile.imwrite(tmp_path / "theirs.tif", noise(2, 9, 11))
    encode(tmp_path / "theirs.mov", noise(2, 16, 16), "-c:v png")
    (tmp_path / "cut.tif").write_bytes(b"II*\0\xff\xff")
    (tmp_path / "empty.tif").touch()
    paths = [*tmp_path.iterdir(), tmp_path, tmp_path / "absent.tif"]
    assert [path.name for path in paths if is_our_export(path)] == ["ours.tif"]


def test_videos_that_cannot_be_made(tmp_path):
    with pytest.raises(UsageError, match=r"\.mp4, \.mov, \.avi"):
        write_video(tmp_path / "a.gif", COLOUR, suffix=".gif", fps=5)
    with pytest.raises(DataError, match="no frame"):
        write_video(tmp_path / "a.mp4", [], suffix=".mp4", fps=5)
    with pytest.raises(DataError, match=r"cannot be written.*No such file"):
        write_video(tmp_path / "absent" / "a.mp4", COLOUR, suffix=".mp4", fps=5)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs Linux's /dev/full")
def test_a_full_disk(noise):
    with pytest.raises(DataError, match="No space left"):
        write_labels(Path("/dev/full"), noise(2, 9, 11))
    with pytest.raises(DataError, match="No space left"):
        write_video(Path("/dev/full"), COLOUR, suffix=".avi", fps=5)
