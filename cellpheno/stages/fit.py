"""/classes and /probs to /fit."""

from cellpheno.console import say
from cellpheno.fit.movie import fit_movie
from cellpheno.stages.fit_input import check_anterior, evidence_of, knows_spindles
from cellpheno.store.fits import write_fit
from cellpheno.store.movie import UNCORRECTED, MovieFile
from cellpheno.store.output import spool
from cellpheno.store.scratch import Scratch


def fit(movie: MovieFile, anterior_px: tuple[float, float] | None) -> None:
    if UNCORRECTED in movie and "probs" not in movie and not anterior_px:
        movie.h5.copy(UNCORRECTED, "fit")  # it was made from probabilities that `run` did not keep
        return
    if not knows_spindles(movie):  # every mitosis would pass for nuclei that never break down
        from cellpheno.stages.templates import TemplateFit

        say(f"{movie.name}: its network knows no spindle, so the fit is by --method templates")
        TemplateFit("templates", [], None, None, None, 0)(movie, anterior_px)
        return
    evidence, images, grid = evidence_of(movie), movie.h5.get("image"), movie.grid
    with spool() as file:
        embryos = fit_movie(Scratch(file, evidence), images, grid, movie.calibration, anterior_px)
    check_anterior(embryos, anterior_px)
    write_fit(movie, embryos)
    movie.record("fit", anterior_px=anterior_px)
