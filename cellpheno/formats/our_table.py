"""One of our own tables, read back, also after a spreadsheet has saved it."""

from pathlib import Path

from cellpheno.formats.sheet import read_sheet
from cellpheno.table import TEXT, WHOLE, Row, Schema, as_written


def read_table(path: Path, schema: Schema) -> list[Row]:
    forms = schema.columns
    headings = {name: (name.replace("_", ""),) for name in forms}
    lines = read_sheet(path, headings, list(forms)[:3])
    present = list(lines[0].cells) if lines else []
    texts = [name for name in present if forms[name] == TEXT]
    numbers = [name for name in present if forms[name] != TEXT]
    wholes = [name for name in present if forms[name] == WHOLE]
    rows = []
    for line in lines:
        row: Row = line.values(numbers)
        row |= {name: round(row[name]) for name in wholes if name in row}
        rows.append(row | {name: as_written(line.cells[name]) for name in texts})
    return rows
