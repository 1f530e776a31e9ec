"""What `info` says of a file."""

import shlex
from collections.abc import Iterator
from typing import Any

import h5py

from cellpheno.store import journal
from cellpheno.store.container import IMAGES
from cellpheno.store.history import history
from cellpheno.store.models import model_in
from cellpheno.store.values import attributes


def summarise(h5: h5py.File) -> dict[str, Any]:
    summary = attributes(h5)
    if summary["kind"] in IMAGES:
        depth = ["voxel_depth_um"] if summary["kind"] == "volume" else []
        summary |= {key: summary.get(key) for key in ("pixel_size_um", "interval_s", *depth)}
        summary["frames"] = len(h5["ticks"])
        if "fit" in h5:
            summary["embryos"] = len(h5["fit"])
        if "edits" in h5:
            summary["edits"] = len(journal.values(journal.read_entries(h5)))
        summary["contents"] = {name: _describe(h5[name]) for name in h5 if name != "history"}
    else:
        model = model_in(h5)
        summary["settings"], summary["model"] = model.settings, model.digest
        summary["weights"] = sum(values.size for values in model.weights.values())
    return summary | {"history": history(h5)}


def _describe(item: h5py.Group | h5py.Dataset) -> dict[str, Any]:
    if isinstance(item, h5py.Dataset):
        return {"shape": list(item.shape), "dtype": str(item.dtype), **attributes(item)}
    return ({"holds": list(item)} if len(item) else {}) | attributes(item)


def as_lines(summary: dict[str, Any]) -> Iterator[str]:
    for key, value in summary.items():
        if key == "contents":
            yield from (f"{'/' + name:15} {_in_words(item)}" for name, item in value.items())
        elif key == "history":
            for entry in value:
                model = f" (model {entry['model'][:12]})" if "model" in entry else ""
                command = (
                    shlex.join(["cellpheno", *entry["command"]])
                    if "command" in entry
                    else "(the same)"
                )
                yield f"{entry['stage']:15} {command}  # {entry['version']}{model}"
        else:
            yield f"{key:15} {_in_words(value)}"


def _in_words(value: Any) -> str:
    match value:
        case None:
            return "unknown"
        case float():
            return f"{value:.6g}"
        case dict():
            return ", ".join(f"{key} {_in_words(item)}" for key, item in value.items())
        case list():
            return (" " if isinstance(value[0], str) else " x ").join(map(str, value))
        case _:
            return str(value)
