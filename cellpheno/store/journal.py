"""/edits: a person's edits, as a log inside the movie's file.

It is a contiguous dataset of bytes, with zeros to spare while the editor runs. A new line is
written straight into those, so no structure of the file changes, and the file is valid at every
moment. A line is a CRC-32 in hex, a space, and JSON: {key: [time, value], ...}. For each key the
latest value holds, and null is an edit that was taken back.
"""

import hashlib
import json
import os
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from cellpheno.errors import ContentError, DataError
from cellpheno.formats.faults import writing

NAME = "edits"
Entries = dict[str, tuple[float, Any]]


def read_entries(h5: h5py.File) -> Entries:
    """Oldest first. A last line that was cut short was never reported as saved."""
    if NAME not in h5:
        return {}
    log = h5[NAME][()].tobytes().rstrip(b"\0")
    entries, end = Entries(), 0
    for line in log.splitlines(keepends=True):
        start, end = end, end + len(line)
        if line == _sealed(line[9:-1]):
            entries |= {key: tuple(entry) for key, entry in json.loads(line[9:]).items()}
        elif end < len(log) or start < h5[NAME].attrs["written"]:
            raise ContentError("its edits are damaged. Copy it again.")
    if end < h5[NAME].attrs["written"]:
        raise ContentError("its edits are cut short. Copy it again.")
    return latest(entries)


def write_entries(h5: h5py.File, entries: Entries, spare_bytes: int = 0) -> None:
    h5.pop(NAME, None)
    if log := b"".join(_line({key: entry}) for key, entry in entries.items()) + bytes(spare_bytes):
        h5.create_dataset(NAME, data=np.frombuffer(log, np.uint8))
        h5[NAME].attrs["written"] = len(log) - spare_bytes


def latest(*logs: Entries) -> Entries:
    """The newest entry of each key, oldest first."""
    ordered = sorted((item for log in logs for item in log.items()), key=lambda item: item[1][0])
    return dict(sorted(dict(ordered).items(), key=lambda item: item[1][0]))


def values(entries: Entries) -> dict[str, Any]:
    """The edits that stand."""
    return {key: value for key, (_, value) in entries.items() if value is not None}


def digest(entries: Entries, prefix: str = "") -> str:
    """Of the standing edits whose keys start so; empty if there are none."""
    chosen = {key: value for key, value in values(entries).items() if key.startswith(prefix)}
    text = json.dumps(chosen, sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()[:16] if chosen else ""


def _line(entries: Mapping[str, tuple[float, Any]]) -> bytes:
    return _sealed(json.dumps(entries, separators=(",", ":"), allow_nan=False).encode())


def _sealed(text: bytes) -> bytes:
    return b"%08x %s\n" % (zlib.crc32(text), text)


class Journal:
    """The spare bytes of a file that has just been written."""

    def __init__(self, path: Path) -> None:
        self.path, self.file = path, path.open("r+b", buffering=0)
        with h5py.File(self.file, "r") as h5:
            start = h5[NAME].id.get_offset()
            self.at, self.end = start + int(h5[NAME].attrs["written"]), start + h5[NAME].size

    def check(self) -> bool:
        """Whether the file is still there. Another in its place is someone else's work."""
        if self.path.exists() and not os.path.samestat(
            self.path.stat(), os.fstat(self.file.fileno())
        ):
            raise DataError(
                f"{self.path}: was replaced by another command or editor; start the editor again"
            )
        return self.path.exists()

    def append(self, entries: Entries) -> bool:
        """Put a line on the disk. False if the file has to be written anew instead."""
        line = _line(entries)
        if not self.check() or self.at + len(line) > self.end:
            return False
        with writing(self.path):
            self.file.seek(self.at)
            if self.file.write(line) < len(line):
                raise OSError("the disk is full")
            os.fsync(self.file.fileno())
        self.at += len(line)
        return True
