"""The three tables: their columns, and their form as CSV."""

import csv
import io
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

Row = dict[str, Any]  # None, or a missing key, is an empty cell

_TEXT = {"movie", "status", "anterior_cue", "verdict", "phenotypes", "event", "cell"}
_TEXT |= {"stage", "kind", "name", "parent"}
_WHOLE = {"embryo", "frames", "frame", "label"}
COLUMNS = {
    "embryos": (
        *("movie", "embryo", "status", "frames", "pixel_size_um", "interval_s", "length_um"),
        *("width_um", "anterior_x_px", "anterior_y_px", "anterior_cue"),
        *("female_peak_speed_um_per_min", "meeting_position_pct", "ab_area_share", "ab_cycle_s"),
        *("p1_cycle_s", "ab_p1_asynchrony_s", "verdict", "phenotypes"),
    ),
    "events": ("movie", "embryo", "event", "cell", "frame", "time_s", "status"),
    "objects": (
        *("movie", "embryo", "frame", "time_s", "stage", "kind", "name", "label", "parent"),
        *("x_px", "y_px", "position_pct", "area_um2", "speed_um_per_min", "status"),
    ),
}
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


@dataclass
class Table:
    name: str
    rows: list[Row] = field(default_factory=list)

    @property
    def columns(self) -> dict[str, type]:
        return {c: str if c in _TEXT else int if c in _WHOLE else float for c in COLUMNS[self.name]}


def csv_header(name: str) -> bytes:
    return _csv([COLUMNS[name]])


def csv_rows(table: Table) -> bytes:
    return _csv(
        [_cell(column, row.get(column)) for column in COLUMNS[table.name]] for row in table.rows
    )


def is_our_header(line: bytes) -> bool:
    """Whether a file's first line is one of ours. A user's own column, or Excel's BOM, is not."""
    found = line.rstrip(b"\r\n").decode(errors="replace").split(",")
    return any(found[:2] == [*ours[:2]] and set(found) <= set(ours) for ours in COLUMNS.values())


def _cell(column: str, value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, str):
        return f"'{value}" if value.startswith(FORMULA_STARTS) else value  # text, to a spreadsheet
    if column in _WHOLE:
        return str(value)
    decimals = 6 if column == "pixel_size_um" else 3 if column.endswith(("_s", "_share")) else 2
    return f"{round(value, decimals) + 0.0:.{decimals}f}".rstrip("0").rstrip(".")


def _csv(rows: Iterable[Iterable[str]]) -> bytes:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue().encode()
