"""The server, and the files that hold a person's edits."""

import os
import shutil
import socket

import h5py
import numpy as np
import pytest

from cellpheno import classes, polygon
from cellpheno.errors import DataError
from cellpheno.preprocess.method import Preprocessing
from cellpheno.stages.examples import read_examples
from cellpheno.store import journal
from cellpheno.store.fits import read_fit
from cellpheno.store.movie import reading_movie
from tests.helpers import cellpheno, read_csv

SQUARE = [[100, 80], [116, 80], [116, 96], [100, 96]]


def with_nucleus(server, frame):
    shapes = [*server.shapes(frame).values(), {"kind": "nucleus", "name": "K9", "points": SQUARE}]
    server.act("draw", frame=frame, shapes=shapes)


def entries(path):
    with reading_movie(path) as movie:
        return journal.values(movie.entries)


def test_only_its_own_page_gets_in_and_bad_edits_are_refused(editor, staged, short, tmp_path):
    out = tmp_path / "out.h5"
    server = editor(staged / "short.h5", out)
    root, own = f"/{server.token}/", f"127.0.0.1:{server.port}"
    edit = {"revision": 0, "frame": 0, "shapes": []}
    for path in ("/", "/state", f"/{server.token[:-1]}/state", "//state"):
        assert server.send(path)[0] == server.send(path, edit)[0] == 403
    assert server.send(root, Host=f"other.invalid:{server.port}")[0] == 403
    for origin in ("http://other.invalid", "null", "http://127.0.0.1:1"):
        assert server.send(f"{root}draw", edit, Origin=origin)[0] == 403
    assert server.send(f"{root}draw", edit, **{"Content-Type": "text/plain"})[0] == 415
    for path in ("../server.py", "index.html", str(out), "picture/6", "frame/-1"):
        assert server.send(root + path)[0] == 404
    assert server.send(root, Origin=f"http://{own}")[0] == 200
    assert server.send(root, Host="localhost:9", Origin="http://localhost:9")[0] == 200  # a tunnel

    def cell(points, name="C1"):
        return server.attempt(
            "draw", frame=0, shapes=[{"kind": "cell", "name": name, "points": points}]
        )

    assert "too small" in cell([[1, 1], [2, 1], [2, 2]])[1]
    assert "cross itself" in cell([[0, 0], [150, 90], [150, 0], [0, 50]])[1]
    assert "outside" in cell([[0, 0], [1e9, 0], [0, float("nan")]])[1]
    assert "no name" in cell(SQUARE, "<b>")[1]
    assert "no frame 6" in server.attempt("revert", frame=6)[1]
    assert "another tab" in server.attempt("draw", **edit | {"revision": 7})[1]
    assert server.attempt("_frame", frame=0)[0] == 400
    assert entries(out) == {}

    # Another command may replace a file that holds no edits, and the editor must notice.
    cellpheno("extract", short, "-o", out).ok()
    assert "was replaced" in cell(SQUARE)[1]
    out.unlink()
    assert cell(SQUARE) == (200, None)
    assert [*entries(out)] == ["frame/0"]


def test_a_killed_editor_loses_nothing_and_goes_on(editor, staged, late, frame_of, tmp_path):
    source, out, furrow = late, tmp_path / "out.h5", frame_of(late, "furrow", "P1")
    original = source.read_bytes()
    server = editor(source, out)
    written = out.stat()
    with_nucleus(server, 2)
    with_nucleus(server, 3)
    server.move("furrow", "P1", furrow + 1)
    server.kill()
    assert os.path.samestat(written, out.stat()) and out.stat().st_size == written.st_size
    with h5py.File(out) as h5:
        assert b'"K9"' in h5["edits"][()].tobytes()
    with pytest.raises(DataError, match="lacks its latest edits"), reading_movie(out) as movie:
        read_fit(movie)

    (before,), (after,) = (cellpheno("measure", path).rows for path in (source, out))
    assert float(after["ab_p1_asynchrony_s"]) == float(before["ab_p1_asynchrony_s"]) + 20
    kept = out.read_bytes()
    for command in (["fit", source], ["measure", source], ["label", source, "--from-fit"]):
        cellpheno(*command, "-o", out).refused(1, out, "edits", "--force")
    cellpheno("extract", staged / "movie.tif", "--frames", "5:9", "-o", tmp_path / "other.h5").ok()
    cellpheno("label", "--edit", tmp_path / "other.h5", "-o", out).refused(1, "another movie")
    cellpheno("label", "--edit", out, "-o", out).refused(2, "never changed")
    assert out.read_bytes() == kept

    cellpheno("fit", out, "-o", tmp_path / "refit.h5").ok()
    with reading_movie(tmp_path / "refit.h5") as movie:
        assert movie["truth"][3, 88, 108] == classes.NUCLEUS
        found = [p for p in read_fit(movie)[0].parts if polygon.area(p.outline) == 256]
    assert [(part.frame, part.label) for part in found] == [(f, found[0].label) for f in (2, 3)]

    server = editor(source, out)
    assert "K9" in server.shapes(2)
    server.act("revert", frame=3)
    server.process.terminate()
    server.process.wait()
    with h5py.File(out) as ours, h5py.File(source) as theirs:
        assert ours["truth"][2, 88, 108] == classes.NUCLEUS != theirs["truth"][2, 88, 108]
        assert np.array_equal(ours["truth"][3], theirs["truth"][3])
        assert ours["edits"].size < 2**16
    assert source.read_bytes() == original
    cellpheno("measure", source, "-o", out, "--force").ok()
    assert entries(out) == {}


def test_a_line_cut_short_is_dropped_and_other_damage_is_an_error(tmp_path):
    path = tmp_path / "log.h5"
    with h5py.File(path, "w") as h5:
        journal.write_entries(h5, {"a": (1, "first")}, 200)
    log = journal.Journal(path)
    assert log.append({"a": (2, None)}) and log.append({"b": (3, "second")})
    assert not log.append({"c": (4, "x" * 200)})

    def read(back, damage):
        log.file.seek(log.at - back)
        log.file.write(damage)
        with h5py.File(path) as h5:
            return journal.read_entries(h5)

    assert read(0, b"") == {"a": (2, None), "b": (3, "second")}
    assert read(4, bytes(4)) == {"a": (2, None)}
    with pytest.raises(DataError, match="damaged"):
        read(33, b"?")
    log.file.close()


def test_corrections_reach_a_batch_and_outlive_its_reruns(editor, staged, tmp_path):
    movie, results = tmp_path / "e.h5", tmp_path / "results"
    cellpheno("extract", staged / "movie.tif", "--frames", "38:58", "-o", movie).ok()

    def run(*options):
        return cellpheno("run", movie, "-o", results, "--jobs", 1, *options)

    def table(name):
        return read_csv(results / f"{name}.csv")

    run().ok()
    (before,), own = table("embryos"), results / "corrected" / "e.h5"
    server = editor(results / "e.h5", own)
    with h5py.File(own) as h5:
        assert not {"frames", "image", "probs"} & h5.keys()
    assert server.send(f"/{server.token}/picture/3")[1].startswith(b"\xff\xd8")
    server.act("draw", frame=15, shapes=[*server.shapes(15).values()])
    middle = polygon.centre(np.array(server.shapes(0)["C1"]["points"]))
    server.act("split", frame=0, stroke=[(middle - 9).tolist(), (middle + 9).tolist()], kind="cell")
    assert "C2" in server.shapes(0)
    server.act("merge", frame=0, point=middle.tolist(), kind="cell")
    assert "C2" not in server.shapes(0)
    server.act("anterior", embryo=0, frame=0, point=server.get("frame/0")["eggs"][0]["poles"][1])
    server.act("refit")
    assert server.get("state")["embryos"][0]["numbers"]["anterior_cue"] == "given"
    for _ in range(3):
        server.act("undo")
    server.finish()
    cellpheno("fit", own, "-o", tmp_path / "refit.h5").ok()
    for path in (own, tmp_path / "refit.h5"):  # though the fit's evidence was not kept
        (row,) = cellpheno("measure", path).rows
        assert {key for key in row if row[key] != before[key]} <= {"status", "confidence"}

    assert "up to date" not in run().ok().err
    assert "corrected" in table("embryos")[0]["status"]
    assert b"corrected" in (results / "report.html").read_bytes()
    assert "1 up to date" in run("--no-report").ok().err
    shutil.rmtree(own.parent)
    run("--interval", 19, "--no-report").ok()
    assert {row["frame"] for row in table("objects") if row["status"] == "corrected"} == {"15"}

    kept = (results / "e.h5").read_bytes()
    failed = run("--frames", "2:", "--no-report")
    assert (failed.status, table("embryos")[0]["status"]) == (1, "failed")
    assert "edits of other frames" in failed.err
    assert (results / "e.h5").read_bytes() == kept

    (examples,), _, _ = read_examples([results / "e.h5"], Preprocessing())
    cellpheno("preprocess", movie, "-o", tmp_path / "image.h5").ok()
    with h5py.File(tmp_path / "image.h5") as h5:
        assert [image.tolist() for image in examples.images] == [h5["image"][15].tolist()]
    assert examples.counts[classes.NUCLEUS] > 100


def test_the_fit_becomes_truth_where_it_is_sure(staged, frame_of, tmp_path):
    source, out = shutil.copy(staged / "fit.h5", tmp_path), tmp_path / "out.h5"
    furrowed = frame_of(source, "division", "P0") - 2
    with h5py.File(source, "r+") as h5:
        status = h5["fit/embryo_1/frame_status"][()].astype("S20")
        status[20] = "faint_wall"
        del h5["fit/embryo_1/frame_status"]
        h5["fit/embryo_1/frame_status"] = status
        true = h5["truth"][()]
    done = cellpheno("label", source, "--from-fit", "--at", f"20,{furrowed},65", "-o", out).ok()
    assert "in doubt: 20" in done.err
    with h5py.File(out) as h5:
        assert h5["truth_frames"][()].tolist() == [furrowed, 65]
        truth = h5["truth"][()]
    assert np.mean(truth[65] == true[65]) > 0.96
    taught = truth[furrowed][true[furrowed] == classes.WALL]
    assert np.mean(taught == classes.UNLABELLED) > 0.02  # the open furrow
    cellpheno("label", source, "--from-fit", "--at", 20, "-o", out).refused(1, "sure of none")
    cellpheno("label", source, "--from-fit", "--at", 900, "-o", out).refused(1, "no frame 900")
    cellpheno("label", staged / "probs.h5", "--from-fit", "-o", out).refused(1, "cellpheno fit")


def test_bad_usage(staged, tmp_path):
    source, out = staged / "fit.h5", tmp_path / "out.h5"
    cellpheno("label", "--edit", source).refused(2, "-o FILE")
    cellpheno("label", "--edit", source, "--from-fit", "-o", out).refused(2, "only --port")
    cellpheno("label", source, "--from-fit", "--port", 1234, "-o", out).refused(2, "--edit")
    cellpheno("label", "--edit", staged / "movie.tif", "-o", out).refused(1, "extract")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        cellpheno("label", "--edit", source, "--port", port, "-o", out).refused(2, port, "another")
    assert not out.exists()
