"""Rows with named columns, and their form as CSV."""

import csv
import io
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

Row = dict[str, Any]  # None, NaN or a missing key is an empty cell

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
TEXT, FINE, SIGNIFICANT = "text", ".6f", ".3g"
WHOLE, COARSE, MEDIUM = ".0f", ".2f", ".3f"


@dataclass(frozen=True)
class Schema:
    """A table's columns, each with `TEXT` or the format of its numbers."""

    columns: dict[str, str]

    def header(self) -> bytes:
        return _csv([self.columns])

    def body(self, rows: Iterable[Row]) -> bytes:
        return _csv(self.texts(row).values() for row in rows)

    def texts(self, row: Row) -> dict[str, str]:
        """Each cell of a row, as it is written."""
        return {column: _cell(row.get(column), form) for column, form in self.columns.items()}

    def wrote(self, line: bytes) -> bool:
        """Whether a file's first line is this header, or that of a version with fewer columns.

        A column that a person added, or Excel's byte order mark, makes the file theirs.
        """
        found = line.rstrip(b"\r\n").decode(errors="replace").split(",")
        return found[:5] == list(self.columns)[:5] and set(found) <= set(self.columns)


def as_written(cell: str) -> str:
    """The text of a cell, less the quote that kept a spreadsheet from taking it for a formula."""
    return (
        cell[1:] if cell.startswith("'") and cell.lstrip("'").startswith(FORMULA_STARTS) else cell
    )


def _cell(value: Any, form: str) -> str:
    if value is None or value != value:
        return ""
    if form == TEXT:
        return f"'{value}" if value.lstrip("'").startswith(FORMULA_STARTS) else str(value)
    text = format(value, "z" + form)
    return text.rstrip("0").rstrip(".") if form.endswith("f") and "." in text else text


def _csv(rows: Iterable[Iterable[str]]) -> bytes:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue().encode(errors="backslashreplace")
