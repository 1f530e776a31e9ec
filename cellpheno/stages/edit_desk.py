"""The file behind the editor: what it shows, and where each edit goes."""

import threading
import time
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any

from cellpheno.arrays import Array
from cellpheno.console import say
from cellpheno.correct.edits import Edits
from cellpheno.correct.movie import correct_movie
from cellpheno.editor.picture import as_jpeg
from cellpheno.errors import ContentError
from cellpheno.fit.evidence import coarse_grid, combine
from cellpheno.fit.result import Embryo
from cellpheno.grid import Grid
from cellpheno.measure.movie import measure_movie
from cellpheno.preprocess.method import Preprocessing
from cellpheno.preprocess.movie import Survey, survey
from cellpheno.stages.correct import settle
from cellpheno.stages.fit import fit
from cellpheno.stages.fit_input import evidence_of
from cellpheno.store import journal
from cellpheno.store.fits import read_uncorrected
from cellpheno.store.models import read_model
from cellpheno.store.movie import MovieFile, new_movie, reading_movie
from cellpheno.store.output import Output, spool
from cellpheno.store.scratch import Scratch
from cellpheno.store.slim import picture
from cellpheno.table import Row

if TYPE_CHECKING:
    from cellpheno.convnet.apply import Labeller

SPARE_BYTES = 2**22  # for several hundred strokes, after which the file is written anew


def write_edited(
    source: MovieFile, output: Output, entries: journal.Entries, spare: int, *, first: bool = False
) -> None:
    """The output anew, with `spare` bytes for further edits."""
    with output.open() as file, new_movie(file) as movie:
        movie.copy_from(source, [journal.NAME, "tables"])
        movie.write_entries(entries, spare)
        if first and "fit" not in movie and ("classes" in movie or "probs" in movie):
            with suppress(ContentError):  # a network whose output cannot be fitted
                fit(movie, None)
        if first:
            movie.record("label", edit=True)
        settle(movie)


class FileDesk:
    """The output, once it has been written with bytes to spare."""

    def __init__(self, output: Output, stack: ExitStack) -> None:
        self._output, self._stack, self._reading = output, stack, threading.Lock()
        self._movie = movie = stack.enter_context(reading_movie(output.path))
        self._journal, self._entries = self._opened(), movie.entries
        self._fitted = read_uncorrected(movie) if "fit" in movie else []
        self.name, self.output = movie.name, str(output)
        self.frame_count, self.calibration = movie.frame_count, movie.calibration
        self.grid = grid = movie.grid if "grid" in movie else self._survey.grid
        self.box = (grid.left, grid.top, grid.right - grid.left, grid.bottom - grid.top)
        if "frames" in movie:
            self.box = (0, 0, grid.source_width, grid.source_height)

    def _opened(self) -> journal.Journal:
        opened = journal.Journal(self._output.path)
        self._stack.callback(opened.file.close)
        return opened

    def values(self) -> dict[str, Any]:
        return journal.values(self._entries)

    def save(self, changes: Mapping[str, Any]) -> None:
        # Later than every other, whatever the clocks of the machines that it has been on.
        now = max([time.time(), *(at + 1e-3 for at, _ in self._entries.values())])
        added = {key: (now, value) for key, value in changes.items()}
        entries = journal.latest(self._entries, added)
        if not self._journal.append(added):
            write_edited(self._movie, self._output, entries, SPARE_BYTES)
            self._journal.file.close()
            self._journal = self._opened()
        self._entries = entries

    def finish(self) -> None:
        self._journal.check()
        write_edited(self._movie, self._output, self._entries, 0)
        say(f"{self.output}: holds {len(self.values())} edit(s)")

    def picture(self, frame: int) -> bytes:
        movie = self._movie
        return as_jpeg(movie["frames"][frame] if "frames" in movie else picture(movie, frame))

    def refit(self, edits: Edits) -> tuple[list[Embryo], list[Row], list[str]]:
        if "fit" not in self._movie:
            return [], [], []
        embryos, strays = self._fitted, list[str]()
        if edits:
            with self._reading:
                embryos, strays = correct_movie(
                    embryos, self._evidence, self.grid, self.calibration, edits
                )
        holds = self._movie.calibrated
        tables = measure_movie(self.name, embryos, self.calibration, scale_holds=holds)
        return embryos, tables["embryos"], strays

    def evidence(self, frame: int) -> tuple[Array, Grid]:
        """A file that has no fit is shown to the bundled network, a frame at a time."""
        with self._reading:
            if "fit" in self._movie:
                return self._evidence[frame], coarse_grid(self.grid)
            grid, image = self._survey.grid, self._survey.convert(self._movie["frames"][frame])
            probs = next(self._labeller.apply([image]))
            return combine(probs, None, grid.scale_um), coarse_grid(grid)

    @cached_property
    def _evidence(self) -> Scratch:
        return Scratch(self._stack.enter_context(spool()), evidence_of(self._movie))

    @cached_property
    def _survey(self) -> Survey:
        return survey(self._movie["frames"], self.calibration.pixel_size_um, Preprocessing())

    @cached_property
    def _labeller(self) -> "Labeller":
        from cellpheno.compute import use_device
        from cellpheno.convnet.apply import Labeller

        return Labeller(read_model(None, "convnet"), use_device("cpu", None))
