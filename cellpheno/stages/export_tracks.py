"""A fit's tracks and lineage, for the Cell Tracking Challenge's tools or as GEFF."""

from pathlib import Path

from cellpheno.console import counted
from cellpheno.errors import ContentError, UsageError
from cellpheno.fit.result import Embryo
from cellpheno.formats.ctc import write_ctc
from cellpheno.measure.links import Node, linked
from cellpheno.stages.images import believed_calibration, label_images
from cellpheno.store.fits import read_fit
from cellpheno.store.movie import MovieFile

TRACKED = {"cells": "cell", "nuclei": "nucleus"}


def export_ctc(movie: MovieFile, what: str, folder: Path) -> None:
    (embryos, nodes), count = _graph(movie, what), movie.frame_count
    images = label_images(embryos, (TRACKED[what],), range(count), movie.grid.source_shape)
    size_um = believed_calibration(movie, embryos).pixel_size_um
    write_ctc(
        folder, counted(images, "export", count), nodes, frame_count=count, pixel_size_um=size_um
    )


def export_geff(movie: MovieFile, what: str, folder: Path) -> None:
    try:
        from cellpheno.formats.geff import write_geff
    except ImportError as error:
        raise UsageError("GEFF needs the geff extra: pip install 'cellpheno[geff]'") from error
    embryos, nodes = _graph(movie, what)
    write_geff(folder, nodes, embryos, believed_calibration(movie, embryos))


def _graph(movie: MovieFile, what: str) -> tuple[list[Embryo], list[Node]]:
    embryos = read_fit(movie)
    if not (nodes := linked(embryos, TRACKED[what])):
        raise ContentError(f"its fit found no {what}, so there are no tracks to export")
    return embryos, nodes
