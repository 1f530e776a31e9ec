"""Corrections of fits that are wrong in known ways, on the true classes of a simulation."""

from functools import cache

import numpy as np
import pytest

from cellpheno import classes, polygon
from cellpheno.calibration import Calibration
from cellpheno.correct.edits import Drawn, Edits, Mark, Place, front_pole
from cellpheno.correct.movie import correct_movie
from cellpheno.correct.replay import Painted
from cellpheno.editor import geometry
from cellpheno.errors import ContentError
from cellpheno.fit.evidence import coarse_grid, combine
from cellpheno.grid import Grid
from cellpheno.measure.movie import measure_movie
from cellpheno.morphology import erode
from tests.helpers import fit_classes, seen, true_classes


class Case:
    def __init__(self, frames):
        self.frames, (self.embryos, self.tables) = frames, fit_classes(frames)
        self.evidence = [combine(None, frame, 0.25) for frame in frames]
        self.events = seen(self.tables["events"])

    def drawn(self, frame):
        parts = (part for embryo in self.embryos for part in embryo.parts if part.frame == frame)
        return [Drawn(part.kind, "", part.outline) for part in parts]

    def mark(self, event, cell, frame):
        embryo = self.embryos[0]
        return {event: Mark(event, cell, 0, frame, Place.near_tip(embryo, front_pole(embryo)))}

    def corrected(self, **edits):
        grid = Grid.whole(self.frames.shape[1:], 0.25, 0.25)
        clock = Calibration(0.25, 20, np.arange(len(self.frames)))
        embryos, self.strays = correct_movie(
            self.embryos, self.evidence, grid, clock, Edits(**edits)
        )
        return measure_movie("movie", embryos, clock)


@cache
def wild_type():
    return Case(true_classes()[1])


@cache
def first_division():
    """From just before P0's breakdown until the daughters' nuclei have settled."""
    return Case(wild_type().frames[30:64])


def cells(tables, frame):
    return {r["name"] for r in tables["objects"] if (r["frame"], r["kind"]) == (frame, "cell")}


def marked(tables, name, reason="corrected"):
    return [row for row in tables[name] if reason in row["status"].split(";")]


def numbers(rows):
    return [str(row | {"status": "", "confidence": 0}) for row in rows]


def test_frames_that_are_kept_as_they_are_change_only_their_status():
    case = wild_type()
    kept = {frame - before for frame in case.events.values() for before in (0, 1)}
    tables = case.corrected(drawings={frame: case.drawn(frame) for frame in kept})
    assert all(numbers(tables[name]) == numbers(case.tables[name]) for name in tables)
    assert {row["frame"] for row in marked(tables, "objects")} == kept
    assert (len(marked(tables, "embryos")), marked(tables, "events")) == (1, [])


def test_one_drawn_wall_brings_back_a_lineage():
    right = wild_type()
    born, frames = right.events["division", "P0"], right.frames[:80].copy()
    for frame in frames[born - 3 :]:
        frame[(frame == classes.WALL) & erode(frame > 0, 3)] = classes.CYTOPLASM
    case = Case(frames)
    assert cells(case.tables, 70) == {"P0"}
    tables = case.corrected(drawings={born: right.drawn(born)})
    assert (cells(tables, born - 1), cells(tables, 70)) == ({"P0"}, {"AB", "P1"})
    for event in (("division", "P0"), ("nebd", "AB"), ("nebd", "P1")):
        assert seen(marked(tables, "events"))[event] == right.events[event]
    share = right.tables["embryos"][0]["ab_area_share"]
    assert tables["embryos"][0]["ab_area_share"] == pytest.approx(share, abs=0.02)
    assert {row["frame"] for row in marked(tables, "objects")} == {born}
    assert {row["frame"] for row in marked(tables, "objects", "faint_wall")} >= {70, 79}
    areas = [row["area_um2"] for row in tables["objects"] if row["frame"] == born]
    assert sorted(areas) == sorted(polygon.area(each.outline) / 16 for each in right.drawn(born))


def test_a_merge_puts_a_division_off_unless_an_earlier_drawing_has_it():
    case = first_division()
    born = case.events["division", "P0"]
    first, second, *rest = case.drawn(born + 3)
    one = [Drawn("cell", "", geometry.merge(first.outline, second.outline, 6, 3)), *rest]
    tables = case.corrected(drawings={born + 3: one})
    assert seen(tables["events"]) == case.events | {("division", "P0"): born + 4}
    assert [cells(tables, born + n) for n in (0, 3, 4)] == [{"P0"}, {"P0"}, {"AB", "P1"}]
    assert tables["embryos"][0].get("phenotypes") is None
    tables = case.corrected(drawings={born: case.drawn(born), born + 3: one})
    assert seen(tables["events"])["furrow_regression", "P0"] == born + 3
    assert tables["embryos"][0]["phenotypes"] == "cytokinesis_failure"


def test_a_cell_that_is_left_out_of_a_drawing_has_not_died():
    case = first_division()
    tables = case.corrected(drawings={30: case.drawn(30)[1:], 31: []})
    assert [len(cells(tables, frame)) for frame in (30, 31, 32)] == [1, 0, 2]
    assert seen(tables["events"]) == case.events


def test_the_wall_that_a_drawing_has_moved_away_from_is_no_furrow():
    case = wild_type()
    grid = coarse_grid(Grid.whole(case.frames.shape[1:], 0.25, 0.25))

    def inner_wall(frame, drawn):
        painted = Painted(case.evidence, {frame: case.drawn(frame)}, {frame: drawn}, grid)[frame]
        return np.count_nonzero(painted[classes.WALL][erode(painted[classes.OUTSIDE] == 0, 5)])

    furrowed = case.events["division", "P0"] - 2
    assert inner_wall(furrowed, case.drawn(furrowed)) > 10
    first, second, *_ = case.drawn(60)
    assert (
        inner_wall(60, [Drawn("cell", "", geometry.merge(first.outline, second.outline, 6, 3))])
        == 0
    )


def test_cells_follow_a_moved_division_and_an_event_out_of_order_is_doubted():
    case = wild_type()
    born, furrow = case.events["division", "P0"], case.events["furrow", "AB"]
    tables = case.corrected(marks=case.mark("division", "P0", born - 2))
    assert (cells(tables, born - 3), cells(tables, born - 2)) == ({"P0"}, {"AB", "P1"})
    assert seen(tables["events"]) == case.events | {("division", "P0"): born - 2}
    assert tables["embryos"][0]["verdict"] == "normal"
    (row,) = case.corrected(marks=case.mark("nebd", "AB", furrow + 1))["embryos"]
    assert np.isnan(row["ab_nebd_to_furrow_s"])
    assert row["status"] == "doubtful_event;not_observed;corrected"


def test_an_event_stays_with_its_cell_when_the_anterior_is_turned():
    case = wild_type()
    late, anteriors = case.events["furrow", "AB"] + 1, {"": Place.near_tip(case.embryos[0], 1)}
    tables = case.corrected(marks=case.mark("furrow", "AB", late), anteriors=anteriors)
    (before,), (after,) = case.tables["embryos"], tables["embryos"]
    assert seen(tables["events"])["furrow", "P1"] == late
    assert seen(tables["events"])["furrow", "AB"] == case.events["furrow", "P1"]
    assert after["ab_area_share"] == pytest.approx(1 - before["ab_area_share"], abs=0.005)
    assert after["meeting_position_pct"] == pytest.approx(100 - before["meeting_position_pct"])
    assert (after["anterior_cue"], after["length_um"]) == ("given", before["length_um"])
    assert {row["cell"] for row in marked(tables, "events")} == {"AB", "P1"}
    assert len(marked(tables, "objects")) == len(tables["objects"])


def test_edits_find_their_embryo_by_place():
    frames = wild_type().frames[55:63]
    case = Case(np.pad(np.concatenate([frames, frames], axis=1), ((0, 0), (0, 0), (0, 300))))
    second = Place.near_tip(case.embryos[1], 1)
    tables = case.corrected(anteriors={"a": second, "b": Place(0, frames.shape[2] + 250, 0)})
    assert [row["anterior_cue"] for row in tables["embryos"]] == ["larger_cell", "given"]
    assert case.strays == ["an anterior"]


def test_an_embryo_that_the_network_missed_is_measured_if_enough_is_drawn():
    drawings, blank = {0: wild_type().drawn(60)}, np.zeros_like(wild_type().frames[:8])
    still, movie = Case(blank[:1]), Case(blank)
    assert still.tables["embryos"][0]["status"] == "no_embryo"
    tables = still.corrected(drawings=drawings)
    assert (cells(tables, 0), still.strays) == ({"AB", "P1"}, [])
    assert tables["embryos"][0]["length_um"] > 45
    assert movie.corrected(drawings=drawings)["embryos"][0]["status"] == "no_embryo"
    assert movie.strays == ["an outline in frame 0"]


def test_the_egg_follows_cells_that_are_drawn_larger():
    case = Case(wild_type().frames[55:60])
    middle = case.embryos[0].poles.mean(0)
    grown = {
        frame: [Drawn(s.kind, "", middle + 1.1 * (s.outline - middle)) for s in case.drawn(frame)]
        for frame in range(5)
    }
    (before,), (after,) = case.tables["embryos"], case.corrected(drawings=grown)["embryos"]
    assert after["length_um"] == pytest.approx(1.1 * before["length_um"], rel=0.005)


def test_splitting_and_merging_keep_the_area():
    square = np.array([[0, 0], [100, 0], [100, 60], [0, 60.0]])
    for stroke in (
        [[30, 20], [30, 40]],
        [[30, 70], [30, -5]],
        [[30, 0], [20, 20], [40, 40], [30, 60]],
    ):
        larger, smaller = geometry.split(square, np.array(stroke, float))
        assert (polygon.area(larger), polygon.area(smaller)) == pytest.approx((4200, 1800))
    bite = geometry.split(square, np.array([[40, -5], [40, 10], [60, 10], [60, -5.0]]))
    assert [polygon.area(side) for side in bite] == pytest.approx([5800, 200])
    assert polygon.area(geometry.merge(larger, smaller, 4, 1)) == pytest.approx(6000, rel=0.005)
    with pytest.raises(ContentError, match="do not touch"):
        geometry.merge(square, square + 120, 4, 1)
