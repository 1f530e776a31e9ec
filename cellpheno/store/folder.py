"""A folder as an output. It appears whole or not at all, and takes the place only of our own.

Ours holds a list of its files and their hashes, which shows if anyone has added or changed one.
"""

import hashlib
import json
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from cellpheno.errors import DataError, UsageError
from cellpheno.formats.faults import writing

MANIFEST = ".cellpheno-export.json"
LITTER = {".DS_Store", "Thumbs.db"}  # left by a file browser


@dataclass(frozen=True)
class Folder:
    """Making one checks, before any work is done, that the folder may be written."""

    path: Path
    force: bool  # whether our own files are replaced even after they were changed

    def __post_init__(self) -> None:
        with writing(self.path):
            self._check()

    @contextmanager
    def named(self) -> Iterator[Path]:
        """A new folder beside the output, which takes its place if the block succeeds."""
        final = Path(os.path.realpath(self.path))
        draft, old = (final.with_name(f".cellpheno-{secrets.token_hex(6)}.part") for _ in range(2))
        try:
            with writing(self.path):
                draft.mkdir()
                yield draft
                hashes = {name: _hash(draft / name) for name in _files(draft)}
                (draft / MANIFEST).write_text(
                    json.dumps({"software": "cellpheno", "files": hashes})
                )
                self._check()
                if final.exists():
                    final.rename(old)
                try:
                    draft.rename(final)
                finally:
                    if old.exists() and not final.exists():
                        old.rename(final)
                shutil.rmtree(old, ignore_errors=True)
        except DataError as error:
            error.args = (str(error).replace(str(draft), str(self.path)),)
            raise
        finally:
            shutil.rmtree(draft, ignore_errors=True)

    def _check(self) -> None:
        if not self.path.exists():
            self.path.absolute().parent.stat()
            return
        if not self.path.is_dir():
            raise DataError(
                f"{self.path}: is a file, and this format is a folder; use another name"
            )
        if Path.cwd().is_relative_to(self.path.resolve()):
            raise UsageError(f"{self.path}: holds the working folder; give -o a new folder's name")
        ours = _listed(self.path)
        for name in _files(self.path):
            if name not in ours:
                raise DataError(
                    f"{self.path}: holds {name}, which is not from an earlier export; "
                    "use another name, as not even --force replaces it"
                )
            if not self.force and _hash(self.path / name) != ours[name]:
                raise DataError(
                    f"{self.path}: its {name} was changed after the export; "
                    "use another name, or --force to replace it"
                )


def _files(folder: Path) -> Iterator[str]:
    """All but the plain folders within it, by their paths from it."""

    def fail(error: OSError) -> None:
        raise error

    for parent, folders, files in os.walk(folder, onerror=fail):
        links = [name for name in folders if Path(parent, name).is_symlink()]
        for name in sorted({*files, *links} - LITTER):
            if (path := Path(parent, name).relative_to(folder).as_posix()) != MANIFEST:
                yield path


def _listed(folder: Path) -> dict[str, str]:
    try:
        return dict(json.loads((folder / MANIFEST).read_bytes())["files"])
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        return {}


def _hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
