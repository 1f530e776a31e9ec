"""What an export replaces, and what it leaves."""

import errno
import zipfile

import pytest
from PIL import Image

from cellpheno.formats import ctc
from tests.helpers import cellpheno


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.mark.parametrize("name", ["a.zip", "a.png", "a.ome.tif", "a.geff", "01_RES"])
def test_our_own_export_is_replaced(movies, tmp_path, name):
    inodes = set()
    for _ in range(2):
        cellpheno("export", movies / "fit.h5", "-o", tmp_path / name).ok()
        inodes.add((tmp_path / name).stat().st_ino)
    assert len(inodes) == 2 and [path.name for path in tmp_path.iterdir()] == [name]


def test_another_s_file_needs_force(movies, tmp_path):
    Image.new("L", (4, 4)).save(tmp_path / "a.png")
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("mine.roi", "")
    before = contents(tmp_path)
    for path in before:
        cellpheno("export", movies / "fit.h5", "-o", path).refused(1, path, "--force")
    assert contents(tmp_path) == before
    cellpheno("export", movies / "fit.h5", "-o", tmp_path / "a.zip", "--force").ok()


def test_a_folder_with_another_s_file_is_never_replaced(movies, tmp_path):
    ours, theirs = tmp_path / "ours", tmp_path / "theirs"
    ours.mkdir()
    cellpheno("export", movies / "fit.h5", "-o", ours).ok()
    for folder, name in ((ours, "notes.txt"), (theirs, "res_track.txt")):
        folder.mkdir(exist_ok=True)
        (folder / name).write_text("mine")
        before = contents(tmp_path)
        cellpheno("export", movies / "fit.h5", "-o", folder, "--force").refused(1, folder, name)
        assert contents(tmp_path) == before


def test_an_edited_folder_needs_force(movies, tmp_path):
    cellpheno("export", movies / "fit.h5", "-o", folder := tmp_path / "a").ok()
    (folder / "res_track.txt").write_text("1 0 0 0")
    cellpheno("export", movies / "fit.h5", "-o", folder).refused(1, "res_track.txt", "--force")
    cellpheno("export", movies / "fit.h5", "-o", folder, "--force").ok()
    assert len((folder / "res_track.txt").read_text().splitlines()) == 7


def test_a_full_disk_leaves_the_earlier_folder(movies, tmp_path, monkeypatch):
    cellpheno("export", movies / "fit.h5", "-o", tmp_path / "a").ok()
    before, write = contents(tmp_path), ctc.write_label_tiff

    def filling(path, *arguments, **options):
        if path.name == "mask005.tif":
            raise OSError(errno.ENOSPC, "No space left on device")
        write(path, *arguments, **options)

    monkeypatch.setattr(ctc, "write_label_tiff", filling)
    cellpheno("export", movies / "fit.h5", "-o", tmp_path / "a").refused(1, "No space")
    assert contents(tmp_path) == before


@pytest.mark.parametrize(
    ("options", "status", "word"),
    [
        ("-o a.xyz", 2, ".geff"),
        ("--what frames -o a.zip", 2, ".tif"),
        ("--what classes -o a", 2, ".zip"),
        ("--what outlines -o a.tif", 2, ".zip"),
        ("-o .", 2, "working folder"),
        ("-o absent/a", 1, "absent/a"),
    ],
)
def test_refusals(movies, tmp_path, monkeypatch, options, status, word):
    monkeypatch.chdir(tmp_path)
    cellpheno("export", movies / "fit.h5", *options.split()).refused(status, word)
    assert not list(tmp_path.iterdir())


def test_rois_cross_a_pipe(movies, tmp_path):
    cellpheno("export", movies / "fit.h5", "-o", tmp_path / "a.zip").ok()
    piped = cellpheno("export", movies / "fit.h5", "--what", "outlines").ok().out
    assert piped == (tmp_path / "a.zip").read_bytes()
