"""/fit to tables."""

from cellpheno.measure.movie import measure_movie
from cellpheno.measure.tables import Tables
from cellpheno.store.fits import read_fit, write_tables
from cellpheno.store.movie import MovieFile


def measure(movie: MovieFile) -> Tables:
    return measure_movie(
        movie.name, read_fit(movie), movie.calibration, scale_holds=movie.calibrated
    )


def measure_and_store(movie: MovieFile) -> Tables:
    tables = measure(movie)
    write_tables(movie, tables)
    movie.record("measure")
    return tables
