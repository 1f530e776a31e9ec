"""Templates on single frames of true classes."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from cellpheno import classes, polygon
from cellpheno.errors import DataError
from cellpheno.fit.spline import _matrices, subdivide
from cellpheno.labels.draw import Regions, draw_classes
from cellpheno.templates.frame import fit_template
from cellpheno.templates.library import load_templates, place
from cellpheno.templates.shapes import mask_of, of_kind
from cellpheno.templates.springs import Springs
from cellpheno.templates.tangles import without_loops

SIZE, CENTRE, LENGTH = (200, 280), (140, 100), 208
TEMPLATES = load_templates()


def egg(wall_x=None, nuclei=()):
    """An ellipse at 0.25 µm a pixel, cut by an upright wall."""
    regions = Regions.empty(SIZE)
    cv2.ellipse(regions.cells, CENTRE, (LENGTH // 2, 66), 0, 0, 360, 1, -1)
    if wall_x:
        regions.cells[:, wall_x:] *= 2
    for number, centre in enumerate(nuclei, start=1):
        cv2.circle(regions.nuclei, centre, 16, number, -1)
    return regions


def probs_of(regions, count=5):
    return (draw_classes(regions, 0.25) == np.arange(count)[:, None, None]).astype(np.float32)


def iou(shape, true):
    mask = mask_of(shape.outline, SIZE)
    return (mask & true).sum() / (mask | true).sum()


def test_the_bundled_templates_tile_an_egg():
    assert [each.cell_count for each in TEMPLATES.values()] == [1, 1, 1, 2, 3, 4]
    for template in TEMPLATES.values():
        cells = of_kind(place(template, CENTRE, 0, LENGTH), "cell")
        areas = sum(polygon.area(cell.outline) for cell in cells)
        union = np.any([mask_of(cell.outline, SIZE) for cell in cells], axis=0)
        assert areas == pytest.approx(union.sum(), rel=0.04)
        assert areas == pytest.approx(np.pi / 4 * LENGTH**2 * template.width, rel=0.07)


def test_placing_turns_scales_and_mirrors():
    def centres(**options):
        shapes = place(TEMPLATES["four_cells"], (0, 0), 90, 100, **options)
        return {each.name: polygon.centre(each.outline) for each in of_kind(shapes, "cell")}

    plain, mirrored = centres(), centres(mirrored=True)
    assert plain["ABa"][1] < -25 and plain["P2"][1] > 25  # the posterior is down
    assert plain["ABp"][0] > 10 and mirrored["ABp"][0] < -10
    (cell, *_) = place(TEMPLATES["meeting"], (5, 7), 0, 100, width=40)
    assert [*cell.outline.min(0), *cell.outline.max(0)] == pytest.approx([-45, -13, 55, 27])


def test_subdivision_converges_to_the_spline():
    controls = points = np.array([[0, 0], [10, 0], [12, 9], [3, 14], [-4, 6.0]])
    for _ in range(7):
        points = subdivide(points)
    curve = _matrices(len(controls))[0] @ controls
    assert points[:: 2**7] == pytest.approx(curve[::3], abs=1e-3)


def test_links_resist_a_change_of_distance_but_not_a_move():
    angles = np.linspace(0, 2 * np.pi, 16, endpoint=False)
    ring, pull = 10 * np.column_stack([np.cos(angles), np.sin(angles)]), np.ones(16)

    def after(desired, stiffness):
        return Springs(ring, [16], np.empty((0, 2), int), stiffness).move(ring, desired, pull)

    assert after(ring + 3, 100) == pytest.approx(ring + 3)
    assert after(0 * ring, 0) == pytest.approx(0 * ring)
    assert np.hypot(*after(0 * ring, 100).T).min() > 9


@pytest.mark.parametrize("count", [5, 6])
def test_a_rough_start_settles_on_cells_and_nuclei(count):
    regions = egg(wall_x=138, nuclei=[(80, 120), (190, 85)])
    start = place(TEMPLATES["two_cells"], (148, 94), 12, 190)
    truths = [regions.cells == 1, regions.cells == 2, regions.nuclei == 1, regions.nuclei == 2]
    assert max(map(iou, start, truths)) < 0.8
    fit = fit_template(start, probs_of(regions, count), 0.25)
    assert [(each.kind, each.name) for each in fit.shapes] == [(s.kind, s.name) for s in start]
    assert min(map(iou, fit.shapes[:2], truths)) > 0.95
    assert min(map(iou, fit.shapes[2:], truths[2:])) > 0.85
    assert fit.fitness > 0.98


def test_stiffness_carries_a_wall_across_a_gap():
    regions = egg(wall_x=146)
    probs = probs_of(regions)
    probs[:, 80:120, 130:160] = np.eye(5)[classes.CYTOPLASM][:, None, None]
    fit = fit_template(place(TEMPLATES["two_cells"], CENTRE, 0, LENGTH), probs, 0.25)
    assert iou(fit.shapes[1], regions.cells == 2) > 0.93
    assert 0.15 < fit.unseen_wall < 0.45


@pytest.mark.parametrize(
    "nuclei", [[], [(200, 100)], [(170, 86), (170, 114)], [(60, 90), (220, 99)]]
)
def test_only_the_nuclei_that_show_are_seen(nuclei):
    fit = fit_template(
        place(TEMPLATES["meeting"], CENTRE, 0, LENGTH), probs_of(egg(None, nuclei)), 0.25
    )
    found = [polygon.centre(each.outline) for each in fit.shapes[1:] if each.seen]
    assert np.array(sorted(found, key=sum)) == pytest.approx(np.array(nuclei), abs=2)


def test_the_smaller_side_of_a_crossing_is_cut_off():
    square = np.array([[0, 0], [10, 0], [10, 9], [9, 10], [0, 10.0]])
    looped = np.insert(square, 3, [[10, 12], [12, 12], [12, 10]], axis=0)
    assert without_loops(square) is square
    assert np.array_equal(without_loops(looped), square)


def test_a_nucleus_that_has_folded_over_itself_recovers():
    regions = egg(None, [(200, 100)])
    cell, _, male = place(TEMPLATES["meeting"], CENTRE, 0, LENGTH)
    angles = np.linspace(0, 2 * np.pi, 32, endpoint=False)
    eight = np.column_stack([np.cos(angles), np.sin(2 * angles) / 2]) * 16 + (200, 100)
    fit = fit_template([cell, replace(male, outline=eight)], probs_of(regions), 0.25)
    assert iou(fit.shapes[1], regions.nuclei == 1) > 0.85


@pytest.mark.parametrize(("wall_x", "best"), [(None, "meeting"), (154, "two_cells")])
def test_the_right_template_is_the_fittest(wall_x, best):
    probs = probs_of(egg(wall_x, [(90, 100), (200, 100)]))
    fitness = {
        name: fit_template(place(TEMPLATES[name], CENTRE, 0, LENGTH), probs, 0.25).fitness
        for name in ("meeting", "two_cells", "three_cells", "four_cells")
    }
    assert max(fitness, key=fitness.get) == best


def test_an_empty_frame_fits_nothing():
    start = place(TEMPLATES["four_cells"], CENTRE, 0, LENGTH)
    fit = fit_template(start, probs_of(Regions.empty(SIZE)), 0.25)
    assert fit.fitness == 0
    assert not any(each.seen for each in of_kind(fit.shapes, "nucleus"))
    assert iou(fit.shapes[0], mask_of(start[0].outline, SIZE)) > 0.9


CELL = "order = 1\n[cells.C]\nskeleton = [[0, 0], [9, 0], [9, 9], [0, 9]]\n"


@pytest.mark.parametrize(
    ("text", "word"),
    [
        ("order = ", "Invalid"),
        (CELL.replace("order = 1", ""), "order"),
        ("order = 1", "cells"),
        (CELL.replace("cells", "cels"), "cels"),
        (CELL.replace("[9, 9], [0, 9]", "[3, 0]"), "encloses nothing"),
        (CELL.replace("[9, 9]", "[9]"), "skeleton"),
        (CELL.replace("[9, 9]", "[9, nan]"), "skeleton"),
        (CELL.replace("cells.C", 'cells."<b>"'), "name"),
        (CELL + "[nuclei.K]\ncell = 'C'\nskeleton = [[20, 0], [22, 0], [21, 2]]", "lies"),
        (CELL + "#" * 100_000, "bytes"),
    ],
    ids=range(10),
)
def test_a_bad_template_is_named_with_its_fault(tmp_path, text, word):
    (path := tmp_path / "mine.toml").write_text(text)
    with pytest.raises(DataError, match=f"mine.toml: not a template: .*{word}"):
        load_templates([path])
