"""The Cell Tracking Challenge's folder and GEFF, opened by their own libraries."""

import sys
from dataclasses import replace

import geff
import networkx
import numpy as np
import pytest
import tifffile
from ctc_metrics.scripts.validate import validate_sequence
from geff.validate.data import ValidationConfig

from cellpheno.store.fits import read_fit
from cellpheno.store.movie import reading_movie
from tests.helpers import cellpheno

FAMILY = {("P0", "AB"), ("P0", "P1"), ("AB", "ABa"), ("AB", "ABp"), ("P1", "EMS"), ("P1", "P2")}


@pytest.fixture
def embryo(movies):
    with reading_movie(movies / "fit.h5") as movie:
        return read_fit(movie)[0]


def ctc_of(source, folder, *options):
    cellpheno("export", source, *options, "-o", folder).ok()
    assert validate_sequence(str(folder), threads=1) == {"Valid": 1}
    return np.loadtxt(folder / "res_track.txt", int, ndmin=2).tolist()


def geff_of(source, folder, *options):
    cellpheno("export", source, *options, "-o", folder).ok()
    return geff.read(folder, data_validation=ValidationConfig(graph=True, sphere=True))


def changes(graph):
    names = graph.nodes(data="name")
    return {(names[a], names[b]) for a, b in graph.edges if names[a] != names[b]}


def test_ctc_has_the_lineage_and_the_table_s_labels(movies, embryo, tmp_path):
    folder = tmp_path / "01_RES"
    names = {part.label: part.name for part in embryo.parts if part.kind == "cell"}
    tracks = ctc_of(movies / "fit.h5", folder)
    assert {(names[parent], names[label]) for label, _, _, parent in tracks if parent} == FAMILY
    cellpheno("export", movies / "fit.h5", "--what", "cells", "-o", tmp_path / "cells.tif").ok()
    masks = np.array([tifffile.imread(path) for path in sorted(folder.glob("mask???.tif"))])
    assert masks.dtype == np.uint16
    assert np.array_equal(masks, tifffile.imread(tmp_path / "cells.tif"))
    tifffile.imwrite(folder / "mask003.tif", masks[3] * 0)
    with pytest.warns(UserWarning):
        assert validate_sequence(str(folder), threads=1) == {"Valid": 0}


@pytest.mark.filterwarnings("ignore:Empty frame")
def test_nuclei_are_linked_across_mitosis(movies, tmp_path):
    tracks = ctc_of(movies / "fit.h5", tmp_path / "nuclei.ctc", "--what", "nuclei")
    assert sum(parent > 0 for *_, parent in tracks) >= 4
    graph, _ = geff_of(movies / "fit.h5", tmp_path / "nuclei.geff", "--what", "nuclei")
    assert changes(graph) == {pair for pair in FAMILY if pair[0] != "P0"}


def test_gaps_hidden_cells_and_cells_that_rejoin(embryo, refitted, tmp_path):
    def cell(name, frame, shift=0):
        part = next(p for p in embryo.parts if (p.kind, p.name) == ("cell", name))
        return replace(part, frame=frame, outline=part.outline + shift)

    p0, ab, p1 = (cell(name, 0).label for name in ("P0", "AB", "P1"))
    parts = [cell("P0", 0), cell("P0", 1, shift=5000), cell("P0", 2)]
    parts += [cell("AB", 4), cell("P1", 4), cell("P0", 5), cell("P0", 6)]
    source = refitted([replace(embryo, parts=parts)])
    with pytest.warns(UserWarning, match="Empty frame"):
        tracks = ctc_of(source, tmp_path / "a.ctc")
    assert tracks == sorted(
        [[p0, 0, 0, 0], [4, 2, 2, p0], [ab, 4, 4, 4], [p1, 4, 4, 4], [5, 5, 6, 0]]
    )
    graph, _ = geff_of(source, tmp_path / "a.geff")
    assert set(graph.edges) == {(0, 1), (1, 2), (2, 3), (2, 4), (3, 5), (4, 5), (5, 6)}


def test_geff_has_the_table_s_cells_and_the_calibration(movies, tmp_path):
    graph, metadata = geff_of(movies / "fit.h5", tmp_path / "cells.geff")
    assert networkx.is_arborescence(graph) and changes(graph) == FAMILY
    nodes = {(node["t"], node["name"]): node for _, node in graph.nodes(data=True)}
    rows = cellpheno("measure", movies / "fit.h5", "--table", "objects").rows
    rows = [row for row in rows if row["kind"] == "cell"]
    assert len(rows) == len(nodes)
    for row in rows:
        node = nodes[int(row["frame"]), row["name"]]
        ours = [float(row[key]) for key in ("x_px", "y_px", "label", "time_s")]
        assert [node[key] for key in ("x", "y", "label", "time_s")] == pytest.approx(ours, abs=0.01)
    assert [(axis.name, axis.scale, axis.scaled_unit) for axis in metadata.axes] == [
        *(("t", 100, "second"), ("y", 0.25, "micrometer"), ("x", 0.25, "micrometer"))
    ]


def test_two_embryos_and_an_uneven_clock(embryo, refitted, tmp_path):
    other = [replace(p, label=p.label + 100, outline=p.outline + 9) for p in embryo.parts]
    ticks = [0, *range(2, len(embryo.stages) + 1)]
    source = refitted([embryo, replace(embryo, parts=other, flags=["cut_by_edge"])], ticks)
    graph, metadata = geff_of(source, tmp_path / "a.geff")
    assert networkx.number_weakly_connected_components(graph) == 2
    assert metadata.axes[0].scale is None
    second = [node for _, node in graph.nodes(data=True) if node["t"] == 1]
    assert [(n["embryo"], n["time_s"], n["status"]) for n in second] == [
        (1, 200, "ok"),
        (2, 200, "cut_by_edge"),
    ]
    ctc_of(source, tmp_path / "a.ctc")


def test_the_missing_extra_is_named(movies, tmp_path, monkeypatch):
    monkeypatch.delitem(sys.modules, "cellpheno.formats.geff", raising=False)
    monkeypatch.setitem(sys.modules, "geff.core_io", None)
    cellpheno("export", movies / "fit.h5", "-o", tmp_path / "a.geff").refused(2, "cellpheno[geff]")
    assert not list(tmp_path.iterdir())
