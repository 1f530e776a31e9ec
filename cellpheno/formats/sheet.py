"""Sheets as people save them: CSV with any usual separator, TSV or xlsx, under any title rows."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path

from cellpheno.errors import DataError
from cellpheno.formats.faults import reading
from cellpheno.formats.sheet_line import Line, squeezed

SEPARATORS = ",;\t|"
HEADER_WITHIN = 50  # rows
MOST_ROWS = 1_000_000
MOST_BYTES = 2**28
# Spaces of every width, and the marks that a paste or an old editor leaves.
_BLANK = "".join(c for c in map(chr, range(0x3001)) if c.isspace()) + "\u200b\ufeff\x1a"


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
            yield (["" if c is None else _composed(str(c)) for c in row] for row in sheet.values)
        return
    try:
        text = _composed(data.decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        raise DataError(f"{path}: is not UTF-8 text; save it as CSV UTF-8, or as .xlsx") from error
    for separator in SEPARATORS:
        yield csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)


def _places(
    path: Path, header: list[str], columns: Mapping[str, Sequence[str]]
) -> dict[str, tuple[int, str]]:
    """Each column's place and unit. Of two headings for one column, the earlier form wins."""
    places, headings = {}, [squeezed(cell) for cell in header]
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
        full = row + [""] * (len(header) - len(row))
        cells = {column: full[at].strip(_BLANK) for column, (at, _) in places.items()}
        line = Line(path, number, cells, units)
        if number > MOST_ROWS:
            raise line.error(f"the limit is {MOST_ROWS:,} rows")
        if any(cell.strip() for cell in row[len(header) :]) or "\n" in "".join(cells.values()):
            raise line.error(
                "its cells do not line up with the header; check its commas and quotes"
            )
        if any(cells.values()) and row != header:
            yield line


def _composed(text: str) -> str:
    """With one encoding of each accent."""
    return unicodedata.normalize("NFC", text)
