"""Inputs, which may be pipes, for readers that must seek."""

import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO

from cellpheno.errors import DataError, UsageError
from cellpheno.formats.faults import reading, writing
from cellpheno.store.output import COPY_BYTES, STANDARD_STREAM, spool


def name_of(path: Path) -> str:
    return "standard input" if path == STANDARD_STREAM else str(path)


@contextmanager
def on_disk(path: Path) -> Iterator[Path]:
    """A path for another tool's file. Standard input is first saved, since its readers seek."""
    if path != STANDARD_STREAM:
        yield path
        return
    with tempfile.NamedTemporaryFile(prefix="cellpheno-") as file:
        with writing(Path(file.name)):
            shutil.copyfileobj(_standard_input(), file, COPY_BYTES)
            file.flush()
        try:
            yield Path(file.name)
        except DataError as error:
            raise DataError(str(error).replace(file.name, name_of(path))) from error


def _standard_input() -> IO[bytes]:
    if sys.stdin.isatty():
        raise UsageError("no input; name a file, or pipe one into this command")
    return sys.stdin.buffer


def seekable(path: Path, stack: ExitStack) -> IO[bytes]:
    with reading(path):
        source = (
            _standard_input() if path == STANDARD_STREAM else stack.enter_context(path.open("rb"))
        )
    if source.seekable():
        return source
    file = stack.enter_context(spool())
    shutil.copyfileobj(source, file, COPY_BYTES)
    file.seek(0)
    return file
