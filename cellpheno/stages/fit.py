"""/classes and /probs to /fit."""

from collections.abc import Callable

from cellpheno.console import say
from cellpheno.fit.movie import fit_movie
from cellpheno.stages.correct import settle
from cellpheno.stages.fit_input import check_anterior, evidence_of, knows_spindles
from cellpheno.store.fits import write_fit
from cellpheno.store.layout import UNCORRECTED
from cellpheno.store.movie import MovieFile
from cellpheno.store.output import spool
from cellpheno.store.scratch import Scratch

Point = tuple[float, float] | None


def fit(
    movie: MovieFile, anterior_px: Point, method: Callable[[MovieFile, Point], None] | None = None
) -> None:
    """By one of the thesis's methods if it is given or needed, and then with a person's edits."""
    if not method and UNCORRECTED in movie and "probs" not in movie and not anterior_px:
        movie.h5.copy(UNCORRECTED, "fit")  # it was made from probabilities that `run` did not keep
    else:
        (method or _method_for(movie))(movie, anterior_px)
    settle(movie)


def _method_for(movie: MovieFile) -> Callable[[MovieFile, Point], None]:
    """With no class for a spindle, every mitosis would pass for nuclei that never break down."""
    if knows_spindles(movie):
        return _fit_by_default
    from cellpheno.stages.templates import TemplateFit

    say(f"{movie.name}: its network knows no spindle, so the fit is by --method templates")
    return TemplateFit("templates", [], None, None, None, 0)


def _fit_by_default(movie: MovieFile, anterior_px: Point) -> None:
    evidence, images, grid = evidence_of(movie), movie.h5.get("image"), movie.grid
    with spool() as file:
        embryos = fit_movie(Scratch(file, evidence), images, grid, movie.calibration, anterior_px)
    check_anterior(embryos, anterior_px)
    write_fit(movie, embryos)
    movie.record("fit", anterior_px=anterior_px)
