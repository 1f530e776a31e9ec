import shutil

import h5py
import pytest
import torch

from cellpheno.store.models import BUNDLED
from tests.helpers import cellpheno, shell


@pytest.mark.parametrize(
    "command",
    ["preprocess", "convnet apply", "convnet train", "ebm clean", "ebm train", "fit", "run"],
)
def test_a_gpu_that_is_not_there_is_an_error(staged, tmp_path, command):
    device = f"cuda:{torch.cuda.device_count()}"
    ran = cellpheno(*command.split(), staged / "probs.h5", "--device", device, "-o", tmp_path / "x")
    ran.refused(2, device, "GPU")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "arguments",
    [
        "extract x.tif --interval 0",
        "extract x.tif --pixel-size nan",
        "extract x.tif --frames 1-5",
        "fit x.h5 --anterior left",
        "fit x.h5 --device gpu",
        "label x.h5",
        "label x.h5 --masks m.tif",
        "simulate --scenario happy",
        "export x.h5 --what cells -o x.mp4",
        "nonsense",
    ],
)
def test_bad_usage_is_one_line_and_status_2(arguments):
    cellpheno(*arguments.split()).refused(2)


@pytest.mark.parametrize("command", ["extract", "preprocess", "fit", "measure", "export"])
@pytest.mark.parametrize("content", [None, b"", b"not a movie at all"])
def test_bad_input_is_named_and_leaves_no_output(tmp_path, command, content):
    if content is not None:
        (tmp_path / "in.dat").write_bytes(content)
    cellpheno(command, tmp_path / "in.dat", "-o", tmp_path / "out.tif").refused(1, "in.dat")
    assert {path.name for path in tmp_path.iterdir()} <= {"in.dat"}


def test_a_model_is_not_a_movie_nor_the_reverse(staged):
    cellpheno("fit", BUNDLED / "convnet.h5").refused(1, "is a network model")
    cellpheno("extract", BUNDLED / "ebm.h5").refused(1, "is an EBM model")
    image = staged / "image.h5"
    cellpheno("convnet", "apply", image, "--model", image).refused(1, "is a movie")
    cellpheno("convnet", "apply", image, "--model", BUNDLED / "ebm.h5").refused(1, "an EBM")


def test_foreign_newer_and_linking_files_are_named_for_what_they_are(short, tmp_path):
    with h5py.File(tmp_path / "foreign.h5", "w") as file:
        file["data"] = [1, 2]
    cellpheno("preprocess", tmp_path / "foreign.h5").refused(1, "another tool's")
    for name in ("newer.h5", "linking.h5"):
        shutil.copy(short.with_suffix(".h5"), tmp_path / name)
    with h5py.File(tmp_path / "newer.h5", "r+") as file:
        file.attrs["format_version"] = 99
    cellpheno("preprocess", tmp_path / "newer.h5").refused(1, "version 99", "upgrade")
    with h5py.File(tmp_path / "linking.h5", "r+") as file:
        file["more"] = h5py.ExternalLink(tmp_path / "foreign.h5", "data")
    cellpheno("preprocess", tmp_path / "linking.h5").refused(1, "never followed")


def test_a_failure_upstream_is_explained_downstream(tmp_path):
    ran = shell("cellpheno extract none.tif | cellpheno preprocess -o out.h5", cwd=tmp_path)
    ran.refused(1, "none.tif", "the stage before")
    assert not list(tmp_path.iterdir())


def test_a_reader_that_stops_early_gets_no_complaint(staged):
    ran = shell("cellpheno extract $1 | head -c 8", staged / "movie.tif")
    assert (ran.out, ran.err) == (b"\x89HDF\r\n\x1a\n", "")


def test_a_failed_write_to_standard_output_is_an_error(staged):
    shell("cellpheno measure $1 >/dev/full", staged / "fit.h5").refused(1, "standard output")


def test_a_terminal_gets_no_hdf5(short):
    script = "import pty, sys; sys.exit(pty.spawn(['cellpheno', 'extract', sys.argv[1]]) >> 8)"
    ran = shell('python -c "$1" "$2"', script, short)
    assert ran.status == 2
    assert b"give -o FILE" in ran.out
