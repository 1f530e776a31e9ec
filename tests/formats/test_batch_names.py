"""Which movies a batch holds, and what each is called."""

from pathlib import Path

import numpy as np
import pytest
import tifffile

from cellpheno.errors import DataError
from cellpheno.formats.batch import find_movies


@pytest.fixture(autouse=True)
def inside_tmp_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def make(*names, frames=2):
    for name in names:
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        tifffile.imwrite(name, np.zeros((frames, 4, 6), "u1"))


def found(*paths):
    return {name: str(path) for name, path in find_movies([Path(p) for p in paths]).items()}


def test_numbered_frames_are_one_movie_and_numbered_stacks_are_many():
    make("all/e1.5/t1.tif", "all/e1.5/t2.tif", frames=1)
    make("all/e2.tif", "all/e3.tif")
    assert found("all") == {"e1.5": "all/e1.5", "e2": "all/e2.tif", "e3": "all/e3.tif"}


def test_stills_with_unlike_names_are_a_movie_each():
    make("all/left.tif", "all/right.tif", frames=1)
    assert list(found("all")) == ["left", "right"]


def test_unreadable_movies_are_found_and_strays_are_not():
    make("all/e1.tif")
    for name in ("e2.tif", "e3.MOV", "e4.nd2", "._e1.tif", "Thumbs.db", "e1.h5"):
        Path("all", name).write_bytes(b"II*\0")
    assert list(found("all")) == ["e1", "e2", "e3", "e4"]


def test_a_damaged_frame_does_not_split_its_movie():
    make("e/t1.tif", "e/t3.tif", frames=1)
    Path("e/t2.tif").touch()
    assert found("e") == {"e": "e"}


@pytest.mark.parametrize(
    "expected",
    [
        {"wt_e": "wt/e.tif", "rnai_e": "rnai/e.tif", "f": "wt/f.tif"},
        {"mon_wt_e": "mon/wt/e.tif", "tue_wt_e": "tue/wt/e.tif"},
        {"e_tif": "e.tif", "e_tiff": "e.tiff"},
        {"a_E": "a/E.tif", "b_e": "b/e.tif"},
        {"-n 5%: é 胚": "-n 5%: é 胚.tif"},
    ],
    ids=" ".join,
)
def test_names_in_either_order(expected):
    make(*expected.values())
    assert found(*expected.values()) == found(*reversed(expected.values())) == expected


def test_a_lengthened_name_does_not_take_anothers():
    paths = ["a/e.tif", "b/e.tif", "c/a_e.tif", "a/e.tiff"]
    make(*paths)
    assert sorted(found(*paths).values()) == sorted(paths)


def test_a_movie_given_twice_counts_once():
    make("all/e.tif")
    Path("link.tif").symlink_to("all/e.tif")
    Path("all/loop").symlink_to(".")
    assert found("all/e.tif", "all", "link.tif") == {"e": "all/e.tif"}


def test_the_current_folder_has_its_own_name(tmp_path):
    make("t1.tif", "t2.tif", frames=1)
    assert found(".") == {tmp_path.name: "."}


def test_a_path_that_cannot_be_read_does_not_stop_the_others():
    make("good.tif")
    Path("empty").mkdir()
    assert list(found("absent.tif", "good.tif", "empty")) == ["absent", "good", "empty"]


def test_nothing_to_read():
    with pytest.raises(DataError, match="holds no movie"):
        found(".")
    with pytest.raises(DataError, match=r"absent\.tif: cannot be read"):
        found("absent.tif")
