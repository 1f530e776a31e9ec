"""`label --edit`: the editor, from its start to its end."""

from contextlib import ExitStack, suppress
from pathlib import Path

from cellpheno.console import say
from cellpheno.editor.server import Server
from cellpheno.editor.session import Session
from cellpheno.errors import DataError, UsageError
from cellpheno.formats.faults import writing
from cellpheno.stages.edit_desk import SPARE_BYTES, FileDesk, write_edited
from cellpheno.store import container, journal
from cellpheno.store.edits import can_take
from cellpheno.store.movie import MovieFile, reading_movie
from cellpheno.store.output import Output, claim


def edit(source: Path, path: Path, port: int, *, force: bool) -> None:
    """Serve the editor until it is finished or interrupted."""
    if Output(path).is_stream:
        raise UsageError("label --edit: give -o FILE, in which each edit is saved as it is made")
    with Server(port) as server, ExitStack() as stack:
        with reading_movie(source) as movie:
            with writing(path):
                path.absolute().parent.mkdir(exist_ok=True)
            output = claim(path, [source], lambda p: container.is_ours(p, "movie"), force=force)
            entries = journal.latest(movie.entries, _earlier(movie, path, force=force))
            write_edited(movie, output, entries, SPARE_BYTES, first=True)
        session = Session(FileDesk(output, stack))
        say(f"editing at {server.url}")
        say(f"each edit is saved in {path} at once; end with Finish in the page, or Ctrl-C")
        try:
            with suppress(KeyboardInterrupt):
                server.serve(session)
        finally:
            session.finish()


def _earlier(movie: MovieFile, path: Path, *, force: bool) -> journal.Entries:
    """The edits that the output already holds, to go on from."""
    if force or not container.is_ours(path, "movie"):
        return {}
    with reading_movie(path, container.IMAGES) as earlier:
        if not earlier.entries or can_take(movie, earlier):
            return earlier.entries
        if journal.values(earlier.entries):
            raise DataError(
                f"{path}: holds a person's edits of another movie; "
                "use another name, or --force to replace it"
            )
    return {}
