"""An OME-TIFF that spans several files."""

import pytest
import tifffile
from numpy.testing import assert_array_equal

from cellpheno.errors import DataError
from cellpheno.formats.batch import find_movies


def ome_xml(uuid, content):
    namespace = "http://www.openmicroscopy.org/Schemas/OME/2016-06"
    return f'<?xml version="1.0"?><OME xmlns="{namespace}" UUID="urn:uuid:{uuid}">{content}</OME>'


def write_set(folder, stack, holder):
    """A file for each time point of TZYX, described in `holder` or else in every file."""
    folder.mkdir()
    times, planes, height, width = stack.shape
    places = "".join(
        f'<TiffData FirstT="{t}" IFD="0" PlaneCount="{planes}">'
        f'<UUID FileName="t{t}.ome.tif">urn:uuid:{t}</UUID></TiffData>'
        for t in range(times)
    )
    image = (
        f'<Image ID="Image:0"><Pixels DimensionOrder="XYZCT" Type="uint8" SizeC="1" '
        f'SizeT="{times}" SizeZ="{planes}" SizeY="{height}" SizeX="{width}" TimeIncrement="7">'
        f"{places}</Pixels></Image>"
    )
    for t in range(times):
        name = f"t{t}.ome.tif"
        content = image if holder in (None, name) else f'<BinaryOnly MetadataFile="{holder}"/>'
        tifffile.imwrite(folder / name, stack[t], description=ome_xml(t, content), metadata=None)
    if holder == "e.companion.ome":
        (folder / holder).write_text(ome_xml("c", image))
    return sorted(folder.glob("*.tif"))


@pytest.mark.parametrize("planes", [1, 2])
@pytest.mark.parametrize("holder", [None, "t1.ome.tif", "e.companion.ome"])
def test_the_files_of_a_set_are_one_movie(tmp_path, load, noise, holder, planes):
    stack = noise(3, planes, 9, 11)
    files = write_set(tmp_path / "a", stack, holder)
    write_set(tmp_path / "b", stack, holder)
    assert len(find_movies([tmp_path])) == 2
    for given in (files, files[::-1], files[2:], [tmp_path / "a"]):
        (path,) = find_movies(given).values()
        frames, movie = load(path, plane=planes - 1)
        assert_array_equal(frames, stack[:, -1])
        assert movie.interval_s == 7


def test_a_parts_planes_are_never_read_as_time(tmp_path, load, noise):
    stack = noise(3, 2, 9, 11)
    first, holder, last = write_set(tmp_path / "a", stack, "t1.ome.tif")
    assert_array_equal(load(last, plane=0)[0], stack[:, 0])
    holder.unlink()
    with pytest.raises(DataError, match=r"t1\.ome\.tif, which is missing"):
        load(last)
    assert list(find_movies([first, last]).values()) == [holder]
