"""Sheets as people save them: CSV with any usual separator, TSV or xlsx, under any title rows."""

import csv
import io
import math
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from cellpheno.errors import DataError
from cellpheno.formats.faults import reading

SEPARATORS = ",;\t|"
HEADER_WITHIN = 50  # rows
MOST_ROWS = 1_000_000
MOST_BYTES = 2**28
_PLAIN = re.compile(r"-?[0-9]{1,15}(\.[0-9]+)?")
UNKNOWN = {"", "na", "n/a", "#n/a", "nan", "null", "none", "-", "–", "—"}


@dataclass(frozen=True)
class Line:
    """A row's cells, by column. A column that the sheet lacks is empty."""

    path: Path
    number: int
    cells: dict[str, str]
    units: dict[str, str]  # what follows the name in each column's heading

    def text(self, column: str) -> str:
        return self.cells.get(column, "")

    def error(self, cause: str) -> DataError:
        return DataError(f"{self.path}: row {self.number}: {cause}")

    def value(self, column: str, units: Mapping[str, float] | None = None) -> float | None:
        """A number, with a decimal point or comma. `units` gives the worth of each unit allowed."""
        if _PLAIN.fullmatch(self.text(column)) and not self.units[column]:
            return float(self.text(column))
        text = _folded(self.text(column)).replace("−", "-").lstrip("'")
        if text in UNKNOWN:
            return None
        found = re.fullmatch(r"([-+]?(?:\d+[.,]?\d*|[.,]\d+)(?:e[-+]?\d+)?) ?(\D*)", text)
        if not found or re.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}", found[1]):
            raise self.error(
                f"{column} is {self.text(column)!r}; write a plain number, such as 12.5"
            )
        unit = _squeezed(found[2]) or found[2] or self.units[column]
        worth = {"": 1.0, **(units or {})}.get(unit)
        number = float(found[1].replace(",", "."))
        if worth is None or not math.isfinite(number):
            raise self.error(f"{column} is {found[1]} in {unit!r}, which is not a known unit")
        return number * worth


def read_sheet(
    path: Path, columns: Mapping[str, Sequence[str]], needed: Sequence[str]
) -> list[Line]:
    """The rows under the first that names the `needed` columns.

    `columns` gives a regular expression for each heading of each column, in lower case and with
    no spaces or punctuation. What it leaves over at the end of a heading is the column's unit.
    """
    with reading(path):
        if path.stat().st_size > MOST_BYTES:
            raise DataError(f"{path}: is over the limit of {MOST_BYTES // 2**20} MB for a sheet")
        for rows in _readings(path):
            numbered = enumerate(islice(rows, MOST_ROWS + 1), start=1)
            for _, header in islice(numbered, HEADER_WITHIN):
                places = _places(path, header, columns)
                if all(column in places for column in needed):
                    return list(_lines(path, numbered, header, places))
    raise DataError(f"{path}: no row names the columns {', '.join(needed)}; add a header that does")


def _readings(path: Path) -> Iterator[Iterator[list[str]]]:
    """The rows of each worksheet, or of the text at each separator."""
    data = path.read_bytes()
    if data.startswith(b"PK"):
        import openpyxl

        for sheet in openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True):
            sheet.reset_dimensions()
            yield (["" if cell is None else str(cell) for cell in row] for row in sheet.values)
        return
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise DataError(f"{path}: is not UTF-8 text; save it as CSV UTF-8, or as .xlsx") from error
    for separator in SEPARATORS:
        yield csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)


def _places(
    path: Path, header: list[str], columns: Mapping[str, Sequence[str]]
) -> dict[str, tuple[int, str]]:
    """Each column's place and unit. Of two headings for one column, the earlier form wins."""
    places, headings = {}, [_squeezed(cell) for cell in header]
    for column, forms in columns.items():
        for form in forms:
            matches = [(i, m) for i, text in enumerate(headings) if (m := re.fullmatch(form, text))]
            if len(matches) > 1:
                raise DataError(f"{path}: has two columns for {column}; remove or rename one")
            if matches:
                index, match = matches[0]
                places[column] = (index, match.groupdict().get("unit") or "")
                break
    return places


def _lines(
    path: Path,
    rows: Iterator[tuple[int, list[str]]],
    header: list[str],
    places: dict[str, tuple[int, str]],
) -> Iterator[Line]:
    units = {column: unit for column, (_, unit) in places.items()}
    for number, row in rows:
        cells = {c: _tidy(row[at]) if at < len(row) else "" for c, (at, _) in places.items()}
        line = Line(path, number, cells, units)
        if number > MOST_ROWS:
            raise line.error(f"the limit is {MOST_ROWS:,} rows")
        if any(cell.strip() for cell in row[len(header) :]) or "\n" in "".join(cells.values()):
            raise line.error(
                "its cells do not line up with the header; check its commas and quotes"
            )
        if any(cells.values()) and row != header:
            yield line


def _tidy(text: str) -> str:
    return unicodedata.normalize("NFC", text).strip().strip("\u200b\ufeff\x1a").strip()


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold().replace("μ", "u")


def _squeezed(text: str) -> str:
    return re.sub(r"[\W_]", "", _folded(text))
