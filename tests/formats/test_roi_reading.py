"""ImageJ ROIs: their pixels and their frames."""

import zipfile

import cv2
import numpy as np
import pytest
from numpy.testing import assert_array_equal
from roifile import ROI_OPTIONS, ROI_TYPE, ImagejRoi, roiwrite

from cellpheno.errors import DataError
from cellpheno.formats.rois import read_rois

SQUARE = [(2, 1), (6, 1), (6, 5), (2, 5)]


def drawn(points=SQUARE, name="AB", roitype=ROI_TYPE.POLYGON, **fields):
    roi = ImagejRoi.frompoints(points, name=name)
    for field, value in {"roitype": roitype, **fields}.items():
        setattr(roi, field, value)
    return roi


@pytest.fixture
def reread(tmp_path):
    def reread(*rois, frame_count=1):
        roiwrite(tmp_path / "RoiSet.zip", rois, mode="w")
        return read_rois(tmp_path / "RoiSet.zip", frame_count)

    return reread


def picture(roi, shape):
    return ["".join(".#"[value] for value in row) for row in roi.mask(shape).tolist()]


def test_whole_coordinates_are_pixel_corners(reread):
    expected = np.zeros((7, 8), bool)
    expected[1:5, 2:6] = True
    for roi in drawn(), ImagejRoi(roitype=ROI_TYPE.RECT, left=2, top=1, right=6, bottom=5):
        assert_array_equal(reread(roi)[0].mask((7, 8)), expected, strict=True)


def test_an_oval_over_the_edge(reread):
    (roi,) = reread(ImagejRoi(roitype=ROI_TYPE.OVAL, left=-1, top=0, right=4, bottom=5))
    assert picture(roi, (5, 5)) == ["###..", "####.", "####.", "####.", "###.."]


def test_sub_pixel_corners_take_the_centres_inside(reread):
    (roi,) = reread(drawn([(0.6, 0.4), (3.6, 0.4), (3.6, 2.4), (0.6, 2.4)]))
    assert picture(roi, (3, 5)) == [".###.", ".###.", "....."]


def test_cells_that_share_an_edge_share_no_pixel(reread):
    upper, lower = reread(drawn([(0, 0), (6, 0), (6, 6)]), drawn([(0, 0), (6, 6), (0, 6)], "P1"))
    assert (upper.mask((6, 6)) ^ lower.mask((6, 6))).all()


def test_a_spline_through_a_squares_corners_is_nearly_its_circle(reread):
    square = [(20, 20), (60, 20), (60, 60), (20, 60)]
    assert reread(drawn(square))[0].mask((80, 80)).sum() == 1600
    (roi,) = reread(drawn(square, options=ROI_OPTIONS.SPLINE_FIT))
    assert roi.mask((80, 80)).sum() == pytest.approx(np.pi * 800, rel=0.04)


def test_a_composite_has_its_hole(reread):
    def ring(a, b):
        return [0, a, a, 1, b, a, 1, b, b, 1, a, b, 4]

    path = np.array(ring(0, 3) + ring(1, 2), "f4")
    composite = ImagejRoi(
        roitype=ROI_TYPE.RECT, right=3, bottom=3, shape_roi_size=len(path), multi_coordinates=path
    )
    assert picture(reread(composite)[0], (3, 4)) == ["###.", "#.#.", "###."]


def test_a_line_is_one_pixel_wide_and_open(reread):
    (roi,) = reread(drawn([(0, 0), (3, 0), (3, 2)], roitype=ROI_TYPE.POLYLINE))
    assert not roi.closed
    assert picture(roi, (3, 4)) == ["####", "...#", "...#"]


def test_five_round_trips_do_not_creep(reread):
    first = mask = reread(drawn([(3, 2), (17, 5), (12, 18), (1, 11)]))[0].mask((20, 20))
    for _ in range(5):
        # The outline of the pixels at twice the size runs through their corners, as the wand's.
        doubled = mask.repeat(2, axis=0).repeat(2, axis=1).astype("u1")
        (outline,), _ = cv2.findContours(doubled, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
        mask = reread(drawn((outline[:, 0] + 1) // 2, roitype=ROI_TYPE.TRACED))[0].mask((20, 20))
    assert_array_equal(mask, first)


@pytest.mark.parametrize(
    "place",
    [{"position": 3}, {"t_position": 3}, {"z_position": 3}, {"z_position": 2, "t_position": 3}],
    ids=str,
)
def test_positions_count_from_one(reread, place):
    (roi,) = reread(drawn(**place), frame_count=3)
    assert (roi.name, roi.frame) == ("AB", 2)


def test_an_unplaced_roi_is_for_a_single_frame_only(reread):
    assert reread(drawn())[0].frame == 0
    with pytest.raises(DataError, match=r"in no frame: P1, EMS\."):
        reread(drawn(position=1), drawn(name="P1"), drawn(name="EMS"), frame_count=3)


def test_rois_that_cannot_be_used_are_named(reread):
    with pytest.raises(DataError, match="past the end of the movie's 3 frames: AB"):
        reread(drawn(position=4), frame_count=3)
    with pytest.raises(DataError, match="outline nothing: AB"):
        reread(drawn(roitype=ROI_TYPE.POINT))
    slices = [drawn(name=f"z{z}", z_position=z, t_position=1) for z in (1, 2)]
    with pytest.raises(DataError, match="different slices of the first frame: z1, z2"):
        reread(*slices, frame_count=3)


def test_a_file_a_folder_and_a_zip_made_on_a_mac(tmp_path):
    drawn(name="").tofile(tmp_path / "a.roi")
    (tmp_path / "._a.roi").write_bytes(b"stray")
    with zipfile.ZipFile(tmp_path / "set.zip", "w") as archive:
        archive.write(tmp_path / "a.roi", "set/a.roi")
        archive.writestr("__MACOSX/set/._a.roi", b"stray")
    for path in tmp_path / "a.roi", tmp_path, tmp_path / "set.zip":
        assert [roi.mask((7, 8)).sum() for roi in read_rois(path, 1)] == [16]


def test_two_rois_under_one_name_in_a_zip_are_both_read(tmp_path):
    with zipfile.ZipFile(tmp_path / "set.zip", "w") as archive:
        archive.writestr("AB.roi", drawn(position=1).tobytes())
        with pytest.warns(UserWarning, match="Duplicate name"):
            archive.writestr("AB.roi", drawn(position=2).tobytes())
    assert [roi.frame for roi in read_rois(tmp_path / "set.zip", 2)] == [0, 1]


@pytest.mark.parametrize("content", [b"", b"1 2\n3 4\n", drawn().tobytes()[:70]])
def test_a_file_that_is_no_whole_roi(tmp_path, content):
    (tmp_path / "cell.roi").write_bytes(content)
    with pytest.raises(DataError, match=r"cell\.roi: "):
        read_rois(tmp_path / "cell.roi", 1)
