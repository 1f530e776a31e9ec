import h5py
import numpy as np
import pytest
import roifile
import tifffile
from hypothesis import given, settings
from hypothesis import strategies as st
from skimage.measure import points_in_poly

from cellpheno import classes as c
from cellpheno.formats.roi_pixels import fill
from cellpheno.grid import Grid
from cellpheno.labels.objects import ObjectScore, objects_of
from cellpheno.labels.score import PixelScore
from cellpheno.labels.targets import from_target, to_target
from cellpheno.store.movie import new_movie, reading_movie
from tests.helpers import cellpheno


def box(left, top, right, bottom, name, frame=1):
    corners = [[left, top], [right, top], [right, bottom], [left, bottom]]
    return roifile.ImagejRoi.frompoints(corners, name=name, t=frame)


@pytest.fixture
def label(tmp_path):
    """Labels three blank frames of 0.25 µm pixels, and returns the command's result and /truth."""
    tifffile.imwrite(
        tmp_path / "movie.tif", np.zeros((3, 100, 160), np.uint8), photometric="minisblack"
    )

    def run(*options, rois=None, masks=None, frames=":"):
        movie, out = tmp_path / "movie.h5", tmp_path / "out.h5"
        cellpheno(
            "extract", tmp_path / "movie.tif", "--pixel-size", 0.25, "--frames", frames, "-o", movie
        ).ok()
        if rois:
            roifile.roiwrite(tmp_path / "rois.zip", rois, mode="w")
            options += ("--rois", tmp_path / "rois.zip")
        if masks is not None:
            tifffile.imwrite(tmp_path / "masks.tif", masks, photometric="minisblack")
            options += ("--masks", tmp_path / "masks.tif")
        ran = cellpheno("label", movie, *options, "-o", out)
        if ran.status:
            return ran
        with h5py.File(out) as file:
            return file["truth"][()]

    return run


def runs_of(row):
    starts = np.flatnonzero(np.diff(row.astype(int), prepend=-1))
    return list(zip(row[starts].tolist(), np.diff(starts, append=len(row)).tolist(), strict=True))


TWO_CELLS = [box(10, 10, 80, 90, "AB-t001"), box(80, 10, 150, 90, "C2"), box(30, 35, 60, 65, "K1")]
ACROSS = [(c.OUTSIDE, 10), (c.WALL, 2), (c.CYTOPLASM, 18), (c.MEMBRANE, 2), (c.NUCLEUS, 26)]
ACROSS += [
    (c.MEMBRANE, 2),
    (c.CYTOPLASM, 18),
    (c.WALL, 4),
    (c.CYTOPLASM, 66),
    (c.WALL, 2),
    (c.OUTSIDE, 10),
]


def test_rois_give_boundaries_inside_their_objects_and_leave_other_frames_unlabelled(label):
    truth = label(rois=TWO_CELLS)
    assert runs_of(truth[1, 50]) == ACROSS
    assert (truth[[0, 2]] == c.UNLABELLED).all()


def test_unnamed_rois_are_known_by_their_nesting(label):
    rois = [
        box(10, 10, 80, 90, "0002-1"),
        box(80, 10, 150, 90, "0002-2"),
        box(30, 35, 60, 65, "0002-3"),
    ]
    assert runs_of(label(rois=rois)[1, 50]) == ACROSS
    label(rois=rois[2:]).refused(1, "0002-3", "in its name")


def test_rois_keep_their_frames_when_only_some_were_extracted(label):
    assert runs_of(label(rois=TWO_CELLS, frames="1:")[0, 50]) == ACROSS


def test_what_is_not_drawn_can_stay_unlabelled(label):
    truth = label("--partial", rois=[TWO_CELLS[0], box(20, 20, 40, 40, "ignore")])[1]
    assert (truth[50, 120], truth[30, 30], truth[70, 50]) == (
        c.UNLABELLED,
        c.UNLABELLED,
        c.CYTOPLASM,
    )
    assert set(np.unique(label(rois=[box(30, 35, 60, 65, "AB spindle")])[1])) == {
        c.SPINDLE,
        c.UNLABELLED,
    }


def test_m1_widens_the_boundaries_and_m2_has_none(label):
    plain, m1, m2 = (label("--target", t, rois=TWO_CELLS)[1] for t in ("plain", "m1", "m2"))
    assert runs_of(m1[50])[:4] == [(c.OUTSIDE, 9), (c.WALL, 3), (c.CYTOPLASM, 17), (c.MEMBRANE, 3)]
    assert set(np.unique(m2)) == {c.OUTSIDE, c.CYTOPLASM, c.NUCLEUS}
    assert np.array_equal(from_target(to_target(plain, "m1", 0.25), "m1", 0.25)[50], plain[50])


@pytest.fixture
def masks():
    masks = np.zeros((3, 100, 160), np.uint8)
    masks[:, 10:90, 10:150], masks[:, 35:65, 30:60] = 2, 1
    return masks


def test_masks_gain_boundaries_and_rois_add_the_walls(label, masks):
    meaning = ("--map", "0=outside,1=nucleus,2=cytoplasm")
    assert runs_of(label(*meaning, masks=masks)[0, 50]) == [
        *ACROSS[:6],
        (c.CYTOPLASM, 88),
        *ACROSS[-2:],
    ]
    assert runs_of(label(*meaning, masks=masks, rois=TWO_CELLS[:2])[1, 50]) == ACROSS


def test_mask_values_and_frames_are_never_guessed(label, masks):
    label("--map", "0=outside,2=cytoplasm", masks=masks).refused(1, "masks.tif", "value 1")
    label("--scheme", "cells", masks=masks[:2]).refused(1, "2 masks for 3 frames")
    label("--scheme", "cells", masks=masks[:, :50]).refused(1, "160 x 50")
    truth = label("--scheme", "cells", "--at", "2,0", masks=masks[:2])
    assert [bool((frame == c.UNLABELLED).all()) for frame in truth] == [False, True, False]


@settings(derandomize=True, deadline=None, database=None, max_examples=60)
@given(st.integers(0, 2**32), st.integers(3, 12))
def test_an_outline_covers_the_pixels_whose_centres_are_inside(seed, corners):
    outline = np.random.default_rng(seed).uniform(-5, 25, (corners, 2))
    centres = np.argwhere(np.ones((15, 20)))[:, ::-1] + 0.5
    assert np.array_equal(fill([outline], (15, 20)).ravel(), points_in_poly(centres, outline))


def test_scores_of_a_case_small_enough_to_count():
    truth = np.array(
        [[c.OUTSIDE, c.WALL, c.WALL, c.CYTOPLASM, c.CYTOPLASM, c.UNLABELLED]], np.uint8
    )
    given = np.array([[c.OUTSIDE, c.WALL, c.CYTOPLASM, c.CYTOPLASM, c.NUCLEUS, c.WALL]], np.uint8)
    score = PixelScore.of([(given, truth)])
    assert (score.error, score.grouped().error, score.specks) == (
        pytest.approx(0.4),
        pytest.approx(0.2),
        1,
    )
    assert (score.iou(c.CYTOPLASM), score.recall(c.WALL), score.embryo_iou) == (1 / 3, 0.5, 1)


def test_objects_are_scored_alike_whatever_the_truth_s_target(label, tmp_path):
    def scored(target):
        label("--target", target, rois=TWO_CELLS)
        rows = cellpheno("score", result, "--truth", tmp_path / "out.h5").rows
        return {(row["metric"], row["of"]): row["value"] for row in rows}

    plain = label(rois=TWO_CELLS) % c.UNLABELLED
    with (result := tmp_path / "result.h5").open("w+b") as file, new_movie(file) as movie:
        with reading_movie(tmp_path / "movie.h5") as source:
            movie.copy_from(source, [])
        movie.write_grid(Grid.whole(plain.shape[1:], 0.25, 0.25))
        movie.write_stack("classes", plain)
    assert (
        scored("m1")["matched_iou", "nucleus"] == scored("plain")["matched_iou", "nucleus"] == "1"
    )
    # Without walls, the two true cells would be taken for one.
    assert (scored("plain")["right_count", "cell"], scored("m2")["right_count", "cell"]) == (
        "1",
        "",
    )


def test_two_cells_found_as_one_are_two_misses_and_a_false_one(label):
    true = objects_of(label(rois=TWO_CELLS)[1], "cell", 0.25)
    score = ObjectScore()
    score.add(true, true)
    score.add(np.minimum(true, 1), true)
    assert (score.f1, score.right_counts) == (4 / 7, [True, False])
