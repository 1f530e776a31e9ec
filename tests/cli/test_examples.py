import shutil
import subprocess
import zipfile
from pathlib import Path

import numpy as np
import roifile
import tifffile

from cellpheno.store.fits import read_fit
from cellpheno.store.models import BUNDLED
from cellpheno.store.movie import reading_movie
from tests.helpers import cellpheno, read_csv, shell
from tools.manual import generated

EXAMPLES = Path(__file__).parents[2] / "examples"


def test_pipe(short):
    (row,) = shell('"$@"', EXAMPLES / "pipe.sh", short, "--interval", 5).rows
    assert (row["movie"], row["frames"], row["interval_s"]) == ("short", "6", "5")


def test_loop(short, tmp_path):
    (tmp_path / "movies/a b").mkdir(parents=True)
    for number, frame in enumerate(tifffile.imread(short)[:2]):
        tifffile.imwrite(tmp_path / f"movies/a b/t{number}.tif", frame)
    shell('"$@"', EXAMPLES / "loop.sh", "movies", "out", "--pixel-size", 0.25, cwd=tmp_path).ok()
    assert {row["movie"] for row in read_csv(tmp_path / "out/events.csv")} == {"a b"}


def test_makefile_in_parallel_and_after_a_failure(short, tmp_path):
    (tmp_path / "movies").mkdir()
    shutil.copy(short, tmp_path / "movies/a.tif")
    (tmp_path / "movies/b.tif").write_bytes(short.read_bytes()[:9000])
    make = f"unset MAKEFLAGS; make -k -j 2 -f {EXAMPLES / 'lab.mk'}"
    assert shell(make, cwd=tmp_path).status != 0
    assert [path.name for path in (tmp_path / "results").iterdir()] == ["a.h5"]
    shutil.copy(short, tmp_path / "movies/b.tif")
    assert b"a.tif" not in shell(make, cwd=tmp_path).ok().out
    assert [row["movie"] for row in read_csv(tmp_path / "results/embryos.csv")] == ["a", "b"]


def test_adapt(staged, short, tmp_path):
    with reading_movie(staged / "frames.h5") as movie:
        parts = [p for p in read_fit(movie, "truth_fit")[0].parts if 62 <= p.frame < 66]
    with zipfile.ZipFile(tmp_path / "RoiSet.zip", "w") as archive:
        for number, part in enumerate(parts):
            roi = roifile.ImagejRoi.frompoints(
                part.outline + 0.5, name=part.kind, t=part.frame - 62
            )
            archive.writestr(f"{number}.roi", roi.tobytes())
    ran = shell(
        '"$@"', EXAMPLES / "adapt.sh", short, "RoiSet.zip", "out", "--steps", 5, cwd=tmp_path
    )
    assert "before, on 1 held-out" in ran.ok().err
    assert "after, on 1 held-out" in ran.err
    (row,) = read_csv(tmp_path / "out/results/embryos.csv")
    assert 0.55 < float(row["larger_area_share"]) < 0.64


def test_relabel(staged, short, tmp_path):
    movie, test = staged / "short.h5", tmp_path / "test.h5"
    cellpheno("simulate", "--interval", 600, "--pixel-size", 0.3, "-o", test).ok()
    given = (BUNDLED / "convnet.h5", movie, test, tmp_path, "--steps", 1)
    before, after = shell('"$@"', EXAMPLES / "relabel.sh", *given).ok().out.splitlines()
    assert float(before.split(b",")[-2]) < 0.05 < float(after.split(b",")[-2])
    with reading_movie(tmp_path / "labelled.h5") as labelled:
        assert len(labelled["truth_frames"]) == 6


def test_screen(tmp_path):
    rows = shell(
        '"$@"', EXAMPLES / "screen.sh", tmp_path, "--pixel-size", 0.3, "--interval", 40
    ).rows
    genes = {row["gene"]: row for row in rows}
    assert rows == read_csv(tmp_path / "results/genes.csv")
    assert genes["L4440"]["n_abnormal"] == "0"
    assert "equal_first_division:3" in genes["par-2"]["phenotypes"]
    assert "cytokinesis_failure:3" in genes["cyk-4"]["phenotypes"]


def test_slurm_script_parses():
    assert subprocess.run(["bash", "-n", EXAMPLES / "slurm.sh"]).returncode == 0


def test_api_gives_the_command_s_events(staged):
    lines = shell('python "$@"', EXAMPLES / "api.py", staged / "movie.tif").ok().out.decode()
    rows = shell("cellpheno measure $1 --table events", staged / "fit.h5").rows
    assert np.array_equal(
        [line.split()[3] for line in lines.splitlines()], [r["frame"] or "None" for r in rows]
    )


def test_manual_pages_and_the_table_of_traits_are_up_to_date():
    pages = generated()
    assert {path for path in pages if path.parent.name == "man"} == set(
        EXAMPLES.parent.glob("man/*")
    )
    for path, text in pages.items():
        assert path.read_text("utf-8") == text, f"{path.name} is stale: run `make man`"
