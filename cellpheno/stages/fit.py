"""/classes and /probs to /fit."""

from collections.abc import Iterable
from itertools import repeat

from cellpheno.arrays import Array, each_frame
from cellpheno.console import counted
from cellpheno.errors import ContentError
from cellpheno.fit.evidence import combine
from cellpheno.fit.movie import fit_movie
from cellpheno.fit.result import Embryo
from cellpheno.store.fits import write_fit
from cellpheno.store.movie import UNCORRECTED, MovieFile
from cellpheno.store.output import spool
from cellpheno.store.scratch import Scratch


def evidence_of(movie: MovieFile) -> Iterable[Array]:
    target = movie.attributes("classes" if "classes" in movie else "probs")["target"]
    if target == "m2":
        raise ContentError("its network learned m2 targets, which have no walls to fit cells to")
    if target == "m1" and "classes" not in movie:
        raise ContentError("its network learned m1 targets; `cellpheno ebm clean` narrows them")
    probs = each_frame(movie["probs"]) if "probs" in movie and target == "plain" else repeat(None)
    labels = each_frame(movie["classes"]) if "classes" in movie else repeat(None)
    evidence = map(combine, probs, labels, repeat(movie.grid.scale_um))
    return counted(evidence, "fit", movie.frame_count)


def fit(movie: MovieFile, anterior_px: tuple[float, float] | None) -> None:
    if UNCORRECTED in movie and "probs" not in movie and not anterior_px:
        movie.h5.copy(UNCORRECTED, "fit")  # it was made from probabilities that `run` did not keep
        return
    evidence, images, grid = evidence_of(movie), movie.h5.get("image"), movie.grid
    with spool() as file:
        embryos = fit_movie(Scratch(file, evidence), images, grid, movie.calibration, anterior_px)
    check_anterior(embryos, anterior_px)
    write_fit(movie, embryos)
    movie.record("fit", anterior_px=anterior_px)


def check_anterior(embryos: list[Embryo], anterior_px: tuple[float, float] | None) -> None:
    if anterior_px and not any(embryo.anterior_cue == "given" for embryo in embryos):
        raise ContentError("--anterior is near no embryo's tip; give source pixels, x first")
