"""A row of a sheet, and its numbers as people write them."""

import math
import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from cellpheno.errors import DataError

UNKNOWN = {"", "na", "n/a", "#n/a", "nan", "null", "none", "-", "–", "—"}
_NUMBER = re.compile(r"([-+]?(?:\d+[.,]?\d*|[.,]\d+)(?:e[-+]?\d+)?) ?(\D*)")
_PERHAPS_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")
_PLAIN_LINES = re.compile(r"(?:-?[0-9]{1,15}+(?:\.[0-9]++)?+\n|\n)*+")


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
        text = folded(self.text(column)).replace("−", "-").lstrip("'")
        if text in UNKNOWN:
            return None
        found = _NUMBER.fullmatch(text)
        if not found or _PERHAPS_THOUSANDS.fullmatch(found[1]):
            raise self.error(
                f"{column} is {self.text(column)!r}; write a plain number, such as 12.5"
            )
        unit = squeezed(found[2]) or found[2] or self.units[column]
        worth = {"": 1.0, **(units or {})}.get(unit)
        number = float(found[1].replace(",", "."))
        if worth is None or not math.isfinite(number):
            raise self.error(f"{column} is {found[1]} in {unit!r}, which is not a known unit")
        return number * worth

    def values(self, columns: Sequence[str]) -> dict[str, float]:
        """The known numbers of many columns that have no unit.

        They share a decimal mark, so 0,61 tells that the 1,125 beside it is not a thousand.
        """
        texts = [self.cells[column] for column in columns]
        if _PLAIN_LINES.fullmatch("\n".join(texts) + "\n"):
            return {c: float(text) for c, text in zip(columns, texts, strict=True) if text}
        line = self
        if comma := next((t for t in texts if "," in t and not _PERHAPS_THOUSANDS.match(t)), ""):
            if point := next((text for text in texts if "." in text), ""):
                raise self.error(f"has both {comma} and {point}; use one decimal mark throughout")
            line = replace(self, cells={c: self.cells[c].replace(",", ".") for c in columns})
        return {column: n for column in columns if (n := line.value(column)) is not None}


def folded(text: str) -> str:
    """In lower case, with one form for each letter and with u for µ."""
    return unicodedata.normalize("NFKC", text).casefold().replace("μ", "u")


def squeezed(text: str) -> str:
    """Folded, and without spaces or punctuation."""
    return re.sub(r"[\W_]", "", folded(text))
