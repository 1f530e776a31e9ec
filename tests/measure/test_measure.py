from dataclasses import replace

import numpy as np
import pytest

from cellpheno.calibration import Calibration
from cellpheno.measure.movie import measure_movie
from cellpheno.measure.scenarios import find_scenario
from cellpheno.measure.signs import Signs
from cellpheno.measure.tables import SCHEMAS
from cellpheno.measure.traits import TRAITS
from cellpheno.table import COARSE, TEXT, Schema, as_written
from tests.helpers import fit_classes, seen, true_classes


@pytest.fixture(scope="module")
def wild_type():
    simulation, frames = true_classes()
    embryos, tables = fit_classes(frames)
    return simulation.embryos[0].plan, embryos, tables["embryos"][0]


def remeasured(embryo, **changes):
    calibration = Calibration(0.25, 20, np.arange(len(embryo.stages)))
    return measure_movie("m", [replace(embryo, **changes)], calibration)["embryos"][0]


def test_every_trait_of_a_whole_wild_type_movie_is_measured(wild_type):
    plan, _, row = wild_type
    assert len(TRAITS) >= 40
    assert [name for name in TRAITS if np.isnan(row[name])] == []
    expected = {
        "ab_cycle_s": (plan.ab.furrow_s - plan.p0.furrow_s, 40),
        "ab_p1_asynchrony_s": (plan.p1.furrow_s - plan.ab.furrow_s, 40),
        "meeting_to_nebd_s": (-plan.meeting_s, 30),
        "meeting_position_pct": (plan.meeting_pct, 2.5),
        "centration_position_pct": (51, 3),
        "rotation_deg": (75, 20),
        "pseudocleavage_depth_pct": (100 * plan.pseudocleavage_depth, 12),
        "ab_nucleus_diameter_um": (1.9 * plan.nucleus_um, 1),
        "p0_spindle_angle_deg": (0, 15),
        "ab_spindle_angle_deg": (90, 25),
        "p0_spindle_length_um": (26, 5),
        "p0_furrow_position_pct": (58, 5),
        "ems_area_share": (plan.p1.share, 0.03),
        "pronucleus_count": (2, 0),
        "p1_nucleus_count": (1, 0),
        "four_cell_contacts": (5, 0),
        "aba_p2_contact_um": (0, 0),
    }
    for name, (value, tolerance) in expected.items():
        assert row[name] == pytest.approx(value, abs=tolerance), name
    assert row["female_peak_speed_um_per_min"] > 3 * row["female_slow_speed_um_per_min"] > 3


@pytest.mark.parametrize(
    ("pixel_size_um", "interval_s", "empty", "status"),
    [
        (None, 20, ("_um", "_um2", "_per_min"), "uncalibrated"),
        (0.25, None, ("_s", "_per_min"), "uncalibrated"),
        (0.6, 20, ("_um", "_um2", "_per_min"), "uncalibrated;implausible_pixel_size"),
    ],
)
def test_what_needs_a_missing_calibration_is_empty(
    wild_type, pixel_size_um, interval_s, empty, status
):
    _, embryos, full = wild_type
    calibration = Calibration(pixel_size_um, interval_s, np.arange(full["frames"]))
    tables = measure_movie("m", embryos, calibration)
    (row,) = tables["embryos"]
    assert row["status"] == status
    assert {name for name in TRAITS if np.isnan(row[name])} == {
        n for n in TRAITS if n.endswith(empty)
    }
    assert row["ab_area_share"] == full["ab_area_share"]
    assert all(np.isnan(each["speed_um_per_min"]) for each in tables["objects"])


def test_a_doubtful_event_gives_no_interval(wild_type):
    _, (embryo,), full = wild_type
    events = [replace(e, status="low_confidence") if e.cell == "P1" else e for e in embryo.events]
    row = remeasured(embryo, events=events)
    assert np.isnan(row["p1_cycle_s"])
    assert (row["ab_cycle_s"], row["verdict"]) == (full["ab_cycle_s"], "undetermined")


def test_rotation_needs_one_pronucleus_to_be_followed_and_not_its_name(wild_type):
    _, (embryo,), full = wild_type
    met = next(event.frame for event in embryo.events if event.event == "meeting")

    def rotation(*lost):
        parts = [
            replace(p, name="pronucleus", label=p.label + 50 * (p.name in lost and p.frame > met))
            if p.name in ("female", "male")
            else p
            for p in embryo.parts
        ]
        return remeasured(embryo, parts=parts)["rotation_deg"]

    assert rotation() == rotation("female") == rotation("male") == full["rotation_deg"]
    assert np.isnan(rotation("female", "male"))


def test_normal_needs_the_sizes_of_the_first_two_cells(wild_type):
    _, (embryo,), full = wild_type
    assert (full["verdict"], full["scenario"]) == ("normal", "wild_type")
    status = ["cut_by_edge" if stage == "two_cells" else "ok" for stage in embryo.stages]
    row = remeasured(embryo, frame_status=status)
    assert (row["verdict"], "sizes" in row["evidence"]) == ("undetermined", True)


@pytest.mark.parametrize(
    ("scenario", "severity", "phenotypes"),
    [
        ("par_2", 1.0, "equal_first_division"),
        ("par_3", 1.0, "equal_first_division"),
        ("failed_cytokinesis", 0.5, "cytokinesis_failure"),
        ("no_meeting", 1.0, "no_pronuclear_meeting"),
        ("misplaced_spindle", 1.0, "excessive_asymmetry"),
        ("p1_delay", 0.6, "p1_delay"),
        ("extra_pronuclei", 0.2, "extra_nuclei"),
        ("karyomeres", 0.5, "extra_nuclei"),
        ("no_pseudocleavage", 1.0, None),
        ("one_cell_arrest", 0.2, "arrest"),
        ("one_cell_arrest", 1.0, "arrest"),
    ],
)
def test_each_scenario_is_recognised_from_true_classes(scenario, severity, phenotypes):
    (row,) = fit_classes(true_classes(scenario, 3, severity, 40)[1], 40)[1]["embryos"]
    assert (row["scenario"], row.get("phenotypes")) == (scenario, phenotypes)
    assert row["verdict"] == ("abnormal" if phenotypes else "normal")
    if phenotypes:
        assert row["phenotype_ids"].startswith("WBPhenotype:000")
        assert "frame" in row["evidence"]


def test_par_3_is_not_taken_for_par_2_before_its_second_divisions():
    (row,) = fit_classes(true_classes("par_3", 3, 1.0, 40)[1][22:-9], 40)[1]["embryos"]
    assert (row["phenotypes"], row["scenario"]) == ("equal_first_division", "equal_division")


def test_a_movie_cut_short_is_never_abnormal():
    frames = true_classes()[1][::2]
    spans = [(0, stop) for stop in range(1, len(frames), 5)]
    for start, stop in spans + [(start, None) for start in range(20, len(frames), 5)]:
        tables = fit_classes(frames[start:stop], 40)[1]
        (row,) = tables["embryos"]
        assert row["verdict"] != "abnormal", (start, stop, row["evidence"])
        if start or stop < 45:
            assert row["verdict"] == "undetermined"
            assert "not_observed" in row["status"]
            assert any(e["frame"] is None and e["status"] != "ok" for e in tables["events"])


def test_development_in_reverse_fits_no_scenario():
    lengths = {
        "apart": 20,
        "met": 10,
        "mitosis": 18,
        "two": 26,
        "one_ahead": 6,
        "both": 13,
        "four": 20,
    }
    signs = [Signs(phase) for phase, steps in lengths.items() for _ in range(steps)]
    assert (find_scenario(signs), find_scenario(signs[::-1])) == ("wild_type", "none")


def test_csv_cells():
    schema = Schema({"name": TEXT, "value": COARSE})
    rows = [{"name": "=cmd()", "value": -0.001}, {"name": "a,b", "value": np.nan}, {"value": 100.0}]
    assert schema.body(rows) == b'\'=cmd(),0\n"a,b",\n,100\n'
    assert [as_written(text) for text in ("'=cmd()", "'tis")] == ["=cmd()", "'tis"]


def test_the_contract_s_columns_come_first():
    contract = (
        "movie,embryo,status,frames,pixel_size_um,interval_s,length_um,width_um,anterior_x_px,"
        "anterior_y_px,anterior_cue,female_peak_speed_um_per_min,meeting_position_pct,"
        "ab_area_share,ab_cycle_s,p1_cycle_s,ab_p1_asynchrony_s,verdict,phenotypes,"
    )
    assert SCHEMAS["embryos"].header().decode().startswith(contract)


@pytest.mark.parametrize("gap", [slice(44, 75), slice(72, 90)])
def test_a_gap_that_hides_a_mitosis_gives_no_verdict_and_no_wrong_event(wild_type, gap):
    gapped = true_classes()[1].copy()
    gapped[gap] = 0
    tables, right = fit_classes(gapped)[1], seen(list(map(vars, wild_type[1][0].events)))
    (row,) = tables["embryos"]
    assert (row["verdict"], "long_gap" in row["status"]) == ("undetermined", True)
    assert not row["ab_nucleus_count"] > 1
    for key, frame in seen([e for e in tables["events"] if e["status"] == "ok"]).items():
        assert frame == pytest.approx(right[key], abs=2), key


def test_cells_that_the_edge_cuts_are_not_measured(wild_type):
    frames = true_classes()[1][:62].copy()
    frames[46:] = np.pad(frames[46:, :, 55:], ((0, 0), (0, 0), (0, 55)))
    (row,) = fit_classes(frames)[1]["embryos"]
    assert row["verdict"] == "undetermined"
    assert not abs(row["ab_area_share"] - wild_type[2]["ab_area_share"]) > 0.015
    (row,) = fit_classes(true_classes()[1][50:, :, 90:])[1]["embryos"]
    assert (row["verdict"], row["anterior_cue"]) == ("undetermined", "")


def test_a_pronucleus_that_the_edge_cuts_has_no_size_or_speed(wild_type):
    tables = fit_classes(true_classes()[1][:36, :, :203])[1]
    (row,), full = tables["embryos"], wild_type[2]
    assert np.isnan(row["male_growth_um_per_min"])
    for name in ("female_growth_um_per_min", "male_diameter_um"):  # by then it has come into view
        assert row[name] == pytest.approx(full[name], rel=0.02)
    found = {each["name"]: each for each in tables["objects"] if each["frame"] == 15}
    for column in ("area_um2", "speed_um_per_min"):
        assert [name for name in found if found[name][column] >= 0] == ["female"]


def test_frames_far_apart_give_no_meeting_position_and_the_right_anterior(wild_type):
    (row,) = fit_classes(true_classes()[1][1::6], 120)[1]["embryos"]
    assert np.isnan(row["meeting_position_pct"])
    assert row["ab_area_share"] == pytest.approx(wild_type[2]["ab_area_share"], abs=0.015)
