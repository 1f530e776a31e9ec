"""The public movie. The bundled network was trained on it, so this shows consistency only."""

import cv2
import numpy as np
import pytest
import tifffile

from cellpheno.formats.movie import Selection
from cellpheno.formats.read import open_movie
from cellpheno.formats.rois import read_rois
from tests.helpers import cellpheno, read_csv

PIXEL_UM = 0.1017
COARSER = PIXEL_UM / 0.3
MOVES = {
    "as filmed": np.eye(2, 3),
    "mirrored": np.array([[-1.0, 0, 599], [0, 1, 0]]),
    "turned": cv2.getRotationMatrix2D((299.5, 299.5), 37, 1),
    "at 0.3 µm": np.array([[COARSER, 0, COARSER / 2 - 0.5], [0, COARSER, COARSER / 2 - 0.5]]),
}


@pytest.fixture(scope="module")
def frames(data):
    return list(open_movie(data / "embryo-movie/frames", Selection()).frames)


def coarser(frame):
    return cv2.resize(frame, None, fx=COARSER, fy=COARSER, interpolation=cv2.INTER_AREA)


def analyse(folder, frames, pixel_size_um):
    tifffile.imwrite(folder / "movie.tif", np.array(frames), photometric="minisblack")
    options = ("--pixel-size", pixel_size_um, "--interval", 20, "--no-report")
    cellpheno("run", folder / "movie.tif", *options, "-o", folder).ok()
    (row,) = read_csv(folder / "embryos.csv")
    return row


@pytest.mark.parametrize("view", MOVES)
def test_events_share_anterior_and_cells(data, frames, tmp_path, view):
    move, folder = MOVES[view], data / "embryo-movie"
    if view == "at 0.3 µm":
        row = analyse(tmp_path, list(map(coarser, frames)), 0.3)
    else:
        moved = [
            cv2.warpAffine(f, move, (600, 600), borderMode=cv2.BORDER_REPLICATE) for f in frames
        ]
        row = analyse(tmp_path, moved, PIXEL_UM)
    assert (row["status"], row["verdict"]) == ("ok", "normal")
    assert float(row["ab_area_share"]) == pytest.approx(0.61, abs=0.02)
    x, y = cv2.invertAffineTransform(move) @ [
        float(row["anterior_x_px"]),
        float(row["anterior_y_px"]),
        1,
    ]
    assert x < 150 and y > 350
    errors = cellpheno("score", tmp_path / "movie.h5", "--events", folder / "events.csv").rows
    assert len(errors) == 10
    assert [
        (e["of"], e["value"]) for e in errors if not e["value"] or abs(float(e["value"])) > 1
    ] == []

    cellpheno("export", tmp_path / "movie.h5", "--what", "cells", "-o", tmp_path / "cells.tif").ok()
    cells, objects = tifffile.imread(tmp_path / "cells.tif"), read_csv(tmp_path / "objects.csv")
    labels = {(int(o["frame"]), o["name"]): int(o["label"]) for o in objects if o["kind"] == "cell"}
    for roi in read_rois(folder / "cells-RoiSet.zip", len(frames)):
        if min(abs(roi.frame - division) for division in (41, 78, 82)) > 2:
            found = cells[roi.frame] == labels[roi.frame, roi.name.split("-")[0]]
            true = cv2.warpAffine(roi.mask((600, 600)).astype(np.float32), move, found.shape) > 0.5
            assert (found & true).sum() / (found | true).sum() > 0.75, roi.name


EDITS = {
    "cytokinesis_failure": [*range(40), *range(40, 30, -1)],
    "no_pronuclear_meeting": [*range(14), *range(26, 117)],
    "p1_delay": [*range(78), *[78, 79] * 15, *range(79, 117)],
    "arrest": [*range(20), *[20, 21, 22, 21] * 12],
}


@pytest.mark.parametrize("phenotype", EDITS)
def test_edits_in_time_give_their_phenotype(frames, tmp_path, phenotype):
    row = analyse(tmp_path, [coarser(frames[index]) for index in EDITS[phenotype]], 0.3)
    assert (row["verdict"], row["phenotypes"]) == ("abnormal", phenotype)


@pytest.mark.parametrize(
    "span", [(0, 14), (0, 38), (0, 44), (0, 80), (11, 117), (36, 117), (60, 117)]
)
def test_cut_short_it_is_never_abnormal(frames, tmp_path, span):
    assert analyse(tmp_path, list(map(coarser, frames[slice(*span)])), 0.3)["verdict"] != "abnormal"


def test_photographs_and_electron_micrographs_give_no_numbers(data, tmp_path):
    photos = sorted((data / "photos/BSD68").iterdir())[::2]
    volume = data / "em/flyem/raw"
    cellpheno("run", *photos, volume, "--frames", ":4", "-o", tmp_path, "-j", 1, "--no-report").ok()
    rows = read_csv(tmp_path / "embryos.csv")
    assert len({row["movie"] for row in rows}) == len(photos) + 1
    assert [row["movie"] for row in rows if row["aspect_ratio"]] == []
