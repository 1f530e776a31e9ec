"""The groups /fit and /tables, which hold tables as a dataset a column."""

from collections.abc import Mapping, Sequence
from typing import Any

import h5py
import numpy as np

from cellpheno.fit.result import Embryo, Event, Part
from cellpheno.measure.tables import SCHEMAS, Tables
from cellpheno.store import journal
from cellpheno.store.layout import UNCORRECTED
from cellpheno.store.movie import MovieFile
from cellpheno.store.values import attributes, read_texts, set_attributes, write_array
from cellpheno.table import TEXT

NOT_SEEN = -1
NUMBERS = ("shell", "drift", "poles", "confidence", "clock_s", "dents_px")


def write_fit(movie: MovieFile, embryos: list[Embryo], name: str = "fit") -> None:
    fit = movie.h5.create_group(name, track_order=True)
    for number, embryo in enumerate(embryos, start=1):
        group = fit.create_group(f"embryo_{number}")
        set_attributes(group, anterior_cue=embryo.anterior_cue, flags=";".join(embryo.flags))
        set_attributes(group, corrections=";".join(embryo.corrections) or None)
        for key in (*NUMBERS, "stages", "frame_status"):
            write_array(group, key, getattr(embryo, key))
        parts = [(p.frame, p.kind, p.name, p.label, p.parent, len(p.outline)) for p in embryo.parts]
        columns = {
            "frame": int,
            "kind": str,
            "name": str,
            "label": int,
            "parent": str,
            "points": int,
        }
        _write_columns(group.create_group("parts", track_order=True), columns, parts)
        write_array(group, "outlines", np.concatenate([part.outline for part in embryo.parts]))
        events = [
            (e.event, e.cell, NOT_SEEN if e.frame is None else e.frame, e.status)
            for e in embryo.events
        ]
        columns = {"event": str, "cell": str, "frame": int, "status": str}
        _write_columns(group.create_group("events", track_order=True), columns, events)


def read_fit(movie: MovieFile, name: str = "fit") -> list[Embryo]:
    return [_read_embryo(group) for group in movie[name].values()]


def is_corrected(movie: MovieFile) -> bool:
    return "edits" in movie.h5["fit"].attrs


def keep_uncorrected(movie: MovieFile) -> None:
    """Set a new fit aside, before edits change it. One that was set aside earlier is outdated."""
    if "fit" in movie and not is_corrected(movie):
        movie.h5.pop(UNCORRECTED, None)
        if journal.NAME in movie:
            movie.h5.copy("fit", UNCORRECTED)
            set_attributes(movie.h5["fit"], edits="")


def read_uncorrected(movie: MovieFile) -> list[Embryo]:
    """The fit as it was before any edit."""
    fit = movie.h5[UNCORRECTED if is_corrected(movie) else "fit"]
    return [_read_embryo(group) for group in fit.values()]


def _read_embryo(group: h5py.Group) -> Embryo:
    found = attributes(group)
    outlines = np.split(group["outlines"][()], np.cumsum(group["parts/points"])[:-1])
    rows = zip(_read_rows(group["parts"]), outlines, strict=True)
    return Embryo(
        **{key: group[key][()] for key in NUMBERS},
        stages=read_texts(group["stages"]),
        frame_status=read_texts(group["frame_status"]),
        anterior_cue=found["anterior_cue"],
        parts=[Part(*row[:-1], outline) for row, outline in rows],  # type: ignore[call-arg]
        events=[
            Event(event, cell, None if frame == NOT_SEEN else frame, status)
            for event, cell, frame, status in _read_rows(group["events"])
        ],
        flags=[flag for flag in found["flags"].split(";") if flag],
        corrections=[each for each in found.get("corrections", "").split(";") if each],
    )


def write_tables(movie: MovieFile, tables: Tables) -> None:
    """Numbers are stored as floats, so that NaN can stand for an empty cell."""
    for name, table in tables.items():
        columns = {
            key: str if form == TEXT else float for key, form in SCHEMAS[name].columns.items()
        }
        rows = [[row.get(column) for column in columns] for row in table]
        _write_columns(movie.h5.create_group(f"tables/{name}", track_order=True), columns, rows)


def _write_columns(
    group: h5py.Group, columns: Mapping[str, type], rows: Sequence[Sequence[Any]]
) -> None:
    for index, (name, kind) in enumerate(columns.items()):
        values = [row[index] for row in rows]
        write_array(
            group, name, [v or "" for v in values] if kind is str else np.array(values, kind)
        )


def _read_rows(group: h5py.Group) -> list[tuple[Any, ...]]:
    columns = (read_texts(c) if c.dtype.kind == "S" else c[()].tolist() for c in group.values())
    return list(zip(*columns, strict=True))
