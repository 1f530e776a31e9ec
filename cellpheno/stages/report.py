"""Results to a page."""

from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from pathlib import Path

from cellpheno.console import counted, say
from cellpheno.errors import DataError
from cellpheno.report.contents import contents, most_suspect_first
from cellpheno.report.html import MARK, closing, data_block, opening
from cellpheno.report.player import Player, player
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


def write_report(
    output: Output,
    results: Results,
    screen: dict[str, list[Row]] | None,
    ready: Mapping[str, list[Player]] | None = None,
) -> None:
    """`ready` has the players of any movies for which they have been made already."""
    embryos = most_suspect_first(results.embryos, screen)
    with output.open() as file:
        file.write(opening() + data_block("contents", contents(embryos, results.events, screen)))
        file.writelines(_blocks(embryos, results.files, dict(ready or {})))
        file.write(closing())


def players_of(path: Path) -> list[Player]:
    """One for each embryo of a file; none if it cannot be read."""
    try:
        with reading_settled(path) as movie:
            return [player(each, movie.grid, partial(picture, movie)) for each in read_fit(movie)]
    except DataError as error:
        say(f"{error} The report goes without that movie.")
        return []


def _blocks(
    embryos: list[Row], files: dict[str, Path], ready: dict[str, list[Player]]
) -> Iterator[bytes]:
    room = MOVIE_BYTES
    for index, row in enumerate(counted(embryos, "report")):
        if room <= 0:
            return
        if (number := row.get("embryo")) is None or (name := row["movie"]) not in files:
            continue
        if name not in ready:
            ready[name] = players_of(files[name])
        for shown in ready[name][number - 1 : number]:
            room -= len(block := data_block(f"player-{index}", shown))
            yield block
