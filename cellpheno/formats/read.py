from pathlib import Path

from cellpheno.formats.movie import Movie, Selection


def open_movie(path: Path, selection: Selection) -> Movie:
    raise NotImplementedError
