"""Each stored frame of a video exactly once, and never its playback rate as the clock."""

import os

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from cellpheno.errors import DataError

LEVELS = np.arange(20, 240, 20, dtype="u1")
H264 = "-c:v libx264 -pix_fmt yuv420p -bf 2 -threads 1"


def flat_frames(height=32, width=48):
    """Frames that lossy codecs leave 20 grey levels apart."""
    return np.broadcast_to(LEVELS[:, None, None], (len(LEVELS), height, width))


@pytest.mark.parametrize(
    ("name", "options", "size"),
    [
        ("sorenson.mov", "-c:v svq1", (32, 48)),
        ("cinepak.mov", "-c:v cinepak", (32, 48)),
        ("mjpeg.avi", "-c:v mjpeg -q:v 2", (31, 47)),
        ("h264.mp4", H264, (32, 48)),
        ("h264.avi", H264, (32, 48)),
        ("mpeg4.avi", "-c:v mpeg4 -bf 2", (32, 48)),
        ("odd.mov", "-c:v libx264 -pix_fmt yuv444p", (31, 47)),
    ],
)
def test_codecs(tmp_path, encode, load, name, options, size):
    stack = flat_frames(*size)
    frames, movie = load(encode(tmp_path / name, stack, options))
    assert frames.shape == stack.shape
    assert_allclose(frames.mean(axis=(1, 2)), LEVELS, atol=4)
    assert (movie.interval_s, movie.pixel_size_um, movie.notes) == (None, None, [])


@pytest.mark.parametrize(
    ("name", "options", "dtype"),
    [
        ("grey.avi", "-c:v rawvideo", "u1"),
        ("rgb.avi", "-c:v rawvideo -pix_fmt bgr24", "u1"),
        ("rgb.mov", "-c:v png -pix_fmt rgb24", "u1"),
        ("deep.mov", "-c:v png", "u2"),
        ("deep.avi", "-c:v ffv1", "u2"),
    ],
)
def test_lossless_video_keeps_its_values(tmp_path, encode, load, noise, name, options, dtype):
    stack = noise(5, 31, 47, dtype=dtype) * (16 if dtype == "u2" else 1)
    assert_array_equal(load(encode(tmp_path / name, stack, options))[0], stack, strict=True)


def test_palette_video_keeps_its_values(tmp_path, encode, load, noise):
    """ImageJ's uncompressed AVI is of this kind."""
    stack = noise(3, 32, 48)
    options = "-vf split[a][b];[a]palettegen=reserve_transparent=0[p];[b][p]paletteuse=dither=none"
    path = encode(tmp_path / "palette.avi", stack, f"{options} -c:v rawvideo")
    assert_array_equal(load(path)[0], stack)


@pytest.mark.parametrize(
    ("name", "codec"), [("a.mov", "-c:v png"), ("a.avi", "-c:v png"), ("a.mp4", H264)]
)
def test_uneven_times_neither_repeat_nor_drop_a_frame(tmp_path, encode, load, name, codec):
    options = f"-vf setpts=N+9*gte(N\\,4) -fps_mode passthrough {codec}"
    frames, movie = load(encode(tmp_path / name, flat_frames(), options))
    assert_allclose(frames.mean(axis=(1, 2)), LEVELS, atol=2)
    assert movie.ticks(11).tolist() == list(range(11))
    assert "uneven" in movie.notes[0]


def test_frames_closer_than_the_nominal_rate(tmp_path, encode, load):
    times = "settb=1/15000,setpts=if(lt(N\\,6)\\,N*1000\\,5000+N)"
    options = f"-vf {times} -fps_mode passthrough -enc_time_base 1/15000 -c:v png"
    assert_array_equal(load(encode(tmp_path / "m.mov", flat_frames(), options))[0], flat_frames())


def test_choosing_frames(tmp_path, encode, load):
    path = encode(tmp_path / "movie.mov", flat_frames(), "-c:v png")
    frames, movie = load(path, frames=slice(1, 8, 3))
    assert frames[:, 0, 0].tolist() == [40, 100, 160]
    assert movie.ticks(3).tolist() == [0, 3, 6]


@pytest.mark.parametrize(
    ("name", "options"),
    [("a.avi", "-c:v mjpeg"), ("a.mov", "-c:v png"), ("a.mp4", f"{H264} -movflags +faststart")],
)
def test_a_cut_video_is_never_a_shorter_movie(tmp_path, encode, load, noise, name, options):
    path = encode(tmp_path / name, noise(11, 32, 48), options)
    os.truncate(path, path.stat().st_size * 3 // 4)
    with pytest.raises(DataError, match="truncated or damaged"):
        load(path)


def test_a_frame_that_does_not_decode_is_not_skipped(tmp_path, encode, load):
    path = encode(tmp_path / "movie.mov", flat_frames(), "-c:v png")
    pieces = path.read_bytes().split(b"\x89PNG")
    path.write_bytes(b"\x89PNG".join(pieces[:5]) + b"????" + b"\x89PNG".join(pieces[5:]))
    with pytest.raises(DataError, match="truncated or damaged"):
        load(path, frames=slice(0, 7))


def test_frames_that_change_size_are_not_rescaled(tmp_path, encode, load):
    parts = [encode(tmp_path / f"{w}.mjpeg", flat_frames(32, w), "") for w in (48, 64)]
    (tmp_path / "both.mjpeg").write_bytes(b"".join(part.read_bytes() for part in parts))
    options = f"-f mjpeg -i {tmp_path / 'both.mjpeg'} -map 1 -c copy"
    with pytest.raises(DataError, match="change size"):
        load(encode(tmp_path / "movie.avi", flat_frames(), options))


def test_stretched_pixels_are_refused(tmp_path, encode, load):
    with pytest.raises(DataError, match="not square"):
        load(encode(tmp_path / "movie.mp4", flat_frames(), f"-vf setsar=4/3 {H264}"))


@pytest.mark.parametrize("name", ["-i é 胚.mov", "a:b 100%d.mov"])
def test_awkward_names(tmp_path, encode, load, monkeypatch, name):
    path = encode(tmp_path / name, flat_frames(), "-c:v png")
    monkeypatch.chdir(tmp_path)
    assert_array_equal(load(path.relative_to(tmp_path))[0], flat_frames())
