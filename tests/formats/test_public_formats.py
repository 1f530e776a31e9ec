"""Other projects' files, against what their reference readers and ImageJ find in them."""

import csv
import zipfile

import numpy as np
import pytest
import tifffile
from numpy.testing import assert_array_equal

from cellpheno.errors import DataError
from cellpheno.formats.batch import find_movies
from cellpheno.formats.masks import read_masks
from cellpheno.formats.rois import read_rois

# Pixel size in µm and interval in s. No other file has a calibration to believe.
CALIBRATED = {
    "ij_hyperstack_T2Z3C2.tif": (0.16, 8),
    "ij_timelapse_nm_min.tif": (0.16, 30),
    "181003_multi_pos_time_course_1_MMStack.ome.tif": (5.2304, 5),
}
REFUSED = {".czi": "Zeiss CZI", ".nd2": "Nikon ND2", ".lif": "Leica LIF"}


def rows(path):
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def test_images(data, load):
    expected = [row for row in rows(data / "formats/EXPECTED.tsv") if row["axes"]]
    assert len(expected) >= 40
    for row in expected:
        path = data / "formats" / row["file"]
        cause = "frame 1 is 64 x 36" if "multi_size" in path.name else REFUSED.get(path.suffix)
        if cause:
            with pytest.raises(DataError, match=cause):
                load(path)
            continue
        sizes = dict(zip(row["axes"], map(int, row["shape"].split("x")), strict=True))
        choice = {}
        if len(sizes.keys() - set("YXS")) > 1:
            choice = {"channel": sizes.pop("C", 1) - 1, "plane": sizes.pop("Z", 1) - 1}
        if "R" in sizes:
            with pytest.raises(DataError, match="2 stage positions"):
                load(path)
            choice = {"axes": "TCYX", "channel": 1}
        frames, movie = load(path, **choice)

        shape = (sizes.get("T", sizes.get("Z", 1)), sizes["Y"], sizes["X"])
        assert (frames.shape, frames.dtype) == (shape, row["dtype"]), path
        calibration = CALIBRATED.get(path.name, (None, None))
        assert (movie.pixel_size_um, movie.interval_s) == pytest.approx(calibration), path
        if row["range"] and not choice and "S" not in sizes:
            assert [frames.min(), frames.max()] == [float(v) for v in row["range"].split("..")]


def test_one_plane_of_imagejs_hyperstack(data, load):
    path = data / "formats/generated/ij_hyperstack_T2Z3C2.tif"
    assert_array_equal(load(path, plane=1, channel=1)[0], tifffile.imread(path)[:, 1, 1])


@pytest.mark.parametrize(
    ("name", "tolerance"),
    [("ij_raw.avi", 0), ("ij_png.avi", 0), ("ij_jpeg.avi", 20), ("ffmpeg_cinepak.mov", 18)],
)
def test_videos_hold_the_stack_that_they_were_made_from(data, load, name, tolerance):
    frames = load(data / "formats/generated" / name)[0]
    reference = tifffile.imread(data / "formats/generated/ij_stack_reference.tif").astype(int)
    assert np.abs(frames - reference[:, : frames.shape[1], : frames.shape[2]]).max() <= tolerance


def test_rois_give_imagejs_own_pixels(data, tmp_path):
    expected = rows(data / "formats/EXPECTED_ROIS.tsv")
    assert len(expected) >= 50
    for row in expected:
        path = data / "formats" / row["file"]
        if path.suffix == ".zip":
            with zipfile.ZipFile(path) as archive:
                path = tmp_path / row["entry"]
                path.write_bytes(archive.read(row["entry"]))
        if row["type"] in ("Point", "Angle", "Arrow", "Text"):
            with pytest.raises(DataError, match="outline nothing"):
                read_rois(path, 1)
            continue
        position = int(row["position_czt"].split(",")[2]) or int(row["position"]) or 1
        (roi,) = read_rois(path, position)
        assert (roi.frame, roi.closed) == (position - 1, bool(row["area_px"])), path
        if roi.closed:
            x, y, width, height = map(int, row["bounds_xywh"].split(","))
            imagejs = np.zeros((y + height + 2, x + width + 2), bool)
            for run in row["mask_runs_y:x0:x1_exclusive"].split():
                line, start, stop = map(int, run.split(":"))
                imagejs[line, max(start, 0) : max(stop, 0)] |= line >= 0
            # ImageJ samples a spline at other points, which may move a pixel on its edge.
            allowed = 1 if row["spline_fit"] == "true" else 0
            assert (roi.mask(imagejs.shape) ^ imagejs).sum() <= allowed, path


def test_the_embryo_movie(data, load):
    folder = data / "embryo-movie"
    assert find_movies([folder / "frames"]) == {"frames": folder / "frames"}
    frames, movie = load(folder / "frames")
    assert frames.shape == (117, 600, 600)
    assert movie.pixel_size_um == pytest.approx(0.1017, abs=1e-4)
    assert (movie.interval_s, movie.notes) == (None, [])
    assert np.unique(next(read_masks(folder / "masks"))).tolist() == [0, 1, 2]
    assert len({roi.frame for roi in read_rois(folder / "cells-RoiSet.zip", 117)}) == 40
