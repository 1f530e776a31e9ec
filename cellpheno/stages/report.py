"""Results to a page."""

from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

from cellpheno.console import counted, say
from cellpheno.errors import DataError
from cellpheno.report.contents import contents, most_suspect_first
from cellpheno.report.html import MARK, closing, data_block, opening
from cellpheno.report.player import player
from cellpheno.stages.correct import reading_settled
from cellpheno.stages.results import Results
from cellpheno.store.fits import read_fit
from cellpheno.store.output import Output, claim
from cellpheno.store.slim import picture
from cellpheno.table import Row

MOVIE_BYTES = 40 * 2**20


def claim_page(path: Path, inputs: Iterable[Path | None], *, force: bool) -> Output:
    def is_ours(found: Path) -> bool:
        with found.open("rb") as file:
            return MARK in file.read(1024)

    return claim(path, inputs, is_ours, force=force)


def write_report(output: Output, results: Results, screen: dict[str, list[Row]] | None) -> None:
    embryos = most_suspect_first(results.embryos, screen)
    with output.open() as file:
        file.write(opening() + data_block("contents", contents(embryos, results.events, screen)))
        file.writelines(_players(embryos, results.files))
        file.write(closing())


def _players(embryos: list[Row], files: dict[str, Path]) -> Iterator[bytes]:
    room = MOVIE_BYTES
    for index, row in enumerate(counted(embryos, "report")):
        if room <= 0:
            return
        if row.get("embryo") is None or row["movie"] not in files:
            continue
        try:
            with reading_settled(files[row["movie"]]) as movie:
                fitted = read_fit(movie)[row["embryo"] - 1 : row["embryo"]]
                shown = [player(e, movie.grid, partial(picture, movie)) for e in fitted]
        except DataError as error:
            say(f"{error} The report goes without that movie.")
            continue
        for block in (data_block(f"player-{index}", each) for each in shown):
            room -= len(block)
            yield block
