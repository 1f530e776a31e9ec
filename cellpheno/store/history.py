"""/history: the stages that made a file."""

import json
import sys
from typing import Any

import h5py

from cellpheno import __version__
from cellpheno.store.values import read_texts, write_array


def history(h5: h5py.File) -> list[dict[str, Any]]:
    """What made the file, a record a stage, oldest first."""
    return [json.loads(text) for text in read_texts(h5["history"])] if "history" in h5 else []


def record(h5: h5py.File, stage: str, **details: Any) -> None:
    entries = history(h5)
    # The stages of `run` share one command, which may name thousands of movies.
    command = sys.argv[1:]
    earlier = next((entry["command"] for entry in reversed(entries) if "command" in entry), None)
    said = {} if command == earlier else {"command": command}
    entries.append({"stage": stage, "version": __version__, **said, **details})
    write_history(h5, entries)


def write_history(h5: h5py.File, entries: list[dict[str, Any]]) -> None:
    h5.pop("history", None)
    write_array(h5, "history", [json.dumps(each, default=str) for each in entries])
