import os
import shutil
import signal
import subprocess
import time

import numpy as np
import pytest
import tifffile

from tests.helpers import cellpheno, read_csv, shell

TABLES = ("embryos.csv", "events.csv", "objects.csv")


@pytest.fixture
def movies(short, tmp_path):
    folder = tmp_path / "movies"
    folder.mkdir()
    for number in range(6):
        shutil.copy(short, folder / f"m{number}.tif")
    return folder


def stamps(folder):
    return {path.name: path.stat().st_mtime_ns for path in folder.glob("*.h5")}


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_each_movie_gets_a_status_and_a_rerun_does_only_what_is_stale(short, tmp_path):
    movies, out = tmp_path / "movies", tmp_path / "out"
    movies.mkdir()
    shutil.copy(short, movies / "good.tif")
    (movies / "cut.tif").write_bytes(short.read_bytes()[:50_000])
    noise = np.random.default_rng(0).integers(90, 110, (5, 200, 200), np.uint8)
    tifffile.imwrite(movies / "empty.tif", noise, photometric="minisblack")
    ran = cellpheno("run", movies, "-o", out, "-j", 1)
    assert ran.status == 1
    assert "cut.tif" in ran.err
    rows = {row["movie"]: row for row in read_csv(out / "embryos.csv")}
    assert (rows["cut"]["status"], rows["empty"]["status"]) == ("unreadable", "no_embryo")
    assert 45 < float(rows["good"]["length_um"]) < 60

    first, table = stamps(out), (out / "embryos.csv").read_bytes()
    assert "0 analysed, 2 up to date, 1 failed" in cellpheno("run", movies, "-o", out, "-j", 1).err
    assert (stamps(out), (out / "embryos.csv").read_bytes()) == (first, table)
    shutil.copy(short, movies / "cut.tif")
    os.utime(movies / "empty.tif", (1, 1))
    assert "2 analysed, 1 up to date" in cellpheno("run", movies, "-o", out, "-j", 1).ok().err
    cellpheno("run", movies, "-o", out, "-j", 1, "--interval", 5).ok()
    assert {row["interval_s"] for row in read_csv(out / "embryos.csv")} == {"5"}


def test_awkward_names_work_and_none_replaces_another(short, tmp_path):
    names = ["a/e1.tif", "b/e1.tif", "a/-x 100% é:胚.tif", "a/=cmd().tif"]
    for name in names:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        shutil.copy(short, tmp_path / name)
    cellpheno("run", *(tmp_path / name for name in names), "-o", tmp_path / "out", "-j", 1).ok()
    found = [row["movie"] for row in read_csv(tmp_path / "out/embryos.csv")]
    assert found == ["a_e1", "b_e1", "'-x 100% é:胚", "'=cmd()"]
    assert (tmp_path / "out/report.html").read_text("utf-8").count('id="player-') == 4


def test_the_sheet_calibrates_each_movie(movies, tmp_path):
    sheet = tmp_path / "samples.csv"
    sheet.write_text("Movie;Pixel size (nm);Interval\nm0.tif;260;7,5\nM1;;\n")
    cellpheno(
        "run", movies / "m0.tif", movies / "m1.tif", "--samples", sheet, "-o", tmp_path, "-j", 1
    ).ok()
    rows = read_csv(tmp_path / "embryos.csv")
    assert [(r["pixel_size_um"], r["interval_s"]) for r in rows] == [
        ("0.26", "7.5"),
        ("0.25", "20"),
    ]


def test_an_interrupted_batch_goes_on_to_the_same_tables(movies, tmp_path):
    cellpheno("run", movies, "-o", tmp_path / "whole", "-j", 1).ok()
    out = tmp_path / "out"
    command = ["cellpheno", "run", movies, "-o", out, "-j", "2"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, start_new_session=True) as process:
        wait_for(lambda: stamps(out))
        os.killpg(process.pid, signal.SIGINT)
        assert b"Traceback" not in process.communicate()[1]
    assert process.returncode == 130
    done = stamps(out)
    shell('cellpheno run "$1" -o "$2" -j 2', movies, out).ok()
    assert done.items() <= stamps(out).items()
    for table in TABLES:
        assert (out / table).read_bytes() == (tmp_path / "whole" / table).read_bytes()


def test_a_process_that_dies_costs_only_its_movie(movies, tmp_path):
    psutil = pytest.importorskip("psutil")
    with subprocess.Popen(
        ["cellpheno", "run", movies, "-o", tmp_path / "out", "-j", "2"]
    ) as process:

        def workers():
            children = psutil.Process(process.pid).children()
            return [child for child in children if "spawn_main" in " ".join(child.cmdline())]

        wait_for(workers)
        workers()[0].kill()
    assert process.returncode == 1
    statuses = [row["status"] for row in read_csv(tmp_path / "out/embryos.csv")]
    assert (len(statuses), statuses.count("failed")) == (6, 1)


def test_a_cluster_that_loses_a_worker_gives_the_local_tables(movies, tmp_path):
    distributed = pytest.importorskip("distributed")
    cellpheno("run", movies, "-o", tmp_path / "local", "-j", 1).ok()
    card, out = tmp_path / "scheduler.json", tmp_path / "out"
    common = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    common += ["--scheduler-file", card]
    worker = ["dask", "worker", *common, "--nthreads", "1", "--no-nanny"]
    commands = (["dask", "scheduler", *common, "--port", "0"], worker, worker)
    processes = [subprocess.Popen(each, cwd=tmp_path) for each in commands]
    try:
        with distributed.Client(scheduler_file=card, timeout=60) as client:
            client.wait_for_workers(2, timeout=60)
            address = client.scheduler.address
            run = ["cellpheno", "run", movies, "-o", out, "--scheduler", address, "--threads", "1"]
            processes.append(subprocess.Popen(run))
            wait_for(lambda: sum(map(bool, client.processing().values())) == 2)
        processes[1].kill()
        assert processes[-1].wait(120) == 0
    finally:
        for process in processes:
            process.kill()
            process.wait()
    for table in TABLES:
        assert (out / table).read_bytes() == (tmp_path / "local" / table).read_bytes()


def test_the_row_of_another_folder_s_movie_is_not_used(movies, tmp_path):
    (tmp_path / "s.csv").write_text("movie,interval\nelsewhere/m0.tif,5\nmovies/m0.tif,7\n")
    cellpheno("run", movies / "m0.tif", "--samples", tmp_path / "s.csv", "-o", tmp_path).ok()
    assert read_csv(tmp_path / "embryos.csv")[0]["interval_s"] == "7"


def test_a_given_anterior_outlives_a_rerun(movies, tmp_path):
    cellpheno("run", movies / "m0.tif", "-o", tmp_path).ok()
    (row,) = read_csv(tmp_path / "embryos.csv")
    point = f"{row['anterior_x_px']},{row['anterior_y_px']}"
    cellpheno("run", movies / "m0.tif", "--anterior", point, "-o", tmp_path).ok()
    for options in ((), ("--interval", 19)):
        cellpheno(
            "run", movies / "m0.tif", movies / "m1.tif", *options, "-j", 1, "-o", tmp_path
        ).ok()
        cues = [each["anterior_cue"] for each in read_csv(tmp_path / "embryos.csv")]
        assert cues == ["given", row["anterior_cue"]]


def test_the_report_of_run_is_that_of_report(movies, tmp_path):
    cellpheno("run", movies / "m0.tif", movies / "m1.tif", "-j", 1, "-o", tmp_path).ok()
    page = (tmp_path / "report.html").read_bytes()
    assert page.count(b'id="player-') == 2
    assert page == cellpheno("report", tmp_path).ok().out
