"""RoiSet.zip, out and back in."""

import zipfile

import h5py
import numpy as np
import pytest
import roifile
import tifffile

from cellpheno import classes
from cellpheno.formats.roi_set import write_rois
from cellpheno.formats.rois import Roi, read_rois
from cellpheno.labels.trace import rings
from tests.helpers import cellpheno


def truth_of(path):
    with h5py.File(path) as file:
        return file["truth"][()]


def trip(frames, rois, folder):
    """The truth that some ROIs give, and that after a round trip.

    The ROIs that go out rest on the truth alone, so if one trip changes nothing, no later one can.
    """
    labelled, truths = folder / "labelled.h5", []
    for _ in range(2):
        cellpheno("label", frames, "--rois", rois, "-o", labelled).ok()
        truths.append(truth_of(labelled))
        cellpheno("export", labelled, "-o", rois := folder / "again.zip").ok()
    return truths


def test_rois_are_the_objects_of_the_table_with_the_pixels_of_the_tiff(movies, tmp_path):
    cellpheno("export", movies / "fit.h5", "-o", tmp_path / "RoiSet.zip").ok()
    cellpheno("export", movies / "fit.h5", "--what", "cells", "-o", tmp_path / "cells.tif").ok()
    cells = tifffile.imread(tmp_path / "cells.tif")
    rois = {roi.name: roi for roi in read_rois(tmp_path / "RoiSet.zip", len(cells))}
    rows = cellpheno("measure", movies / "fit.h5", "--table", "objects").rows
    assert len(rois) == len(rows) and {"P0-t000", "AB-nucleus-t012"} <= rois.keys()
    for row in (row for row in rows if row["kind"] == "cell"):
        frame = int(row["frame"])
        roi = rois[f"{row['name']}-t{frame:03}"]
        mask, own = roi.mask(cells.shape[1:]), cells[frame] == int(row["label"])
        assert roi.frame == frame and not (own & ~mask).any()
        assert np.argwhere(mask).mean(0) == pytest.approx(
            [float(row["y_px"]), float(row["x_px"])], abs=0.1
        )
    first = roifile.roiread(tmp_path / "RoiSet.zip")[0]
    assert (first.position, first.t_position) == (1, 0)


def test_a_round_trip_of_a_fit_changes_no_pixel(movies, tmp_path):
    cellpheno("export", movies / "fit.h5", "-o", tmp_path / "RoiSet.zip").ok()
    first, again = trip(movies / "frames.h5", tmp_path / "RoiSet.zip", tmp_path)
    assert set(np.unique(first)) == set(range(classes.COUNT))
    assert np.array_equal(first, again)
    assert (first == truth_of(movies / "frames.h5")).mean() > 0.97


def test_a_round_trip_of_real_outlines_changes_no_pixel(data, tmp_path):
    movie, frames = data / "embryo-movie", tmp_path / "frames.h5"
    cellpheno("extract", movie / "frames", "--frames", "60:97:36", "-o", frames).ok()
    first, again = trip(frames, movie / "cells-RoiSet.zip", tmp_path)
    assert (first == classes.CYTOPLASM).any(axis=(1, 2)).all()
    assert np.array_equal(first, again)
    assert {roi.frame for roi in read_rois(tmp_path / "again.zip", 117)} == {60, 96}


def test_imagej_s_own_areas_keep_their_pixels_and_come_to_rest(data, tmp_path):
    with (data / "formats/EXPECTED_ROIS.tsv").open() as file:
        rows = [line.split("\t") for line in file][1:]
    areas = [row for row in rows if row[9] and row[2] != "Text"]
    assert len(areas) >= 35
    for name, entry, *_, position, czt, _, _ in areas:
        path = data / "formats" / name
        source = zipfile.Path(path, entry) if path.suffix == ".zip" else path
        (tmp_path / "a.roi").write_bytes(source.read_bytes())
        (first,) = (roi,) = read_rois(
            tmp_path / "a.roi", int(czt.split(",")[2]) or int(position) or 1
        )
        for _ in range(2):
            write_rois(tmp_path / "a.zip", [before := roi])
            (roi,) = read_rois(tmp_path / "a.zip", 1000)
        assert np.array_equal(*(np.concatenate(each.outlines) for each in (before, roi))), entry
        width, height = np.concatenate(first.outlines).max(0).astype(int) + 2
        assert roi.frame == first.frame
        assert np.array_equal(roi.mask((height, width)), first.mask((height, width))), entry


def test_furrows_holes_and_unlabelled_pixels_survive(movies, tmp_path):
    box = np.array([[0, 0], [1, 0], [1, 1], [0, 1.0]])
    drawn = [
        Roi("cell", 2, True, [20 + 150 * box]),
        Roi("spindle", 2, True, [40 + 40 * box, 50 + 10 * box]),
        Roi("line", 2, False, [np.array([[120, 20], [126, 70.0]])]),
        Roi("nucleus", 3, True, [60 + 40 * box]),
        Roi("ignore", 2, True, [np.array([110, 120]) + 30 * box]),
    ]
    write_rois(tmp_path / "drawn.zip", drawn)
    first, again = trip(movies / "frames.h5", tmp_path / "drawn.zip", tmp_path)
    at = first[2, [45, 55, 45, 130], [45, 55, 123, 120]]
    assert at.tolist() == [classes.SPINDLE, classes.CYTOPLASM, classes.WALL, classes.UNLABELLED]
    assert np.array_equal(first, again)


def test_any_mask_is_traced_exactly(tmp_path):
    mask = np.random.default_rng(0).random((30, 40)) > 0.5
    write_rois(tmp_path / "a.zip", [Roi("a", 0, True, [ring + 0.5 for ring in rings(mask)])])
    assert np.array_equal(read_rois(tmp_path / "a.zip", 1)[0].mask(mask.shape), mask)


def test_names_stay_names_and_never_collide(tmp_path):
    write_rois(tmp_path / "a.zip", [Roi("../é", 0, True, [np.eye(3)[:, :2]])] * 2)
    assert zipfile.ZipFile(tmp_path / "a.zip").namelist() == ["_._é-t000.roi", "_._é-t000-2.roi"]


def test_a_fit_with_no_embryo_has_nothing_to_export(refitted, tmp_path):
    for name, word in (("a.zip", "nothing"), ("a.ctc", "no cells"), ("a.geff", "no cells")):
        cellpheno("export", refitted([]), "-o", tmp_path / name).refused(1, "other.h5", word)
    assert [path.name for path in tmp_path.iterdir()] == ["other.h5"]
