import json

import h5py
import imageio_ffmpeg
import numpy as np
import pytest
import tifffile

from tests.helpers import cellpheno, read_csv, shell


def test_the_pipe_and_run_give_the_same_tables(staged, tmp_path):
    pipe = shell(
        "cellpheno extract $1 | cellpheno preprocess | cellpheno convnet apply | "
        "cellpheno ebm clean | cellpheno fit | tee $2 | cellpheno measure",
        staged / "movie.tif",
        tmp_path / "fit.h5",
    )
    cellpheno("run", staged / "movie.tif", "-o", tmp_path / "run").ok()
    assert pipe.ok().out == (tmp_path / "run/embryos.csv").read_bytes()
    assert pipe.err == ""
    (row,) = pipe.rows
    assert (row["status"], row["verdict"], row["anterior_cue"]) == ("ok", "normal", "pronuclei")
    for table in ("events", "objects"):
        written = (tmp_path / f"run/{table}.csv").read_bytes()
        assert cellpheno("measure", tmp_path / "fit.h5", "--table", table).out == written
        assert cellpheno("measure", tmp_path / "run/movie.h5", "--table", table).out == written


def test_the_bundled_models_recover_the_simulator_s_truth(staged):
    scores = {
        (r["metric"], r["of"]): r["value"] for r in cellpheno("score", staged / "fit.h5").rows
    }
    assert float(scores["pixel_error", "three_classes"]) < 0.025
    assert float(scores["named_iou", "cell"]) > 0.9
    assert float(scores["object_f1", "nucleus"]) > 0.9
    for cell in ("P0", "AB", "P1"):
        for event in ("nebd", "furrow", "division"):
            assert abs(float(scores["event_error_frames", f"{event} {cell}"])) <= 2


def test_run_s_file_is_at_most_half_the_raw_movie_and_still_gives_an_overlay(staged, tmp_path):
    cellpheno("run", staged / "movie.tif", "-o", tmp_path, "--no-report").ok()
    frames = tifffile.imread(staged / "movie.tif")
    assert (tmp_path / "movie.h5").stat().st_size <= frames.nbytes / 2
    assert not (tmp_path / "report.html").exists()
    cellpheno("export", tmp_path / "movie.h5", "-o", tmp_path / "overlay.mp4").ok()
    assert imageio_ffmpeg.count_frames_and_secs(tmp_path / "overlay.mp4")[0] == len(frames)


@pytest.mark.parametrize(
    ("what", "kinds"), [("cells", {"cell"}), ("nuclei", {"nucleus", "spindle"})]
)
def test_exported_labels_are_those_of_the_objects_table(staged, tmp_path, what, kinds):
    cellpheno("export", staged / "fit.h5", "--what", what, "-o", tmp_path / "labels.tif").ok()
    labels = tifffile.imread(tmp_path / "labels.tif")
    assert labels.shape == tifffile.imread(staged / "movie.tif").shape
    rows = cellpheno("measure", staged / "fit.h5", "--table", "objects").rows
    rows = [row for row in rows if row["kind"] in kinds]
    assert len(rows) == sum(len(np.unique(frame)) - 1 for frame in labels)
    for row in (row for row in rows[::7] if row["kind"] != "spindle"):
        y, x = np.nonzero(labels[int(row["frame"])] == int(row["label"]))
        assert (x.mean(), y.mean()) == pytest.approx(
            (float(row["x_px"]), float(row["y_px"])), abs=0.6
        )
        assert len(x) * 0.25**2 == pytest.approx(float(row["area_um2"]), rel=0.04, abs=0.6)


@pytest.mark.parametrize("stage", ["probs", "classes"])
def test_classes_are_exported_in_the_source_s_pixels(staged, tmp_path, stage):
    cellpheno("export", staged / f"{stage}.h5", "-o", tmp_path / "classes.tif").ok()
    with h5py.File(staged / "frames.h5") as file:
        assert np.mean(tifffile.imread(tmp_path / "classes.tif") == file["truth"][()]) > 0.94


def test_running_a_stage_again_drops_what_came_from_its_old_result(staged, tmp_path):
    cellpheno("convnet", "apply", staged / "fit.h5", "-o", tmp_path / "again.h5").ok()
    cellpheno("convnet", "apply", staged / "fit.h5", "--as", "m2", "-o", tmp_path / "both.h5").ok()
    with h5py.File(tmp_path / "again.h5") as again, h5py.File(tmp_path / "both.h5") as both:
        assert {"probs", "truth"} <= set(again)
        assert not {"classes", "fit"} & set(again)
        assert {"probs", "probs_m2", "fit"} <= set(both)


def test_apply_preprocesses_where_needed_and_refuses_another_preprocessing(short, tmp_path):
    frames, image = short.with_suffix(".h5"), tmp_path / "image.h5"
    cellpheno("convnet", "apply", frames, "-o", tmp_path / "probs.h5").ok()
    history = json.loads(cellpheno("info", tmp_path / "probs.h5", "--json").out)["history"]
    assert [entry["stage"] for entry in history] == ["extract", "preprocess", "convnet apply"]
    assert len(history[-1]["model"]) == 64
    cellpheno("preprocess", frames, "--method", "shifted-difference", "-o", image).ok()
    cellpheno("convnet", "apply", image).refused(1, image, "--method contrast")


def test_a_stage_names_the_one_that_must_come_first(staged):
    cellpheno("ebm", "clean", staged / "frames.h5").refused(1, "frames.h5", "convnet apply")
    cellpheno("measure", staged / "classes.h5").refused(1, "classes.h5", "cellpheno fit")


def test_tables_are_stored_in_an_h5_output(staged, tmp_path):
    cellpheno("measure", staged / "fit.h5", "-o", tmp_path / "tables.h5").ok()
    cellpheno("measure", staged / "fit.h5", "-o", tmp_path / "embryos.csv").ok()
    (row,) = read_csv(tmp_path / "embryos.csv")
    with h5py.File(tmp_path / "tables.h5") as file:
        assert file["tables/embryos/length_um"][0] == pytest.approx(
            float(row["length_um"]), abs=0.01
        )
        assert b"division" in file["tables/events/event"][()]


def test_info_says_what_is_unknown(tmp_path):
    tifffile.imwrite(
        tmp_path / "plain.tif", np.zeros((5, 20, 30), np.uint8), photometric="minisblack"
    )
    ran = shell("cellpheno extract - < $1 | cellpheno info --json", tmp_path / "plain.tif")
    summary = json.loads(ran.ok().out)
    assert (summary["pixel_size_um"], summary["interval_s"], summary["frames"]) == (None, None, 5)


def test_every_other_frame_doubles_the_interval(short):
    ran = shell("cellpheno extract $1 --frames ::2 --interval 7 | cellpheno info --json", short)
    assert json.loads(ran.ok().out)["interval_s"] == 14


@pytest.mark.parametrize("command", ["--help", "convnet apply --help", "info $1", "measure $1"])
def test_light_commands_do_not_import_torch(staged, command):
    ran = shell(f"python -X importtime -m cellpheno {command}", staged / "fit.h5").ok()
    assert "| typer" in ran.err
    assert "torch" not in ran.err


def test_a_result_tells_how_its_frames_were_made_and_in_what_precision(short, tmp_path):
    denoised = tmp_path / "denoised.h5"
    cellpheno("extract", short, "--frames", 0, "-o", tmp_path / "one.h5").ok()
    cellpheno("ebm", "denoise", tmp_path / "one.h5", "--sigma", 2, "-o", denoised).ok()
    cellpheno("run", denoised, "-o", tmp_path / "out").ok()
    assert "up to date" not in cellpheno("run", denoised, "--float32", "-o", tmp_path / "out").err
    history = json.loads(cellpheno("info", tmp_path / "out/denoised.h5", "--json").out)["history"]
    assert [entry["stage"] for entry in history[:3]] == ["extract", "ebm denoise", "extract"]
    assert history[4]["precision"] == "float32"
