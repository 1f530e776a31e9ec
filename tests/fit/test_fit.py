"""The fit by itself, on the true classes of simulated embryos."""

import cv2
import numpy as np
import pytest

from cellpheno import classes, polygon
from cellpheno.fit.decode import SWEPT_UM2, _change
from cellpheno.fit.mitosis import find_mitoses
from cellpheno.fit.spline import edge_map, fit_outlines
from cellpheno.fit.viterbi import Viterbi
from cellpheno.labels.draw import Regions, draw_classes
from cellpheno.labels.objects import objects_of
from cellpheno.morphology import contours, dilate, erode
from tests.helpers import fit_classes, seen, true_classes


def true_events(simulation):
    return {(e, cell): frame for e, cell, frame in simulation.embryos[0].events(simulation.times_s)}


def cells_by_frame(embryo):
    names = [set() for _ in embryo.stages]
    for part in embryo.parts:
        if part.kind == "cell":
            names[part.frame].add(part.name)
    return names


def inner_walls(frame):
    return (frame == classes.WALL) & erode(frame > 0, 4)


@pytest.mark.parametrize("interval_s", [2, 10, 30])
def test_events_names_and_shape(interval_s):
    simulation, frames = true_classes(interval_s=interval_s)
    (embryo,), tables = fit_classes(frames, interval_s)
    assert seen(tables["events"]) == pytest.approx(true_events(simulation), abs=30 / interval_s)
    assert cells_by_frame(embryo)[-1] == {"ABa", "ABp", "EMS", "P2"}
    assert list(dict.fromkeys(embryo.stages)) == [
        *("fertilised", "pseudocleavage", "meeting", "mitosis"),
        *("two_cells", "three_cells", "four_cells"),
    ]
    placed, (row,) = simulation.embryos[0], tables["embryos"]
    tip = simulation.in_pixels(-placed.heading * placed.plan.length_um / 2, simulation.times_s[0])
    assert (row["anterior_x_px"], row["anterior_y_px"]) == pytest.approx(tip, abs=7)
    assert row["ab_area_share"] == pytest.approx(placed.plan.p0.share, abs=0.012)
    assert row["length_um"] == pytest.approx(placed.plan.length_um - 1, abs=1)  # less the gap


def test_a_jump_of_the_stage_changes_no_event_or_position():
    _, frames = true_classes()
    steady = np.pad(frames, ((0, 0), (0, 40), (0, 60)))
    jumping = np.concatenate([steady[:20], np.roll(steady[20:], (37, 55), (1, 2))])
    (_, still), ((embryo,), moved) = fit_classes(steady), fit_classes(jumping)
    assert embryo.drift[20] - embryo.drift[19] == pytest.approx([55, 37], abs=2)
    assert seen(moved["events"]) == pytest.approx(seen(still["events"]), abs=1)
    for trait in ("meeting_position_pct", "female_peak_speed_um_per_min", "length_um"):
        assert moved["embryos"][0][trait] == pytest.approx(still["embryos"][0][trait], abs=1.2)


def test_a_pseudocleavage_drawn_as_a_closed_wall_is_one_cell():
    simulation, frames = true_classes()
    deepest, frames = true_events(simulation)["pseudocleavage", "P0"], frames.copy()
    across = simulation.embryos[0].heading * 1j * 30
    for index in range(deepest - 6, deepest + 3):
        ends = [simulation.in_pixels(end, simulation.times_s[index]) for end in (-across, across)]
        line = cv2.line(np.zeros_like(frames[0]), *np.round(ends).astype(int).tolist(), (1,), 4)
        frames[index][(line > 0) & (frames[index] == classes.CYTOPLASM)] = classes.WALL
    (alone,), _ = fit_classes(frames[deepest : deepest + 1])
    assert alone.stages == ["two_cells"]
    (embryo,), tables = fit_classes(frames[deepest - 6 :])
    assert cells_by_frame(embryo)[:10] == [{"P0"}] * 10
    assert tables["embryos"][0]["verdict"] == "normal"


@pytest.mark.parametrize(("spindle_um2", "count"), [([30, 50, 45, 30, 30], 0), ([90] * 5, 1)])
def test_a_movie_starts_in_mitosis_only_if_the_spindle_stays_large(spindle_um2, count):
    areas_um2 = np.array([[0] * 5 + [60] * 10, spindle_um2 + [0] * 10], float)
    assert len(find_mitoses(1, areas_um2, 20.0 * np.arange(15), range(15))) == count


def test_cells_keep_their_names_through_walls_with_gaps_or_none():
    simulation, frames = true_classes()
    (right,), _ = fit_classes(frames)
    four, frames = true_events(simulation)["division", "P1"] + 3, frames.copy()
    stripes = (np.indices(frames[0].shape).sum(0) // 14) % 3 == 0
    for index in range(four, len(frames)):
        lost = inner_walls(frames[index]) & (stripes | (index % 4 == 0))
        frames[index][lost] = classes.CYTOPLASM
    (embryo,), _ = fit_classes(frames)
    assert cells_by_frame(embryo)[four:] == cells_by_frame(right)[four:]
    for part, true in zip(embryo.parts[-8:], right.parts[-8:], strict=True):
        assert polygon.area(part.outline) == pytest.approx(polygon.area(true.outline), rel=0.08)


def test_a_furrow_that_shows_only_as_it_closes_is_in_doubt():
    simulation, frames = true_classes()
    events, hidden = true_events(simulation), frames[:64].copy()
    start, end = events["furrow", "P0"], events["division", "P0"]
    hidden[start : end - 1] = hidden[start - 1]
    statuses = [
        next(row["status"] for row in fit_classes(each)[1]["events"] if row["event"] == "furrow")
        for each in (frames[:64], hidden)
    ]
    assert statuses == ["ok", "low_confidence"]


def test_young_pronuclei_that_pass_for_a_spindle_give_no_failed_division():
    simulation, frames = true_classes()
    frames, deepest = frames[:64].copy(), true_events(simulation)["pseudocleavage", "P0"]
    for frame in frames[: deepest - 4]:
        frame[frame >= classes.MEMBRANE] = classes.CYTOPLASM
        frame[erode(frame > 0, 42)] = classes.SPINDLE
    _, tables = fit_classes(frames)
    early = [row for row in tables["events"] if (row["frame"] or 99) < deepest + 8]
    assert {row["event"]: row["status"] for row in early} == {
        "furrow": "low_confidence",
        "furrow_regression": "low_confidence",
    }
    assert tables["embryos"][0]["verdict"] == "undetermined"


def test_a_new_cell_that_barely_touches_a_neighbour_is_not_joined_to_it():
    before = np.zeros((60, 120), np.uint8)
    before[10:50, 10:60], before[10:50, 60:110] = 1, 2
    nudged, handed, divided = before.copy(), before.copy(), before.copy()
    nudged[10:50, 56:60], handed[10:50, 44:60], divided[10:50, 44:60] = 2, 2, 3
    nudge, leap, split = (_change(before, new, SWEPT_UM2) for new in (nudged, handed, divided))
    assert nudge < split < leap
    assert _change(before, handed, np.inf) < split


def test_two_nuclei_in_one_cell_are_given_no_wall():
    simulation, frames = true_classes("failed_cytokinesis", severity=0.5)
    (embryo,), tables = fit_classes(frames)
    assert set(map(frozenset, cells_by_frame(embryo))) == {frozenset({"P0"})}
    events = seen(tables["events"])
    assert ("division", "P0") not in events
    assert events["furrow_regression", "P0"] == pytest.approx(
        true_events(simulation)["furrow_regression", "P0"], abs=2
    )


def test_touching_pronuclei_with_no_membrane_between_stay_two():
    simulation, frames = true_classes()
    events, frames = true_events(simulation), frames.copy()
    for frame in frames:
        frame[erode(dilate(frame == classes.NUCLEUS, 3), 3)] = classes.NUCLEUS
    (embryo,), _ = fit_classes(frames)
    for frame in range(events["meeting", "P0"], events["nebd", "P0"]):
        assert {p.name for p in embryo.parts if p.frame == frame} == {"P0", "female", "male"}


def test_the_anterior_falls_back_to_the_larger_cell_and_then_to_nothing():
    _, frames = true_classes()
    (late,), _ = fit_classes(frames[62:])
    assert (late.anterior_cue, cells_by_frame(late)[0]) == ("larger_cell", {"AB", "P1"})
    (equal,), tables = fit_classes(true_classes("par_2")[1][62:])
    assert (equal.anterior_cue, cells_by_frame(equal)[0]) == ("", {"C1", "C2"})
    assert "unknown_polarity" in tables["embryos"][0]["status"]
    assert all(np.isnan(row["position_pct"]) for row in tables["objects"])


def test_a_given_anterior_overrules_the_evidence():
    _, frames = true_classes()
    (found,), tables = fit_classes(frames)
    (told,), reversed_tables = fit_classes(frames, anterior_px=tuple(found.poles[1]))
    assert told.anterior_cue == "given"
    shares = [each["embryos"][0]["ab_area_share"] for each in (tables, reversed_tables)]
    assert sum(shares) == pytest.approx(1, abs=0.01)
    assert reversed_tables["embryos"][0]["verdict"] != "normal"


def test_an_embryo_cut_by_the_edge_says_so_and_has_no_length():
    _, frames = true_classes()
    (row,) = fit_classes(frames[:, :, : frames.shape[2] * 3 // 4])[1]["embryos"]
    assert "cut_by_edge" in row["status"]
    assert np.isnan([row["length_um"], row["ab_area_share"], row["meeting_position_pct"]]).all()


def test_an_embryo_five_pixels_from_the_edge_is_whole():
    _, frames = true_classes()
    left, top, width, height = cv2.boundingRect(frames.any(0).view(np.uint8))
    tight = frames[:, top - 5 : top + height + 5, left - 5 : left + width + 5]
    (row,), (right,) = (fit_classes(each)[1]["embryos"] for each in (tight, frames))
    assert row["status"] == "ok"
    assert row["length_um"] == pytest.approx(right["length_um"], abs=0.3)


def eight_cells(four):
    """Each cell of a frame with a spindle, and then cut in two."""
    cells, (y, x) = objects_of(four, "cell", 0.25), np.indices(four.shape)
    dividing, divided = Regions.empty(four.shape), Regions.empty(four.shape)
    dividing.cells = cells
    for cell in np.unique(cells[cells > 0]):
        own = cells == cell
        across, down = x - x[own].mean(), y - y[own].mean()
        dividing.spindles |= own & (np.hypot(across / 2, down) < 11)
        divided.cells[own] = (2 * cell + (across > 0))[own]
        divided.nuclei[own & (np.hypot(np.abs(across) - 16, down) < 8)] = 1
    return [draw_classes(dividing, 0.25)] * 14 + [draw_classes(divided, 0.25)] * 25


def test_frames_past_four_cells_are_marked_and_spoil_nothing():
    _, frames = true_classes()
    later = np.array(eight_cells(frames[-1]))
    (embryo,), tables = fit_classes(np.concatenate([frames, later]))
    _, right = fit_classes(frames)
    assert embryo.stages[len(frames) - 1] == "four_cells"
    assert set(embryo.stages[-25:]) == {"past_four_cells"}
    assert seen(tables["events"]) == seen(right["events"])
    assert (tables["embryos"][0]["status"], tables["embryos"][0]["verdict"]) == ("ok", "normal")
    (older,) = fit_classes(later[-25:])[1]["embryos"]
    assert "past_four_cells" in older["status"]
    assert older["verdict"] == "undetermined"


def test_a_spline_finds_a_circle_to_a_fraction_of_a_pixel():
    y, x = np.indices((60, 60))
    inside = np.clip(20.3 - np.hypot(x - 30.4, y - 29.2) + 0.5, 0, 1).astype(np.float32)
    start = contours(np.hypot(x - 29.5, y - 29.5) < 19.5)
    (outline,) = fit_outlines(start, edge_map(inside, np.zeros_like(inside)), 16)
    assert np.hypot(*(outline - (30.4, 29.2)).T) == pytest.approx(20.3, abs=0.2)


def test_viterbi_pays_a_little_now_to_avoid_two_changes():
    costs, changes = np.array([[0, 3], [2, 0], [0, 3]]), np.array([[0, 2], [2, 0]])
    paths = Viterbi(costs[0])
    for cost in costs[1:]:
        paths.step(changes, cost)
    assert costs.argmin(1).tolist() == [0, 1, 0]
    assert paths.path() == [0, 0, 0]
