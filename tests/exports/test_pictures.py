"""TIFFs with a palette, and the contact sheet."""

from dataclasses import replace

import numpy as np
import pytest
import tifffile
from PIL import Image

from cellpheno import classes
from cellpheno.formats.palette import CLASS_COLOURS
from cellpheno.report.overlay import COLOURS
from cellpheno.report.sheet import MOST_TILES, chosen_frames
from cellpheno.store.fits import read_fit
from cellpheno.store.movie import reading_movie
from tests.helpers import cellpheno


@pytest.mark.parametrize("what", ["classes", "cells", "frames"])
def test_both_tiffs_hold_the_same_calibrated_stack(movies, tmp_path, what):
    plain, ome = tmp_path / "a.tif", tmp_path / "a.OME.tif"
    for path in (plain, ome):
        cellpheno("export", movies / "fit.h5", "--what", what, "-o", path).ok()
        with tifffile.TiffFile(path) as tiff:
            assert (tiff.is_ome, tiff.series[0].axes) == (path == ome, "TYX")
            assert (tiff.pages.first.colormap is None) == (what == "frames")
        cellpheno("extract", path, "-o", tmp_path / "back.h5").ok()
        with reading_movie(tmp_path / "back.h5") as back:
            assert back.calibration.pixel_size_um == pytest.approx(0.25)
            assert back.calibration.interval_s == 100
    assert np.array_equal(tifffile.imread(plain), tifffile.imread(ome))
    pixels = tifffile.xml2dict(tifffile.tiffcomment(ome))["OME"]["Image"]["Pixels"]
    assert (pixels["PhysicalSizeX"], pixels["PhysicalSizeY"]) == (0.25, 0.25)
    assert [plane["DeltaT"] for plane in pixels["Plane"]] == [
        100 * t for t in range(pixels["SizeT"])
    ]


@pytest.mark.parametrize("name", ["a.tif", "a.ome.tif"])
def test_a_viewer_shows_classes_in_colour_and_label_reads_their_numbers(movies, tmp_path, name):
    cellpheno("export", movies / "frames.h5", "--what", "truth", "-o", path := tmp_path / name).ok()
    with Image.open(path) as image:
        shown = np.array(image.convert("RGB"))[np.array(image) == classes.WALL]
    assert set(map(tuple, shown)) == {CLASS_COLOURS[classes.WALL]}
    options = ("--masks", path, "--scheme", "classes", "-o", tmp_path / "back.h5")
    cellpheno("label", movies / "frames.h5", *options).ok()
    with reading_movie(tmp_path / "back.h5") as back, reading_movie(movies / "frames.h5") as own:
        assert np.array_equal(back["truth"], own["truth"])


def test_labels_past_255_keep_their_values(movies, refitted, tmp_path):
    with reading_movie(movies / "fit.h5") as movie:
        (embryo,) = read_fit(movie)
    source = refitted([replace(embryo, parts=[replace(embryo.parts[0], label=300)])])
    cellpheno("export", source, "--what", "cells", "-o", tmp_path / "a.ome.tif").ok()
    assert np.unique(tifffile.imread(tmp_path / "a.ome.tif")).tolist() == [0, 300]


def test_the_sheet_shows_every_event_and_an_outline_in_every_tile(movies, tmp_path):
    with reading_movie(movies / "fit.h5") as movie:
        (embryo,) = read_fit(movie)
    frames = chosen_frames([embryo], 5000)
    assert len(frames) == MOST_TILES and {0, 4999} <= frames.keys()
    for event in (event for event in embryo.events if event.frame is not None):
        assert any(
            note.startswith(f"{event.cell} {event.event[:4]}") for note in frames[event.frame]
        )
    assert list(chosen_frames([], 1)) == [0]
    cellpheno("export", movies / "fit.h5", "-o", tmp_path / "sheet.png").ok()
    outlined = (np.array(Image.open(tmp_path / "sheet.png")) == COLOURS["cell"]).all(-1)
    assert all(tile.sum() > 500 for row in np.vsplit(outlined, 4) for tile in np.hsplit(row, 5))
