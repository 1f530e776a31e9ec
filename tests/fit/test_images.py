"""The operations on images that stand in for a library's slower ones."""

import cv2
import numpy as np
import pytest
from skimage.segmentation import watershed

from cellpheno.fit import evidence
from cellpheno.fit.label_series import LabelSeries
from cellpheno.grid import Grid
from cellpheno.morphology import flood, pieces
from tests.helpers import fit_classes, seen, true_classes


def test_basins_meet_on_the_ridge_and_not_half_way():
    y, x = np.indices((40, 60))
    mask, ridge = np.hypot((x - 30) / 27, (y - 20) / 17) < 1, 20 + 4 * np.sin(y / 6)
    relief = -np.abs(x - ridge).astype(np.float32)
    seeds = pieces((y == 20) & np.isin(x, [6, 54]))
    basins = flood(relief, seeds, mask)
    assert np.array_equal(basins > 0, mask)
    assert np.abs(x - ridge)[mask & (basins != 1 + (x > ridge))].max(initial=0) < 1
    assert np.mean(basins != watershed(relief, seeds, mask=mask)) < 0.01


@pytest.mark.parametrize("pixel_size_um", [0.047, 0.1017, 0.125, 0.22, 0.25, 0.4])
def test_resampling_is_opencv_s(pixel_size_um):
    frame = np.random.default_rng(0).integers(0, 255, (93, 118)).astype(np.float32)
    zoom = pixel_size_um / 0.25
    method = cv2.INTER_AREA if zoom < 1 else cv2.INTER_CUBIC
    wanted = cv2.resize(frame, None, fx=zoom, fy=zoom, interpolation=method)
    assert Grid.whole(frame.shape, pixel_size_um, 0.25).resample(frame) == pytest.approx(
        wanted, abs=0.3
    )


def test_label_images_come_back_from_their_runs():
    images = [np.array([[3, 3, 0], [0, 7, 7]], np.uint8), np.zeros((2, 3), np.uint8)]
    series = LabelSeries(images)
    assert [series[index].tolist() for index in (0, 1)] == [each.tolist() for each in images]
    assert (series.present(0), series.present(1)) == ([3, 7], [])


def test_a_movie_too_long_to_keep_in_memory_gives_the_same_fit(monkeypatch):
    frames = true_classes()[1][25:55]
    (kept,), tables = fit_classes(frames)
    monkeypatch.setattr(evidence, "KEPT_BYTES", 2**18)
    (reread,), same = fit_classes(frames)
    assert seen(tables["events"]) == seen(same["events"]) != {}
    assert all(
        np.array_equal(a.outline, b.outline) for a, b in zip(kept.parts, reread.parts, strict=True)
    )
