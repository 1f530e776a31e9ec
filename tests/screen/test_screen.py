import numpy as np
import openpyxl
import pytest
from scipy import stats

from cellpheno.errors import DataError
from cellpheno.measure.tables import SCHEMAS
from cellpheno.sample import Sample
from cellpheno.screen import statistics
from cellpheno.screen.cohort import NAMES, Cohort
from cellpheno.screen.genes import screen
from cellpheno.stages.results import read_results
from tests.helpers import cellpheno


@pytest.mark.parametrize(("n", "m"), [(1, 5), (4, 9), (12, 30), (70, 80)])
def test_the_rank_test_agrees_with_scipy(n, m):
    rng = np.random.default_rng(n)
    expected = stats.mannwhitneyu(rng.normal(0.4, 1, n), rng.normal(0, 1, m), method="exact")
    assert statistics.rank_p(expected.statistic, ((n, m),)) == pytest.approx(
        expected.pvalue, rel=0.05
    )


def test_two_batches_multiply_their_evidence():
    assert statistics.rank_p(10, ((2, 5),)) == pytest.approx(2 / 21)
    assert statistics.rank_p(20, ((2, 5), (2, 5))) == pytest.approx(2 / 21**2)


def test_the_other_statistics_agree_with_scipy():
    expected = stats.fisher_exact([[4, 2], [1, 19]], alternative="greater").pvalue
    assert statistics.excess_p(4, ((6, 20, 5),)) == pytest.approx(expected)
    assert statistics.wilson(3, 10) == pytest.approx(
        stats.binomtest(3, 10).proportion_ci(method="wilson")
    )
    p_values = np.array([0.01, np.nan, 0.04, 0.03, 0.5])
    known = np.isfinite(p_values)
    assert statistics.adjusted(p_values)[known] == pytest.approx(
        stats.false_discovery_control(p_values[known])
    )


def cohort(seed, genes, effects=(), controls=20, each=6):
    """Three batches that differ widely, with heavy tails, ties, gaps and a few false verdicts."""
    rng, rows, samples = np.random.default_rng(seed), [], []
    for batch in range(3):
        usual = rng.normal(200, 30, len(NAMES))
        names = ["control"] * controls + [
            f"g{g}" for g in range(batch, genes, 3) for _ in range(each)
        ]
        shape = (len(names), len(NAMES))
        values = usual + 10 * (rng.standard_t(3, shape) + rng.normal(size=(len(names), 1)))
        values[:, :8] += [[100 * dict(effects).get(name, 0)] for name in names]
        values[:, ::4] = values[:, ::4].round(-1)
        values[rng.random(shape) < 0.1] = np.nan
        for name, own in zip(names, values.tolist(), strict=True):
            verdict = "abnormal" if rng.random() < 0.02 else "normal"
            rows.append({"movie": f"m{len(rows)}", "embryo": 1, "status": "ok", "verdict": verdict})
            rows[-1] |= dict(zip(NAMES, own, strict=True))
            samples.append(Sample(name, name == "control", str(batch), None, None, None))
    return Cohort(rows, samples)


def test_a_screen_of_wild_types_keeps_its_false_discovery_rate():
    """With no true hit, the rate is the share of screens that have any."""
    screens = [screen(cohort(seed, 12), 0.05) for seed in range(100)]
    assert sum(any(g.get("hit") == "yes" for g in each["genes"]) for each in screens) <= 5
    p_values = np.array([row["p_value"] for each in screens for row in each["effects"]])
    assert 0.025 < np.mean(p_values < 0.05) < 0.055


def test_true_hits_come_first_with_their_effect_and_their_like():
    genes = screen(cohort(0, 30, {"g4": 1, "g8": 1, "g9": -1}, each=8), 0.05)["genes"]
    hits = {gene["gene"]: gene for gene in genes if gene.get("hit") == "yes"}
    assert set(hits) == {gene["gene"] for gene in genes[:3]} == {"g4", "g8", "g9"}
    assert (hits["g4"]["similar_genes"], hits["g9"]["similar_genes"]) == ("g8", "")
    assert hits["g9"]["top_effect"] == pytest.approx(-6, abs=2)


def test_a_warm_day_is_not_a_phenotype():
    def effect(temperatures):
        rows = [
            {"movie": str(n), "ab_cycle_s": (800 + n) / (1.09**4 if n > 9 else 1)}
            for n in range(15)
        ]
        samples = [
            Sample("g" if n > 9 else "c", n <= 9, "", temperatures[n > 9], None, None)
            for n in range(15)
        ]
        return screen(Cohort(rows, samples), 0.05)["effects"][0]["effect"]

    assert effect((None, None)) < -10
    assert abs(effect((20, 24))) < 2


@pytest.fixture
def results(tmp_path):
    rows = [
        {"movie": f"e{n}", "embryo": 1, "status": "ok", "verdict": "normal", "length_um": 50 + n}
        for n in range(9)
    ]
    for row in rows[6:8]:
        row |= {"verdict": "abnormal", "phenotypes": "arrest"}
    (tmp_path / "embryos.csv").write_bytes(
        SCHEMAS["embryos"].header() + SCHEMAS["embryos"].body(rows)
    )
    return tmp_path


def sheet(line, header="movie,gene,control,temperature"):
    genes = [("L4440", "yes")] * 6 + [("=cmd()", "no")] * 3
    return (
        "\n".join(
            [header, *(line.format(n=n, gene=g, control=c) for n, (g, c) in enumerate(genes))]
        )
        + "\n"
    )


CLEAN = sheet("e{n},{gene},{control},20.5")


def screened(results, text):
    (results / "samples.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
    return cellpheno("screen", results, "--samples", results / "samples.csv")


def test_penetrance_and_a_name_that_stays_text(results):
    gene, control = screened(results, CLEAN).rows
    assert (gene["gene"], gene["n"], gene["phenotypes"]) == ("'=cmd()", "3", "arrest:2")
    assert [gene[f"penetrance{end}"] for end in ("", "_low", "_high")] == [
        "0.667",
        "0.208",
        "0.939",
    ]
    assert (control["control"], control["p_value"], control["penetrance"]) == ("yes", "", "0")


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        "My screen;;;\n;;;\n"
        + sheet("E{n};{gene};{control};20,5", "Movie;GENE;Control;Temperature (°C)")
        + ";;;\n",
        sheet("e{n}.tif\t{gene}\t{control}\t20.5 °C\n", "file\tcondition\tcontrol\ttemp"),
        sheet('"D:\\data\\e{n}.mov", {gene} ,{control},20.5')
        .replace("yes", "TRUE")
        .replace(",no,", ",,"),
    ],
)
def test_a_sheet_as_people_save_it_gives_the_same_result(results, text):
    assert screened(results, text).rows == screened(results, CLEAN).rows


def test_a_workbook_gives_the_same_result(results):
    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    table = book.create_sheet()
    for line in CLEAN.splitlines():
        table.append(
            [{"yes": True, "no": False, "20.5": 20.5}.get(cell, cell) for cell in line.split(",")]
        )
    for cell in table["B"]:
        cell.data_type = "s"
    book.save(results / "samples.xlsx")
    assert (
        cellpheno("screen", results, "--samples", results / "samples.xlsx").rows
        == screened(results, CLEAN).rows
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (CLEAN.replace("control", "kind"), "no row names the columns"),
        (CLEAN.replace("yes", "perhaps"), "row 2: control is 'perhaps'"),
        (CLEAN + "e8,other,no,20.5\n", "row 11: e8 has another"),
        (CLEAN.replace("20.5", "68"), "check its unit"),
        (CLEAN.replace("20.5", "20,5"), "do not line up"),
        (CLEAN.replace("20.5", "", 1), "only some movies"),
        (CLEAN.replace("\ne", "\nx"), "lists none of the movies"),
        (CLEAN.replace("L4440", "é").encode("cp1252"), "CSV UTF-8"),
    ],
)
def test_an_ambiguous_sheet_is_refused_with_its_cause(results, text, cause):
    screened(results, text).refused(1, "samples.csv", cause)


def test_too_few_controls_is_said_plainly(results):
    ran = screened(results, CLEAN.replace("L4440,yes", "other,no", 2))
    assert "too few controls" in ran.err
    assert {(row["status"], row["p_value"], row["hit"]) for row in ran.rows} == {
        ("too_few_controls", "", "")
    }


def test_movies_that_stop_early_give_bounds_and_no_penetrance():
    verdicts = ["undetermined"] * 32 + ["abnormal"] * 8
    rows = [
        {"movie": str(n), "embryo": 1, "verdict": v, "length_um": 50}
        for n, v in enumerate(verdicts)
    ]
    samples = [Sample("c" if n < 20 else "g", n < 20, "", None, None, None) for n in range(40)]
    gene = screen(Cohort(rows, samples), 0.05)["genes"][0]
    assert (gene["status"], gene["hit"]) == ("too_few_verdicts", "yes")
    assert np.isnan(gene["penetrance"])
    assert (gene["penetrance_low"], gene["penetrance_high"]) == pytest.approx((0.22, 1), abs=0.01)


def test_a_batch_that_is_left_blank_is_named(results):
    merged = sheet("e{n},{gene},{control},", "movie,gene,control,batch")
    assert "no batch" not in screened(results, merged).ok().err
    assert "no batch for e1, e2" in screened(results, merged.replace("yes,", "yes,A", 1)).ok().err


def test_a_column_named_template_is_no_temperature(results):
    other = sheet("e{n},{gene},{control},cDNA", "movie,gene,control,template")
    assert screened(results, other).rows == screened(results, CLEAN).rows


def test_a_verdict_that_was_typed_counts_in_any_case_or_is_refused(results):
    table, clean = results / "embryos.csv", screened(results, CLEAN).rows
    table.write_text(table.read_text().replace("abnormal", "Abnormal"))
    assert screened(results, CLEAN).rows == clean
    table.write_text(table.read_text().replace("Abnormal", "dead"))
    screened(results, CLEAN).refused(1, "embryos.csv", "e6", "'dead'")


def test_our_table_is_read_back_with_decimal_commas(tmp_path):
    def read(share, ratio):
        header = "movie;embryo;status;ab_area_share;p1_ab_cycle_ratio"
        (tmp_path / "embryos.csv").write_text(f"{header}\ne;1;ok;{share};{ratio}\n")
        (row,) = read_results([tmp_path]).embryos
        return row["ab_area_share"], row["p1_ab_cycle_ratio"]

    assert read("0,611", "1,125") == read("0.611", "1.125") == (0.611, 1.125)
    for share, ratio in (("0,611", "1.125"), ("0.611", "1,125"), ("", "1,125")):
        with pytest.raises(DataError, match="row 2"):
            read(share, ratio)


def test_tables_of_one_folder_take_only_their_own_events(tmp_path):
    events = "movie,embryo,event,cell,frame\na,1,nebd,P0,3\na,1,furrow,P0,5\nb,1,nebd,P0,4\n"
    (tmp_path / "events.csv").write_text(events)
    for name in "ab":
        (tmp_path / f"{name}.csv").write_text(f"movie,embryo,status\n{name},1,ok\n")
    found = read_results([tmp_path / "a.csv", tmp_path / "b.csv"], with_events=True)
    assert [row["frame"] for row in found.events] == [3, 5, 4]
    with pytest.raises(DataError, match="of a twice"):
        read_results([tmp_path / "a.csv"] * 2)


def test_a_row_that_matches_no_movie_is_named(results):
    assert "e99" in screened(results, CLEAN + "e99,lost,no,20\n").ok().err
