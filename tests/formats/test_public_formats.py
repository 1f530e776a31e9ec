"""Other projects' files, against what their reference readers and ImageJ find in them."""

import csv
import zipfile

import numpy as np
import pytest
import tifffile
from numpy.testing import assert_array_equal

from cellpheno.errors import DataError
from cellpheno.formats.batch import find_movies
from cellpheno.formats.channels import transmitted_by_pixels
from cellpheno.formats.masks import read_masks
from cellpheno.formats.rois import read_rois

# Pixel size in µm and interval in s. No other file has a calibration to believe.
CALIBRATED = {
    "ij_hyperstack_T2Z3C2.tif": (0.16, 8),
    "ij_timelapse_nm_min.tif": (0.16, 30),
    "181003_multi_pos_time_course_1_MMStack.ome.tif": (5.2304, 4.988),
    "movie.stk": (None, 0.864),
}


def rows(path):
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def test_images(data, load):
    expected = [
        row
        for row in rows(data / "formats/EXPECTED.tsv")
        if "tif" in row["reader"] or "ffmpeg" in row["reader"]
    ]
    assert len(expected) >= 35
    for row in expected:
        path = data / "formats" / row["file"]
        if "multi_size" in path.name:
            with pytest.raises(DataError, match="frame 1 is 64 x 36"):
                load(path)
            continue
        sizes = dict(zip(row["axes"], map(int, row["shape"].split("x")), strict=True))
        choice = {}
        if len(sizes.keys() - set("YXS")) > 1:
            choice = {"channel": sizes.pop("C", 1) - 1, "plane": sizes.pop("Z", 1) - 1}
        if "R" in sizes:
            with pytest.raises(DataError, match="--position, from 0 to 1"):
                load(path)
            choice = {"position": 1}
        frames, movie = load(path, **choice)

        shape = (sizes.get("T", sizes.get("Z", 1)), sizes["Y"], sizes["X"])
        assert (frames.shape, frames.dtype) == (shape, row["dtype"]), path
        calibration = CALIBRATED.get(path.name, (None, None))
        assert (movie.pixel_size_um, movie.interval_s) == pytest.approx(calibration, abs=1e-4), path
        if row["range"] and not choice and "S" not in sizes:
            assert [frames.min(), frames.max()] == [float(v) for v in row["range"].split("..")]


def test_micro_managers_elapsed_times(data, load):
    path = data / "formats/ometiff-jl/181003_multi_pos_time_course_1_MMStack.ome.tif"
    frames, movie = load(path, position=1)
    assert_array_equal(frames, tifffile.imread(path)[:, 1])
    assert movie.ticks(3) * movie.interval_s == pytest.approx([0, 5.810 - 1.891, 10.767 - 1.891])


def whole_file(path):
    """Every series of a vendor's file, as its library reads it in one piece."""
    if path.suffix == ".nd2":
        return [pytest.importorskip("nd2").imread(path)]
    if path.suffix == ".czi":
        return [pytest.importorskip("czifile").imread(str(path)).squeeze()]
    with pytest.importorskip("liffile").LifFile(path) as file:
        return [image.asarray() for image in file.images]


SWEEP = "readlif/LeicaLASX_wavelength-sweep_example.lif"
TILES = "readlif/PR2729_frameOrderCombinedScanTypes.lif"


@pytest.mark.parametrize(
    ("name", "position", "series", "index", "calibration"),
    [
        ("pims/cluster.nd2", None, 0, np.s_[:, 2, 1], (0.167809, 10.65)),
        ("aicspylibczi/CD_s_1_t_3_c_2_z_5.czi", None, 0, np.s_[:, 1, 2], (0.0905767, 60)),
        (SWEEP, 2, 2, np.s_[:, 1, 2], (0.104814, 80.91)),
        (TILES, 3, 0, np.s_[:, 3, 2, 1], (3.96825, 8.271)),
    ],
)
def test_vendors_files(data, load, tmp_path, name, position, series, index, calibration):
    path = data / "formats" / name
    expected = whole_file(path)[series][index]
    with pytest.raises(DataError, match="--channel" if position is None else "--position"):
        load(path)
    frames, movie = load(path, position=position, channel=1, plane=2)
    assert_array_equal(frames, expected, strict=True)
    assert (movie.pixel_size_um, movie.interval_s) == pytest.approx(calibration, rel=1e-3)

    cut = tmp_path / path.name
    cut.write_bytes(path.read_bytes()[: path.stat().st_size * 3 // 4])
    with pytest.raises(DataError, match="truncated or damaged"):
        load(cut, position=position, channel=1, plane=2)


def test_the_brightfield_channel_of_a_colour_czi(data, load):
    path = data / "formats/aicspylibczi/RGB-multichannel.czi"
    colour = whole_file(path)[0][0]
    frames, movie = load(path)
    assert np.abs(frames - colour @ [0.299, 0.587, 0.114]).max() <= 0.501
    assert "Brightfield" in movie.notes[0]


def test_real_dic_is_told_from_fluorescence(data):
    rng = np.random.default_rng(0)
    egg = np.hypot(*np.ogrid[-256:256, -256:256]) < 80
    glow = 100 + rng.poisson(5 + 200 * egg)
    stills = sorted((data / "embryo-stills").glob("*.tif"))
    assert {transmitted_by_pixels([glow, tifffile.imread(path)]) for path in stills} == {1}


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
