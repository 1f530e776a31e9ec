"""ND2, CZI and LIF, as far as a test can write them. Real ones are in test_public_formats.py."""

import struct
import sys

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from cellpheno.errors import DataError


@pytest.mark.parametrize(
    ("head", "library", "reader"),
    [
        (b"\xda\xce\xbe\x0a", "nd2", "nikon"),
        (b"ZISRAWFILE", "czifile", "zeiss"),
        (b"\x70\0\0\0", "liffile", "leica"),
    ],
)
def test_a_missing_library_names_the_extra(tmp_path, load, monkeypatch, head, library, reader):
    (tmp_path / "movie").write_bytes(head)
    monkeypatch.setitem(sys.modules, library, None)
    monkeypatch.delitem(sys.modules, f"cellpheno.formats.{reader}", raising=False)
    with pytest.raises(DataError, match=r"^[^\n]*pip install 'cellpheno\[vendor\]'$"):
        load(tmp_path / "movie")


def write_czi(path, blocks):
    """`blocks` are a place, a grey tile and the second at which it was taken."""

    def segment(name, data):
        return struct.pack("<16sqq", name, len(data), len(data)) + data

    header_bytes = 32 + 80
    body, entries = b"", b""
    for place, tile, second in blocks:
        sizes = dict(zip("YX", tile.shape, strict=True))
        entry = struct.pack("<2siqiiBB4si", b"DV", 0, header_bytes + len(body), 0, 0, 0, 0, b"", 5)
        for axis in "XYTSM":
            entry += struct.pack("<4siifi", axis.encode(), place[axis], sizes.get(axis, 1), 0, 0)
        time = f"<AcquisitionTime>2024-01-01T10:00:{second:02}.0000000Z</AcquisitionTime>"
        tags = f"<METADATA><Tags>{time}</Tags></METADATA>".encode()
        head = struct.pack("<iiq", len(tags), 0, tile.size) + entry
        body += segment(b"ZISRAWSUBBLOCK", head.ljust(256, b"\0") + tags + tile.tobytes())
        entries += entry
    directory = segment(b"ZISRAWDIRECTORY", struct.pack("<i124x", len(blocks)) + entries)
    metadata = segment(b"ZISRAWMETADATA", struct.pack("<ii248x", 4, 0) + b"<a/>")
    attachments = segment(b"ZISRAWATTDIR", bytes(256))
    at = np.cumsum([header_bytes + len(body), len(directory), len(metadata)])
    header = segment(b"ZISRAWFILE", struct.pack("<ii44xqqiq", 1, 0, at[0], at[1], 0, at[2]))
    path.write_bytes(header + body + directory + metadata + attachments)


def test_a_czis_scenes_tiles_and_stamps(tmp_path, load, noise):
    pytest.importorskip("czifile")
    path, scenes = tmp_path / "e.czi", noise(2, 3, 9, 12)
    blocks = [
        (
            {"S": s, "T": t, "M": m, "Y": -40, "X": 500 * s + 6 * m},
            scenes[s, t, :, 6 * m : 6 * m + 6],
            s + (0, 10, 22)[t],
        )
        for t, s, m in np.ndindex(3, 2, 2)
    ]
    write_czi(path, blocks)
    with pytest.raises(DataError, match="--position, from 0 to 1"):
        load(path)
    frames, movie = load(path, position=1)
    assert_array_equal(frames, scenes[1])
    assert movie.ticks(3) * movie.interval_s == pytest.approx([0, 10, 22])

    write_czi(path, blocks[:6] + blocks[8:])
    with pytest.raises(DataError, match="image 1 is missing"):
        load(path, position=1)
