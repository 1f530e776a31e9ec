import shutil

import pytest

from cellpheno.measure.tables import SCHEMAS
from tests.helpers import cellpheno, read_csv, seen

MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture
def page(browser):
    page, faults = browser.new_page(), []
    page.on("pageerror", faults.append)
    page.on("dialog", faults.append)
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("request", lambda r: r.url.startswith(("file:", "data:")) or faults.append(r.url))
    yield page
    page.close()
    assert faults == []


@pytest.fixture(scope="module")
def results(staged, tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    cellpheno("run", shutil.copy(staged / "movie.tif", folder / f"{MARKUP}.tif"), "-o", folder).ok()
    return folder


def picture(page):
    return page.evaluate("document.querySelector('canvas').toDataURL()")


def test_an_embryo_s_page(page, results):
    page.goto((results / "report.html").as_uri())
    assert page.inner_text("h2") == f"{MARKUP}: normal"
    page.wait_for_function(
        "() => document.getElementById('caption').textContent.startsWith('frame 0')"
    )
    first, frame = picture(page), seen(read_csv(results / "events.csv"))["division", "AB"]
    page.get_by_label("AB division").click()
    assert page.inner_text("#caption").startswith(f"frame {frame} ·")
    assert "three cells" in page.inner_text("#caption")
    outlined = picture(page)
    page.get_by_label("Outlines").uncheck()
    assert len({first, outlined, picture(page)}) == 3
    page.get_by_text("Play").click()
    page.wait_for_function(
        f"() => !document.getElementById('caption').textContent.startsWith('frame {frame} ')"
    )
    assert {"P0", "ABa", "EMS"} <= set(page.locator("#timeline text").all_text_contents())
    assert {"female", "male"} <= set(page.locator("#paths text").all_text_contents())
    assert page.locator("#traits tr").count() > 40


def test_a_screen_of_five_thousand(page, results, tmp_path):
    (measured,) = read_csv(results / "embryos.csv")
    forms = SCHEMAS["embryos"].columns
    base = {
        key: text if forms[key] == "text" else float(text) for key, text in measured.items() if text
    }
    rows = [base | {"movie": f"e{n}", "length_um": 50 + n * 7 % 13 / 5} for n in range(5000)]
    genes = ["control" if n < 100 else f"g{n // 10}" for n in range(4990)] + [
        "</script>" + MARKUP
    ] * 10
    for row in rows[4990:]:
        row |= {
            "verdict": "abnormal",
            "phenotypes": "arrest",
            "phenotype_ids": "x",
            "length_um": 70,
        }
    (tmp_path / "embryos.csv").write_bytes(
        SCHEMAS["embryos"].header() + SCHEMAS["embryos"].body(rows)
    )
    lines = [f"e{n},{gene},{n < 100}" for n, gene in enumerate(genes)]
    (tmp_path / "samples.csv").write_text("\n".join(["movie,gene,control", *lines]))
    cellpheno(
        "report", tmp_path, "--samples", tmp_path / "samples.csv", "-o", tmp_path / "r.html"
    ).ok()

    page.goto((tmp_path / "r.html").as_uri())
    first = page.locator(".rows tbody tr").first
    assert first.locator("td").all_inner_texts()[:2] == [genes[-1], "yes"]
    assert "length_um" in page.locator(".heat tbody td").first.get_attribute("title")
    first.locator("a").click()
    page.get_by_text("1–10 of 10").wait_for()
    first.locator("a").click()
    page.locator("#traits").wait_for()
    assert page.locator("#traits tr").nth(1).locator("td").all_inner_texts()[:2] == [
        "length_um",
        "70",
    ]

    page.get_by_role("link", name="Embryos").click()
    page.get_by_text("1–100 of 5000").wait_for()
    assert "abnormal" in first.inner_text()
    page.get_by_role("button", name="Movie").click()
    assert first.locator("a").inner_text() == "e0"
    page.get_by_label("Filter").fill("g321")
    assert page.locator(".rows tbody a").all_inner_texts() == [f"e{n}" for n in range(3210, 3220)]
