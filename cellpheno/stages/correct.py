"""/edits to /fit and /truth."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from cellpheno.console import say
from cellpheno.store import container
from cellpheno.store.edits import edits_of
from cellpheno.store.fits import keep_uncorrected, read_uncorrected, write_fit
from cellpheno.store.input import name_of
from cellpheno.store.movie import MOVIE, MovieFile, new_movie, reading_movie
from cellpheno.store.output import spool
from cellpheno.store.scratch import Scratch


def settle(movie: MovieFile) -> None:
    """Bring a file's truth and fit up to its edits."""
    if movie.lags("truth"):
        # Here and below, so that a command on a file without edits need not load what they need.
        from cellpheno.stages.drawn import settle_truth

        settle_truth(movie)
    settle_fit(movie)


def settle_fit(movie: MovieFile) -> None:
    keep_uncorrected(movie)
    if not movie.lags("fit"):
        return
    from cellpheno.correct.movie import correct_movie
    from cellpheno.stages.fit_input import evidence_of

    fitted, edits = read_uncorrected(movie), edits_of(movie)
    with spool() as file:
        evidence = Scratch(file, evidence_of(movie))
        embryos, strays = correct_movie(fitted, evidence, movie.grid, movie.calibration, edits)
    if strays:
        say(f"{movie.name}: no fitted embryo can take {', '.join(strays)}")
    if edits.anteriors and any(embryo.anterior_cue == "given" for embryo in fitted):
        say(f"{movie.name}: an anterior that was set in the editor outranks --anterior")
    for outdated in ("fit", "tables"):
        movie.h5.pop(outdated, None)
    write_fit(movie, embryos)
    movie.stamp("fit")
    movie.record("correct", edits=movie.edits_digest("fit"))


@contextmanager
def reading_settled(path: Path, kinds: tuple[str, ...] = MOVIE) -> Iterator[MovieFile]:
    """A file to read. If its editor is running, or was killed, a copy is brought up to date."""
    with reading_movie(path, kinds) as movie:
        if not (movie.lags("fit") or movie.lags("truth")):
            yield movie
            return
        with (
            spool() as file,
            new_movie(file) as copy,
            container.blaming(name_of(path)),
        ):
            copy.copy_from(movie, ())
            settle(copy)
            yield copy
