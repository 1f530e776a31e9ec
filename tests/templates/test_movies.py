"""The thesis's methods on whole movies, of five classes and full of mistakes."""

import itertools
import json
from functools import cache, partial

import h5py
import numpy as np
import pytest

from benchmarks.template_cases import degraded
from cellpheno import classes
from cellpheno.calibration import Calibration
from cellpheno.fit.evidence import combine
from cellpheno.grid import Grid
from cellpheno.measure.movie import measure_movie
from cellpheno.measure.subject import Subject
from cellpheno.morphology import dilate, erode
from cellpheno.templates.descent import trace_descent
from cellpheno.templates.elastic import fit_elastic
from cellpheno.templates.library import BUNDLED, load_templates
from cellpheno.templates.movie import fit_by_templates, five_classes
from cellpheno.templates.scene import Scene
from cellpheno.templates.som import fit_som
from tests.helpers import cellpheno, seen, true_classes

STEP = 3  # a frame a minute
FILMED = slice(18, -9, STEP)  # from before the meeting until there are four cells
FITTERS = {"templates": fit_elastic, "som": partial(fit_som, random=np.random.default_rng(0))}


def fitted(frames, method="templates"):
    calibration = Calibration(0.25, 20 * STEP, np.arange(len(frames)))
    (embryo,) = fit_by_templates(
        [five_classes(combine(None, frame, 0.25)[:5]) for frame in frames],
        None,
        Grid.whole(frames[0].shape, 0.25, 0.25),
        calibration,
        templates=list(load_templates().values()),
        fitter=FITTERS[method],
    )
    return embryo, measure_movie("movie", [embryo], calibration)


@cache
def noisy_wild_type(method):
    random = np.random.default_rng(0)
    return fitted([degraded(frame, random) for frame in true_classes()[1][FILMED]], method)


@pytest.mark.parametrize("method", FITTERS)
def test_stages_names_and_divisions(method):
    simulation, _ = true_classes()
    embryo, tables = noisy_wild_type(method)
    true = {(e, cell): t for e, cell, t in simulation.embryos[0].events(simulation.times_s[FILMED])}
    for event in [("meeting", "P0"), *(("division", cell) for cell in ("P0", "AB", "P1"))]:
        assert seen(tables["events"])[event] == pytest.approx(true[event], abs=1)
    stages = [stage for stage, _ in itertools.groupby(embryo.stages) if stage != "three_cells"]
    assert stages[-4:] == ["meeting", "one_cell", "two_cells", "four_cells"]
    last = {
        p.name: p.parent
        for p in embryo.parts
        if p.frame == len(embryo.stages) - 1 and p.kind == "cell"
    }
    assert last == {"ABa": "AB", "ABp": "AB", "EMS": "P1", "P2": "P1"}
    share = simulation.embryos[0].plan.p0.share
    assert tables["embryos"][0]["ab_area_share"] == pytest.approx(share, abs=0.02)


@pytest.mark.parametrize("method", FITTERS)
def test_what_templates_cannot_see_is_empty(method):
    embryo, tables = noisy_wild_type(method)
    (row,) = tables["embryos"]
    assert row["verdict"] == "undetermined" and "template_fit" in row["status"]
    unseen = [k for k in row if any(w in k for w in ("spindle", "nebd", "cycle", "us_count"))]
    assert len(unseen) > 20 and all(np.isnan(row[key]) for key in unseen)
    assert {part.kind for part in embryo.parts} == {"cell", "nucleus"}
    assert {e.status for e in embryo.events if e.event == "nebd"} == {"not_observed"}


def test_a_failed_division_makes_no_cells_and_no_sure_event():
    _, frames = true_classes("failed_cytokinesis", 3, 0.5, 20 * STEP)
    embryo, tables = fitted(np.where(frames == classes.SPINDLE, classes.CYTOPLASM, frames)[7:26])
    assert {part.name for part in embryo.parts if part.kind == "cell"} == {"P0"}
    assert "ok" not in {event.status for event in embryo.events}
    assert embryo.stages[-1] == "one_cell"
    assert tables["embryos"][0]["verdict"] == "undetermined"


def test_a_thick_rim_and_an_envelope_called_wall_are_no_walls_between_cells():
    frame = true_classes()[1][28].copy()
    frame[(frame == classes.MEMBRANE) | ((frame > 0) & ~erode(frame > 0, 11))] = classes.WALL
    frame[dilate(frame == classes.NUCLEUS, 4) & (frame == classes.CYTOPLASM)] = classes.WALL
    assert len(Scene(combine(None, frame, 0.25)).wall_pixels) < 10


def test_cells_that_do_not_follow_from_the_frame_before_give_no_number():
    frames = true_classes()[1][:1].repeat(12, 0)
    x = round(np.nonzero(frames[0])[1].mean())
    for line in (frames[:6, :, x - 40 : x - 36], frames[6:, :, x + 20 : x + 24]):
        line[line > 0] = classes.WALL
    embryo, _ = fitted(frames)
    doubted = [frame for frame, status in enumerate(embryo.frame_status) if "low_conf" in status]
    subject = Subject(embryo, Calibration(0.25, 60, np.arange(12)))
    assert doubted == [6]
    assert {*range(12)} - subject.named("cell", subject.first_daughters[0]).keys() == {6}


def test_more_walls_than_four_cells_have_are_marked():
    frames = true_classes()[1][-1:].repeat(6, 0)
    x = round(np.nonzero(frames[0])[1].mean())
    for line in (frames[3:, :, x - 45 : x - 41], frames[3:, :, x + 10 : x + 14]):
        line[line > 0] = classes.WALL
    assert fitted(frames)[0].stages == ["four_cells"] * 3 + ["past_four_cells"] * 3


def test_descent_follows_overlap_and_not_the_template_s_numbers():
    def image(*cells):
        return np.repeat(cells, 8)[None].repeat(8, 0).astype(np.uint8), max(cells)

    lineage, numbers, jumps = trace_descent(
        [image(1, 1, 1, 1), image(2, 2, 1, 1), image(1, 3, 2, 2), image(1, 2, 2, 3)]
    )
    assert numbers[:3] == [[1], [2, 3], [4, 2, 5]]
    assert [(split.mother, split.start) for split in lineage.splits] == [(1, 1), (3, 2)]
    assert jumps == {3}


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    """Three simulated frames of two cells, after the network."""
    folder = tmp_path_factory.mktemp("clip")
    cellpheno(
        "simulate", "--seed", 3, "--pixel-size", 0.25, "--interval", 200, "-o", folder / "all.h5"
    ).ok()
    cellpheno("export", folder / "all.h5", "--what", "frames", "-o", folder / "all.tif").ok()
    cellpheno("extract", folder / "all.tif", "--frames", "5:8", "-o", folder / "frames.h5").ok()
    cellpheno("convnet", "apply", folder / "frames.h5", "-o", folder / "probs.h5").ok()
    return folder / "probs.h5"


def stages_of(path):
    return [row["stage"] for row in cellpheno("measure", path, "--table", "objects").rows]


@pytest.mark.parametrize("method", FITTERS)
def test_later_commands_take_the_result(clip, tmp_path, method):
    fit, again = tmp_path / "fit.h5", tmp_path / "again.h5"
    for path in (fit, again):
        cellpheno("fit", clip, "--method", method, "-o", path).ok()
    assert set(stages_of(fit)) == {"two_cells"}
    with h5py.File(fit) as first, h5py.File(again) as second:
        assert np.allclose(*(each["fit/embryo_1/outlines"] for each in (first, second)), atol=0.01)
    assert method in json.dumps(json.loads(cellpheno("info", fit, "--json").ok().out)["history"])
    (row,) = cellpheno("measure", fit).rows
    assert row["verdict"] == "undetermined" and 0.55 < float(row["larger_area_share"]) < 0.65
    cellpheno("export", fit, "--what", "cells", "-o", tmp_path / "cells.tif").ok()
    cellpheno("report", fit, "-o", tmp_path / "report.html").ok()


def test_a_user_s_template_and_start(clip, tmp_path):
    mine, fit = tmp_path / "mine.toml", tmp_path / "fit.h5"
    mine.write_text((BUNDLED / "two_cells.toml").read_text())
    with h5py.File(clip.with_name("all.h5")) as truth:
        poles = truth["truth_fit/embryo_1/poles"][()]
    (x, y), axis = poles.mean(0), complex(*(poles[1] - poles[0]))
    start = f"mine,{x},{y},{np.angle(axis, deg=True)},{abs(axis)}"
    options = ("--method", "templates", "--template", mine)
    cellpheno("fit", clip, *options, "-o", fit).ok()
    assert set(stages_of(fit)) == {"two_cells"}
    cellpheno("fit", clip, *options, "--start", start, "-o", fit).ok()
    assert set(stages_of(fit)) == {"mine"}
    cellpheno("fit", clip, *options, "-o", mine, "--force").refused(2, mine)


@pytest.mark.parametrize(
    ("options", "status", "word"),
    [
        ("--start two_cells,1,2,3,4", 2, "--method"),
        ("--method som --rounds 3", 2, "--method templates"),
        ("--method som --start two_cells,1,2,3", 2, "NAME,X,Y,ANGLE,LENGTH"),
        ("--method som --start two_cells,1,2,nan,4", 2, "NAME,X,Y,ANGLE,LENGTH"),
        ("--method som --start T9,1,2,3,4,mirrored", 2, "four_cells"),
        ("--method templates --start two_cells,1,2,0,200", 1, "no embryo"),
        ("--method templates --template absent.toml", 1, "absent.toml"),
    ],
)
def test_refusals(clip, tmp_path, options, status, word):
    cellpheno("fit", clip, *options.split(), "-o", tmp_path / "fit.h5").refused(status, word)
    assert not list(tmp_path.iterdir())
