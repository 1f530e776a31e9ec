import errno
import fcntl
import random
import shutil
import subprocess
import time

import pytest

from cellpheno.store.models import BUNDLED
from tests.helpers import cellpheno, shell


@pytest.mark.parametrize("link", ["same", "symlink_to", "hardlink_to"])
def test_the_input_is_never_the_output(short, tmp_path, link):
    source, output = shutil.copy(short.with_suffix(".h5"), tmp_path / "in.h5"), tmp_path / "out.h5"
    if link == "same":
        output = source
    else:
        getattr(output, link)(source)
    cellpheno("preprocess", source, "-o", output, "--force").refused(2, "also an input")
    assert source.read_bytes() == short.with_suffix(".h5").read_bytes()


def test_a_frame_of_the_input_folder_is_never_the_output(short, tmp_path):
    frame = shutil.copy(short, tmp_path / "t1.tif")
    cellpheno("extract", tmp_path, "-o", frame, "--force").refused(2, "also an input")


@pytest.mark.parametrize(
    ("command", "name"),
    [("fit", "out.h5"), ("measure", "out.csv"), ("export", "out.tif"), ("report", "out.html")],
)
def test_only_our_own_output_or_an_empty_file_is_replaced(staged, tmp_path, command, name):
    output = tmp_path / name
    arguments = (command, staged / "fit.h5", "-o", output)
    output.touch()
    cellpheno(*arguments).ok()
    cellpheno(*arguments).ok()
    output.write_text("my notes")
    cellpheno(*arguments).refused(1, name, "--force")
    assert output.read_text() == "my notes"
    cellpheno(*arguments, "--force").ok()
    assert output.read_bytes() != b"my notes"


def test_a_model_and_an_annotated_table_are_kept(staged, tmp_path):
    model = shutil.copy(BUNDLED / "ebm.h5", tmp_path / "model.h5")
    cellpheno("preprocess", staged / "frames.h5", "-o", model).refused(1, "--force")
    table = tmp_path / "embryos.csv"
    table.write_bytes(cellpheno("measure", staged / "fit.h5").out.replace(b"\n", b",notes\n"))
    cellpheno("measure", staged / "fit.h5", "-o", table).refused(1, "--force")


@pytest.mark.parametrize(
    "command", ["extract $1/movie.tif", "fit $1/classes.h5", "export $1/fit.h5"]
)
def test_a_full_disk_leaves_the_old_output(staged, tmp_path, command):
    output = tmp_path / "out.tif"
    output.write_text("old")
    ran = shell(f"ulimit -f 100; cellpheno {command} --force -o out.tif", staged, cwd=tmp_path)
    ran.refused(1, "cannot be written")
    assert list(tmp_path.iterdir()) == [output]
    assert output.read_text() == "old"


def test_a_missing_folder_is_found_before_any_work(short, tmp_path):
    cellpheno("extract", short, "-o", tmp_path / "no/out.h5").refused(1, "no/out.h5")


def test_a_file_that_is_locked_or_cannot_be_is_still_read(short, tmp_path):
    with short.with_suffix(".h5").open("rb") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX)
        except OSError as error:
            assert error.errno == errno.ENOLCK
        shell("cellpheno preprocess $1 -o $2", file.name, tmp_path / "out.h5").ok()
    assert (tmp_path / "out.h5").stat().st_size > 0


def test_a_kill_at_any_moment_leaves_no_partial_file(staged, tmp_path):
    """The moments are spread over the time from the draft's appearance to the stage's end."""
    stages = {"extract": "movie.tif", "preprocess": "frames.h5", "measure": "fit.h5"}
    slow = [("fit", "classes.h5"), ("ebm clean", "probs.h5"), ("convnet apply", "image.h5")]
    stages = [*stages.items()] * 16 + slow
    rng, before, unfinished = random.Random(0), {p: p.read_bytes() for p in staged.iterdir()}, {}
    for number, (stage, source) in enumerate(stages):
        folder = tmp_path / str(number)
        folder.mkdir()
        command = ["cellpheno", *stage.split(), staged / source, "-o", folder / "out.h5"]
        with subprocess.Popen(command) as process:
            while not any(folder.iterdir()) and process.poll() is None:
                time.sleep(0.002)
            time.sleep(rng.uniform(0, 0.25) ** 2 * 3)
            process.kill()
        if (folder / "out.h5").exists():
            assert f"\n{stage} ".encode() in cellpheno("info", folder / "out.h5").ok().out
        else:
            unfinished[stage] = command[1:]
    assert unfinished
    for again in unfinished.values():
        cellpheno(*again).ok()
    assert all(path.read_bytes() == content for path, content in before.items())
