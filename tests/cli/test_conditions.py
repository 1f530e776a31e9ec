"""One simulated embryo as other cameras and labs would record it, through the whole pipeline."""

import cv2
import numpy as np
import pytest
import tifffile

from tests.helpers import cellpheno, read_csv, seen


@pytest.fixture(scope="module")
def frames(staged):
    return tifffile.imread(staged / "movie.tif")


@pytest.fixture(scope="module")
def analyse(tmp_path_factory):
    def run(frames, pixel_size_um=0.25, interval_s=20):
        folder = tmp_path_factory.mktemp("condition")
        tifffile.imwrite(folder / "movie.tif", frames, photometric="minisblack")
        options = ["--pixel-size", pixel_size_um] * bool(pixel_size_um) + ["--interval", interval_s]
        cellpheno("run", folder / "movie.tif", *options, "-o", folder, "--no-report").ok()
        embryos, events, objects = (
            read_csv(folder / f"{n}.csv") for n in ("embryos", "events", "objects")
        )
        return embryos, {k: v for k, v in seen(events).items() if k[0] != "pseudocleavage"}, objects

    return run


@pytest.fixture(scope="module")
def clean(analyse, frames):
    return analyse(frames)


def turned(frames, degrees):
    move = cv2.getRotationMatrix2D((frames.shape[2] / 2, frames.shape[1] / 2), degrees, 1)
    move[:, 2] += 40
    size = (frames.shape[2] + 80, frames.shape[1] + 80)
    return np.array(
        [cv2.warpAffine(f, move, size, None, cv2.INTER_CUBIC, borderValue=110) for f in frames]
    )


def in_a_wide_field(frames):
    height, width = frames.shape[1:]
    field = np.random.default_rng(0).normal(
        np.median(frames[0]), 1, (len(frames), 3 * height, 3 * width)
    )
    field[:, height : 2 * height, width // 2 : width // 2 + width] = frames
    return field.astype(np.uint8)


def with_hot_pixels_and_a_clock(frames):
    marked = frames.copy()
    marked[:, 20::37, 11::41] = 255
    for number, frame in enumerate(marked):
        cv2.putText(frame, f"{number * 20} s", (2, 10), cv2.FONT_HERSHEY_SIMPLEX, 0.35, (255,))
    return marked


def drifting(frames):
    wide = np.pad(frames, ((0, 0), (0, 0), (0, 60)), "edge")
    return np.array([np.roll(frame, number // 2, 1) for number, frame in enumerate(wide)])


CHANGES = {
    "twelve bits": lambda frames: frames.astype(np.uint16) * 16,
    "offset and big-endian": lambda frames: (frames * 15.0 + 33_000).astype(">u2"),
    "float": lambda frames: frames.astype(np.float32) / 255,
    "inverted, as with the shear reversed": lambda frames: 255 - frames,
    "mirrored": lambda frames: frames[:, :, ::-1],
    "turned": lambda frames: turned(frames, 37),
    "wide field": in_a_wide_field,
    "hot pixels and a clock": with_hot_pixels_and_a_clock,
    "drifting": drifting,
}


def assert_same(found, clean, frames_apart=2):
    ((row,), events, _), ((right,), right_events, _) = found, clean
    assert events == pytest.approx(right_events, abs=frames_apart)
    assert (row["verdict"], row["anterior_cue"]) == ("normal", "pronuclei")
    assert float(row["ab_area_share"]) == pytest.approx(float(right["ab_area_share"]), abs=0.01)
    assert float(row["meeting_position_pct"]) == pytest.approx(
        float(right["meeting_position_pct"]), abs=3
    )
    if row["length_um"]:
        assert float(row["length_um"]) == pytest.approx(float(right["length_um"]), rel=0.02)


@pytest.mark.parametrize("change", CHANGES)
def test_the_measurements_are_the_same(analyse, frames, clean, change):
    found = analyse(CHANGES[change](frames))
    assert found[0][0]["status"] == "ok"
    assert_same(found, clean)


@pytest.mark.parametrize("size_um", [0.1, 0.4])
def test_at_another_pixel_size(analyse, frames, clean, size_um):
    zoom, method = 0.25 / size_um, cv2.INTER_CUBIC if size_um < 0.25 else cv2.INTER_AREA
    resized = np.array(
        [cv2.resize(f, None, fx=zoom, fy=zoom, interpolation=method) for f in frames]
    )
    assert_same(analyse(resized, size_um), clean)


@pytest.mark.parametrize("size_um", [None, 2.5, 0.025])
def test_a_missing_or_absurd_pixel_size_gives_events_but_no_microns(
    analyse, frames, clean, size_um
):
    found = analyse(frames, size_um)
    assert_same(found, clean)
    assert (found[0][0]["length_um"], found[2][0]["area_um2"]) == ("", "")
    assert found[0][0]["status"] == "uncalibrated" + ";implausible_pixel_size" * bool(size_um)


def test_blank_saturated_and_blurred_frames_are_left_out(analyse, frames, clean):
    spoiled = frames.copy()
    spoiled[0], spoiled[64], spoiled[70] = 0, 255, cv2.GaussianBlur(frames[70], (0, 0), 6)
    found = analyse(spoiled)
    assert_same(found, clean)
    assert {int(row["frame"]) for row in found[2]} == set(range(len(frames))) - {0, 64, 70}


@pytest.mark.parametrize("sigma_um", [1, 2])
def test_a_movie_out_of_focus_gives_a_status_and_no_numbers(analyse, frames, sigma_um):
    blurred = np.array([cv2.GaussianBlur(frame, (0, 0), sigma_um / 0.25) for frame in frames[::8]])
    (row,), events, objects = analyse(blurred, interval_s=160)
    assert row["status"].split(";")[0] in ("low_confidence", "no_embryo")
    assert (row["verdict"], row["length_um"], events, objects) == ("undetermined", "", {}, [])


def test_touching_embryos_among_debris_get_a_row_each(tmp_path):
    movie = tmp_path / "field.h5"
    options = ("--neighbours", 1, "--debris", "--jpeg", 80, "--pixel-size", 0.3, "--interval", 40)
    cellpheno("simulate", "--seed", 5, *options, "-o", movie).ok()
    cellpheno("run", movie, "-o", tmp_path / "out").ok()
    assert [row["embryo"] for row in read_csv(tmp_path / "out/embryos.csv")] == ["1", "2"]
    rows = cellpheno("score", tmp_path / "out/field.h5", "--truth", movie).rows
    assert float(next(row for row in rows if row["metric"] == "object_f1")["value"]) > 0.95
    errors = [row["value"] for row in rows if row["of"] in ("division AB", "division P1")]
    assert len(errors) == 4
    assert all(abs(float(error)) <= 2 for error in errors)
