"""The page, in a browser."""

import h5py
import numpy as np
import pytest

from cellpheno import classes, polygon
from cellpheno.store.edits import edits_of
from cellpheno.store.fits import read_fit
from cellpheno.store.movie import reading_movie
from tests.helpers import cellpheno


@pytest.fixture
def page(browser):
    page, faults = browser.new_page(viewport={"width": 960, "height": 640}), []
    page.on("pageerror", faults.append)
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("request", lambda r: r.url.startswith("http://127.0.0.1:") or faults.append(r.url))
    yield page
    page.close()
    assert faults == []


def settle(page):
    script = """async () => {
      const settled = () => app.shown && !app.state.stale && wanted === app.frame;
      await queue;
      for (let n = 0; n < 2000 && !settled(); n++) await new Promise((go) => setTimeout(go, 30));
    }"""
    page.evaluate(script)


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)
        settle(page)


def on_screen(page, point):
    script = """(point) => {
      const [x, y] = onScreen(point), { left, top } = byId("stage").getBoundingClientRect();
      return [x + left, y + top];
    }"""
    return page.evaluate(script, list(map(float, point)))


def drag(page, *points):
    page.mouse.move(*on_screen(page, points[0]))
    page.mouse.down()
    for point in points[1:]:
        page.mouse.move(*on_screen(page, point))
    page.mouse.up()
    settle(page)


def names(page):
    return sorted(
        page.locator("#overlay [data-name]").evaluate_all("a => a.map(g => g.dataset.name)")
    )


def drawings(path):
    with reading_movie(path) as movie:
        found = edits_of(movie).drawings
    return {frame: {each.name: each.outline for each in found[frame]} for frame in found}


def test_draw_fit_a_template_undo_and_reload(editor, page, staged, short, tmp_path):
    out, frame = tmp_path / "out.h5", 1
    with reading_movie(staged / "frames.h5") as movie:
        (true,) = read_fit(movie, "truth_fit")
        true_classes = movie["truth"][62 + frame]
    server = editor(staged / "short.h5", out)
    page.goto(server.url)
    settle(page)

    press(page, "Home", "1")
    angles = np.linspace(0, 2 * np.pi, 10, endpoint=False)
    ring = np.column_stack([120 + 50 * np.cos(angles), 100 + 30 * np.sin(angles)])
    drag(page, *ring)
    press(page, "Shift+Digit2")
    for corner in ((110, 90), (130, 90), (130, 110), (110, 110)):
        page.mouse.click(*on_screen(page, corner))
    press(page, "Enter")
    drag(page, (120, 100), (125, 100), (130, 95))
    drawn = drawings(out)[0]
    assert polygon.area(drawn["C1"]) == pytest.approx(polygon.area(ring), rel=0.01)
    assert polygon.centre(drawn["K2"]) == pytest.approx((130, 95), abs=0.5)

    press(page, "ArrowRight", "t")
    page.get_by_role("button", name="two cells").click()
    for end, pole in enumerate(true.poles + true.drift[62 + frame]):
        drag(page, page.evaluate("placed.tips")[end], np.add(pole, (6, -5)))
    page.get_by_role("button", name="Fit template").click()
    settle(page)
    assert names(page) == ["C1", "C2", "K1", "K2"]
    press(page, "1", "c")
    assert (page.inner_text("#caption b"), names(page)) == ("frame 2", ["C1"])
    press(page, "Control+z", "Control+z")
    assert (page.inner_text("#caption b"), names(page), [*drawings(out)]) == ("frame 1", [], [0])
    page.reload()
    settle(page)
    press(page, "Control+Shift+z")
    assert names(page) == ["C1", "C2", "K1", "K2"]

    page.get_by_role("button", name="Finish").click()
    page.get_by_text("You can close this tab").wait_for()
    assert server.process.wait() == 0
    with h5py.File(out) as h5:
        assert h5["truth_frames"][()].tolist() == [0, 1]
        first, second, third = h5["truth"][:3]
    assert [first[y, x] for x, y in ((130, 95), (90, 100), (20, 20))] == [4, 2, 0]
    assert (third == classes.UNLABELLED).all()
    for least in (classes.WALL, classes.MEMBRANE):
        ours, theirs = second >= least, true_classes >= least
        assert (ours & theirs).sum() / (ours | theirs).sum() > 0.8


def test_moving_a_division_changes_the_tables(editor, page, late, frame_of, tmp_path):
    out, was = tmp_path / "out.h5", frame_of(late, "division", "AB")
    server = editor(late, out)
    page.goto(server.url)
    settle(page)
    with reading_movie(late) as movie:
        assert page.inner_text("#caption b") == f"frame {read_fit(movie)[0].confidence.argmin()}"

    marker = page.locator('#timeline [aria-label="AB division"]').bounding_box()
    x, y = marker["x"] + marker["width"] / 2, marker["y"] + marker["height"] / 2
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + 2 * page.evaluate("frameWidth()"), y, steps=3)
    page.mouse.up()
    page.wait_for_function("() => app.state.undo", polling=50)
    press(page, "ArrowLeft")
    page.locator("#caption", has_text="two cells").wait_for()
    assert "corrected" in page.inner_text("#numbers")

    (before,), (after,) = (cellpheno("measure", path).rows for path in (late, out))
    assert float(after["ab_furrow_to_division_s"]) == float(before["ab_furrow_to_division_s"]) + 40
    assert (before["status"], after["status"]) == ("not_observed", "not_observed;corrected")
    rows = cellpheno("measure", out, "--table", "events").rows
    changed = [(r["event"], r["cell"], int(r["frame"])) for r in rows if "corrected" in r["status"]]
    assert changed == [("division", "AB", was + 2)]

    cells = [np.array(each["points"]) for each in server.shapes(was + 1).values()][:2]
    wall = cells[0][polygon.distances(cells[0], cells[1]) < 2]
    middle = wall[np.hypot(*(wall - wall.mean(0)).T).argmin()]
    towards = polygon.centre(cells[1]) - middle
    drag(page, middle, middle + 8 * towards / np.hypot(*towards))
    bent = [polygon.area(outline) for outline in drawings(out)[was + 1].values()][:2]
    gained, lost = np.subtract(bent, [polygon.area(cell) for cell in cells])
    assert gained > 50
    assert lost == pytest.approx(-gained, rel=0.2)
