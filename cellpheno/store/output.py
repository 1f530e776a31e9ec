"""Outputs that appear whole or not at all, and never in place of someone else's file."""

import os
import secrets
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from cellpheno.errors import DataError, UsageError
from cellpheno.formats.faults import writing

STANDARD_STREAM = Path("-")
COPY_BYTES = 2**20


@dataclass(frozen=True)
class Output:
    """Where a result may go. Make it with `claim`."""

    path: Path

    def __str__(self) -> str:
        return "standard output" if self.path == STANDARD_STREAM else str(self.path)

    @property
    def is_stream(self) -> bool:
        """Whether it is standard output, a named pipe or a device, which cannot be renamed."""
        return self.path == STANDARD_STREAM or (self.path.exists() and not self.path.is_file())

    @contextmanager
    def _draft(self) -> Iterator[Path]:
        """A new file beside the output, which takes its place if the block succeeds."""
        final = Path(os.path.realpath(self.path))
        draft = final.with_name(f".cellpheno-{secrets.token_hex(6)}.part")
        try:
            with writing(self.path):
                draft.touch(exist_ok=False)
                yield draft
                with draft.open("r+b") as file:
                    os.fsync(file.fileno())
                draft.replace(final)
        except DataError as error:
            error.args = (str(error).replace(str(draft), str(self.path)),)
            raise
        finally:
            with suppress(OSError):
                draft.unlink()

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """A file that can seek. Nothing reaches the output unless the block succeeds."""
        if not self.is_stream:
            with self._draft() as draft, draft.open("r+b") as file:
                yield file
            return
        with spool() as file:
            yield file
            self._send(file)

    @contextmanager
    def named(self) -> Iterator[Path]:
        """The same, for a library or program that needs a path to write to."""
        if not self.is_stream:
            with self._draft() as draft:
                yield draft
            return
        with writing(Path(tempfile.gettempdir())), tempfile.NamedTemporaryFile() as file:
            yield Path(file.name)
            self._send(file)

    def _send(self, file: IO[bytes]) -> None:
        file.seek(0)
        target = os.dup(1) if self.path == STANDARD_STREAM else self.path
        with writing(Path(str(self))), open(target, "wb") as stream:  # noqa: PTH123
            shutil.copyfileobj(file, stream, COPY_BYTES)


@contextmanager
def spool() -> Iterator[IO[bytes]]:
    """A file in TMPDIR that has no name, so that even a kill leaves nothing behind."""
    with writing(Path(tempfile.gettempdir())), tempfile.TemporaryFile() as file:
        yield file


def claim(
    path: Path,
    inputs: Iterable[Path | None],
    is_ours: Callable[[Path], bool],
    *,
    force: bool,
    binary: bool = True,
) -> Output:
    """Check, before any work is done, that a result may be written to `path`."""
    output = Output(path)
    if path == STANDARD_STREAM and binary and sys.stdout.isatty():
        raise UsageError("the output is not text; give -o FILE, or pipe it to the next stage")
    with writing(path):
        if path.is_dir():
            raise UsageError(f"{path}: is a folder; give -o the name of a file")
        if path != STANDARD_STREAM and not path.exists():
            path.absolute().parent.stat()
            return output
        found = os.fstat(1) if path == STANDARD_STREAM else path.stat()
        if found.st_size and any(_is_same(found, each) for each in inputs if each is not None):
            raise UsageError(
                f"{output}: is also an input, which is never changed; use another name"
            )
        if not output.is_stream and found.st_size and not force and not is_ours(path):
            raise DataError(
                f"{path}: exists, and is not an earlier output of this kind; "
                "use another name, or --force to replace it"
            )
    return output


def _is_same(found: os.stat_result, source: Path) -> bool:
    """Whether a file is an input, or one of the files of an input folder."""
    with suppress(OSError):
        if source.is_dir():
            return any(_is_same(found, entry) for entry in source.iterdir() if entry.is_file())
        return os.path.samestat(found, os.fstat(0) if source == STANDARD_STREAM else source.stat())
    return False
