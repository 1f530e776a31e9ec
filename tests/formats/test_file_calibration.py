"""Pixel sizes and intervals: those that are believed, and those that are not."""

import numpy as np
import pytest
import tifffile
from PIL import Image

from cellpheno.errors import DataError


@pytest.fixture
def saved(tmp_path, load):
    """The `Movie` of a TIFF written with some options."""

    def saved(metadata=None, **options):
        path, stack = tmp_path / "movie.tif", np.zeros((2, 9, 11), "u1")
        tifffile.imwrite(path, stack, metadata={"axes": "TYX", **(metadata or {})}, **options)
        return load(path)[1]

    return saved


@pytest.mark.parametrize(
    ("unit", "size"),
    [
        ("um", 0.125),
        ("micron", 0.125),
        ("Microns", 0.125),
        ("\\u00B5m", 0.125),
        ("nm", 125),
        ("mm", 125e-6),
        ("cm", 125e-7),
    ],
)
def test_imagej_length_units(saved, unit, size):
    movie = saved({"unit": unit}, imagej=True, resolution=(1 / size, 1 / size))
    assert movie.pixel_size_um == pytest.approx(0.125)
    assert movie.notes == []


@pytest.mark.parametrize("encoding", ["utf-8", "latin-1"])
def test_a_micro_sign_in_either_encoding(tmp_path, load, noise, encoding):
    description = "ImageJ=1.53t\nunit=µm\n".encode(encoding)
    path = tmp_path / "frame.tif"
    tifffile.imwrite(path, noise(9, 11), description=description, resolution=(8, 8), metadata=None)
    assert load(path)[1].pixel_size_um == 0.125


@pytest.mark.parametrize(("unit", "pixels"), [("centimeter", 80_000), ("inch", 203_200)])
def test_plain_resolution_tags(saved, unit, pixels):
    movie = saved(resolution=(pixels, pixels), resolutionunit=unit)
    assert movie.pixel_size_um == pytest.approx(0.125)


def test_ome_units(saved):
    metadata = {"PhysicalSizeX": 125, "PhysicalSizeXUnit": "nm", "PhysicalSizeY": 0.125}
    movie = saved({**metadata, "TimeIncrement": 5000, "TimeIncrementUnit": "ms"}, ome=True)
    assert (movie.pixel_size_um, movie.interval_s) == pytest.approx((0.125, 5))


@pytest.mark.parametrize(
    ("metadata", "seconds"),
    [
        ({"finterval": 30}, 30),
        ({"finterval": 0.5, "tunit": "min"}, 30),
        ({"finterval": 30_000, "tunit": "ms"}, 30),
        ({"finterval": 0}, None),
        ({"finterval": -3}, None),
        ({"finterval": 3, "tunit": "frame"}, None),
        ({"fps": 15}, None),
    ],
)
def test_imagej_intervals(saved, metadata, seconds):
    assert saved(metadata, imagej=True).interval_s == seconds


@pytest.mark.parametrize("dpi", [72, 96, 300, 2400])
def test_a_print_resolution_is_no_calibration(saved, tmp_path, load, noise, dpi):
    Image.fromarray(noise(9, 11)).save(tmp_path / "frame.png", dpi=(dpi, dpi))
    for movie in saved(resolution=(dpi, dpi)), load(tmp_path / "frame.png")[1]:
        assert movie.pixel_size_um is None
        assert "print resolution" in movie.notes[0]


@pytest.mark.parametrize(
    ("unit", "pixels", "reason"),
    [
        ("um", 1, "no calibration"),
        ("nm", 0.001, "no calibration"),
        ("um", 0, "not above zero"),
        ("furlong", 8, "unit is unknown"),
    ],
)
def test_a_pixel_size_that_is_ignored_says_why(saved, unit, pixels, reason):
    movie = saved({"unit": unit}, imagej=True, resolution=(pixels, pixels))
    assert movie.pixel_size_um is None
    assert reason in movie.notes[0]


def test_no_calibration_needs_no_note(saved):
    for movie in saved(), saved({"unit": "pixel"}, imagej=True, resolution=(8, 8)):
        assert (movie.pixel_size_um, movie.interval_s, movie.notes) == (None, None, [])


def test_pixels_must_be_square(saved):
    nearly = saved({"unit": "um"}, imagej=True, resolution=(8, 8.08))
    assert nearly.pixel_size_um == pytest.approx(0.1244, abs=1e-4)
    with pytest.raises(DataError, match=r"not square \(0.125 wide to 0.25 high"):
        saved({"unit": "um"}, imagej=True, resolution=(8, 4))
