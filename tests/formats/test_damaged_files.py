"""Headers that are wrong, files that are cut short, and files of other kinds."""

import os
from contextlib import suppress

import numpy as np
import pytest
import tifffile
from numpy.testing import assert_array_equal
from PIL import Image

from cellpheno.errors import DataError
from cellpheno.formats.movie import Selection
from cellpheno.formats.read import open_movie


@pytest.fixture
def path(tmp_path):
    return tmp_path / "movie.tif"


def write_claiming(path, stack, claim, **options):
    """One page an image, under an ImageJ header that says `claim`."""
    description = "\n".join(["ImageJ=1.53t", *claim.split(), ""])
    tifffile.imwrite(
        path, stack, photometric="minisblack", description=description, metadata=None, **options
    )


def test_imagej_stack_with_one_page_header(path, load, noise):
    """This is how ImageJ writes a stack of over 4 GB."""
    stack = noise(6, 9, 12, dtype="u2")
    tifffile.imwrite(
        path, stack, imagej=True, truncate=True, byteorder=">", metadata={"axes": "TYX"}
    )
    with tifffile.TiffFile(path) as tiff:
        assert len(tiff.pages) == 1
    assert_array_equal(load(path)[0], stack)

    os.truncate(path, path.stat().st_size - 2 * stack[0].nbytes)
    frames, movie = load(path)
    assert_array_equal(frames, stack[:4])
    assert movie.notes == ["the header claims 6 images; 4 are there"]


@pytest.mark.parametrize("claim", ["images=360 frames=360", "images=360 slices=360", "images=360"])
@pytest.mark.parametrize("count", [1, 5])
@pytest.mark.parametrize("compression", [None, "zlib"])
def test_header_claims_more_pages_than_exist(path, load, noise, caplog, claim, count, compression):
    stack = noise(count, 9, 11)
    write_claiming(path, stack, claim, compression=compression)
    assert_array_equal(load(path)[0], stack)
    assert not caplog.records


@pytest.mark.parametrize("count", [6, 7])
def test_header_claims_a_few_pages_more_than_exist(path, load, noise, count):
    """The missing images would fit in the page headers that end the file."""
    stack = noise(5, 9, 11)
    write_claiming(path, stack, f"images={count} frames={count}")
    assert_array_equal(load(path)[0], stack)


@pytest.mark.parametrize("claim", ["images=1", "images=2 frames=2"])
def test_header_claims_fewer_pages_than_exist(path, load, noise, claim):
    stack = noise(5, 9, 11)
    write_claiming(path, stack, claim)
    assert_array_equal(load(path)[0], stack)


@pytest.mark.parametrize("claim", ["images=4 channels=2 frames=2", "images=2 channels=2"])
def test_a_hyperstack_with_pages_to_spare_is_not_read_as_time(path, load, noise, claim):
    write_claiming(path, noise(10, 9, 11), claim)
    with pytest.raises(DataError, match="10 are there"):
        load(path, channel=0)


@pytest.mark.parametrize("claim", ["images=5", "images=9", "images=9 slices=9"])
def test_every_image_behind_one_page_header_is_read(path, load, noise, claim):
    stack = noise(5, 9, 11)
    write_claiming(path, stack[0], claim)
    with path.open("ab") as file:
        file.write(stack[1:].tobytes())
    assert_array_equal(load(path)[0], stack)


def test_a_short_hyperstack_keeps_its_channels_apart(path, load, noise):
    pages = noise(7, 9, 11)
    write_claiming(path, pages, "images=200 channels=2 frames=100")
    assert_array_equal(load(path, channel=1)[0], pages[[1, 3, 5]])


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"metadata": None},
        {"compression": "zlib"},
        {"compression": "jpeg"},
        {"imagej": True, "metadata": {"axes": "TYX"}},
        {"ome": True, "metadata": {"axes": "TYX"}},
    ],
    ids=str,
)
def test_a_cut_tiff_is_never_a_shorter_movie(path, load, noise, options):
    tifffile.imwrite(path, noise(5, 16, 16), **options)
    whole = load(path)[0]
    for size in range(path.stat().st_size - 1, 0, -53):
        os.truncate(path, size)
        with suppress(DataError):  # A cut through bytes that nothing needs does no harm.
            assert_array_equal(load(path)[0], whole, err_msg=f"cut to {size} bytes")


@pytest.mark.parametrize("name", ["frame.png", "frame.jpg"])
def test_a_cut_still_is_refused(tmp_path, load, noise, name):
    path = tmp_path / name
    Image.fromarray(noise(64, 64)).save(path)
    os.truncate(path, path.stat().st_size // 2)
    with pytest.raises(DataError, match=f"{name}: truncated or damaged"):
        load(path)


def test_an_absurd_size_is_refused_from_the_header(path, noise):
    tifffile.imwrite(path, noise(9, 11), metadata=None)
    with tifffile.TiffFile(path, mode="r+") as tiff:
        for tag in ("ImageWidth", "ImageLength"):
            tiff.pages.first.tags[tag].overwrite(100_000)
    with pytest.raises(DataError, match=r"100000 x 100000.*8192 x 8192"):
        open_movie(path, Selection())


def test_pages_of_two_sizes_are_refused(path, load, noise):
    for width in (11, 12):
        tifffile.imwrite(path, noise(9, width), append=True, metadata=None)
    with pytest.raises(DataError, match="frame 1 is 12 x 9 uint8, but the first is 11 x 9"):
        load(path)


def test_complex_values_are_refused(path, load):
    tifffile.imwrite(path, np.ones((9, 11), np.complex64))
    with pytest.raises(DataError, match="complex64"):
        load(path)


@pytest.mark.parametrize(
    ("head", "what"),
    [
        (b"", "is empty"),
        (b"frame,area\n", "no known format"),
        (b"\x89HDF\r\n\x1a\n", "truncated or damaged"),
        (b"PK\x03\x04", "a ZIP archive"),
        (b"Iout\0\xe4", "an ImageJ ROI"),
    ],
)
def test_another_kind_of_file_is_named_by_its_content(path, load, head, what):
    path.write_bytes(head)
    with pytest.raises(DataError, match=what):
        load(path)


def test_a_missing_file_and_a_pipe(path, load):
    with pytest.raises(DataError, match=r"movie\.tif: cannot be read \(No such file"):
        load(path)
    os.mkfifo(path)
    with pytest.raises(DataError, match="not a regular file"):
        load(path)
