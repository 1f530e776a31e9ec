"""Which images of a TIFF make the movie."""

import numpy as np
import pytest
import tifffile
from numpy.testing import assert_array_equal

from cellpheno.errors import DataError, UsageError

DIALECTS = {
    "plain": {"metadata": None},
    "shaped": {},
    "bigtiff": {"bigtiff": True, "compression": "lzw"},
    "tiled": {"tile": (16, 16)},
    "imagej frames": {"imagej": True, "metadata": {"axes": "TYX"}},
    "imagej slices": {"imagej": True, "metadata": {"axes": "ZYX"}},
    "imagej channels": {"imagej": True, "metadata": {"axes": "CYX"}},
    "ome": {"ome": True, "metadata": {"axes": "TYX"}},
}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "movie.tif"


@pytest.mark.parametrize("dialect", DIALECTS)
@pytest.mark.parametrize("count", [1, 3, 4, 5])
def test_a_lone_stack_axis_is_time_whatever_its_length(path, load, noise, dialect, count):
    stack = noise(count, 9, 11)
    tifffile.imwrite(path, stack, photometric="minisblack", **DIALECTS[dialect])
    frames, movie = load(path)
    assert_array_equal(frames, stack, strict=True)
    assert movie.ticks(count).tolist() == list(range(count))


@pytest.mark.parametrize("shape", [(5, 9, 3), (5, 9, 4), (5, 1, 9)])
def test_a_narrow_frame_is_not_colour(path, load, noise, shape):
    tifffile.imwrite(path, noise(*shape), imagej=True, metadata={"axes": "TYX"})
    assert_array_equal(load(path)[0], noise(*shape))


def test_frames_appended_one_at_a_time_are_one_movie(path, load, noise):
    stack = noise(4, 9, 11)
    for frame in stack:
        tifffile.imwrite(path, frame, append=True)
    assert_array_equal(load(path)[0], stack)


def test_a_thumbnail_is_not_a_frame(path, load, noise):
    stack = noise(3, 8, 12)
    with tifffile.TiffWriter(path) as tiff:
        for frame in stack:
            tiff.write(frame, metadata=None)
            tiff.write(frame[::2, ::2], subfiletype=1, metadata=None)
    assert_array_equal(load(path)[0], stack)


def test_one_rgb_frame_is_one_grey_frame(path, load):
    tifffile.imwrite(path, 255 * np.eye(3, dtype="u1")[None], photometric="rgb")
    assert load(path)[0].tolist() == [[[76, 150, 29]]]


def test_grey_saved_as_rgb_keeps_its_values(path, load, noise):
    stack = noise(4, 9, 11, dtype="u2") * 257
    tifffile.imwrite(path, np.stack([stack] * 3, axis=-1), photometric="rgb")
    assert_array_equal(load(path)[0], stack, strict=True)


def test_axes_wins_over_a_file_that_calls_its_frames_colours(path, load, noise):
    stack = noise(3, 9, 11)
    tifffile.imwrite(path, stack, photometric="rgb", planarconfig="separate")
    frames, movie = load(path)
    assert len(frames) == 1
    assert "--axes TYX" in movie.notes[0]
    assert_array_equal(load(path, axes="TYX")[0], stack)


@pytest.mark.parametrize("dialect", ["imagej", "ome"])
def test_channel_and_plane_are_chosen_or_asked_for(path, load, noise, dialect):
    stack = noise(4, 3, 2, 9, 11)
    tifffile.imwrite(path, stack, metadata={"axes": "TZCYX"}, **{dialect: True})
    frames, movie = load(path, channel=1, plane=2)
    assert_array_equal(frames, stack[:, 2, 1])
    assert movie.notes == ["read channel 1 of 0 to 1", "read plane 2 of 0 to 2"]
    with pytest.raises(DataError, match="--channel, from 0 to 1"):
        load(path, plane=0)
    with pytest.raises(DataError, match="--plane, from 0 to 2"):
        load(path, channel=0, plane=3)


def test_time_need_not_be_the_outer_axis(path, load, noise):
    stack = noise(2, 5, 9, 11)
    tifffile.imwrite(path, stack, ome=True, metadata={"axes": "CTYX"})
    assert_array_equal(load(path, channel=1)[0], stack[1])


def test_channels_stored_within_a_pixel_are_not_mixed(path, load, noise):
    stack = noise(5, 9, 11, 2)
    tifffile.imwrite(
        path, stack, photometric="minisblack", planarconfig="contig", metadata={"axes": "TYXC"}
    )
    assert_array_equal(load(path, channel=1)[0], stack[..., 1])


def test_unnamed_axes_are_not_guessed(path, load, noise):
    stack = noise(5, 2, 9, 11)
    tifffile.imwrite(path, stack)
    with pytest.raises(DataError, match=r"5 x 2 x 9 x 11.*--axes"):
        load(path)
    assert_array_equal(load(path, axes="tzyx", plane=1)[0], stack[:, 1])
    assert_array_equal(load(path, axes="ZTYX", plane=1)[0], stack[1])


def test_a_lone_z_axis_is_z_when_a_plane_is_chosen(path, load, noise):
    stack = noise(5, 9, 11)
    tifffile.imwrite(path, stack, imagej=True, metadata={"axes": "ZYX"})
    assert load(path)[1].notes == ["read the file's 5 planes as frames in time"]
    assert_array_equal(load(path, plane=3)[0], stack[3:4])


def test_stage_positions_are_listed_or_chosen(path, load, noise):
    left, right = noise(5, 9, 11), noise(4, 7, 13) // 2
    with tifffile.TiffWriter(path, ome=True) as tiff:
        tiff.write(left, metadata={"axes": "TYX", "Name": "left", "PhysicalSizeX": 0.1})
        metadata = {"axes": "TYX", "Name": "right", "PhysicalSizeX": 0.2, "TimeIncrement": 7}
        tiff.write(right, metadata=metadata, photometric="minisblack")
    for position in (None, 2):
        with pytest.raises(DataError, match=r"--position, from 0 to 1: 0 = left.*1 = right"):
            load(path, position=position)
    frames, movie = load(path, position=1)
    assert_array_equal(frames, right)
    assert (movie.pixel_size_um, movie.interval_s) == (0.2, 7)


def test_an_axis_of_positions(path, load, noise):
    stack = noise(5, 2, 9, 11)
    tifffile.imwrite(path, stack)
    with pytest.raises(DataError, match="--position, from 0 to 1"):
        load(path, axes="TRYX")
    assert_array_equal(load(path, axes="TRYX", position=1)[0], stack[:, 1])


def test_skipped_frames_stay_in_the_clock(path, load, noise):
    stack = noise(10, 9, 11)
    tifffile.imwrite(path, stack, imagej=True, metadata={"axes": "TYX", "finterval": 5})
    frames, movie = load(path, frames=slice(2, 9, 3))
    assert_array_equal(frames, stack[[2, 5, 8]])
    assert (movie.ticks(3) * movie.interval_s).tolist() == [0, 15, 30]


@pytest.mark.parametrize(
    ("selection", "error", "message"),
    [
        ({"axes": "TXY"}, UsageError, "give YX"),
        ({"axes": "TTYX"}, UsageError, "once each"),
        ({"axes": "TZYX"}, DataError, "does not fit"),
        ({"channel": 1}, DataError, "has no channel 1"),
        ({"position": 1}, DataError, "has no position 1"),
        ({"dataset": "raw"}, DataError, "not HDF5"),
        ({"plane": -1}, UsageError, "count from 0"),
        ({"frames": slice(5, None)}, DataError, "none of its 5 frames"),
        ({"frames": slice(None, None, -1)}, UsageError, "step"),
    ],
)
def test_a_selection_that_cannot_be_met(path, load, noise, selection, error, message):
    tifffile.imwrite(path, noise(5, 9, 11))
    with pytest.raises(error, match=message):
        load(path, **selection)


@pytest.mark.parametrize("dtype", ["<u2", ">u2", ">i4", "<f4", ">f8"])
@pytest.mark.parametrize("truncate", [False, True])
def test_values_are_the_files_own_in_native_byte_order(path, load, noise, dtype, truncate):
    stack = (33_000 + 14 * noise(5, 9, 11, dtype="i4")).astype(dtype)
    tifffile.imwrite(path, stack, byteorder=dtype[0], truncate=truncate)
    assert_array_equal(load(path)[0], stack.astype(dtype[1:]), strict=True)
