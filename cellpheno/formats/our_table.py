"""One of our own tables, read back, also after a spreadsheet has saved it."""

from pathlib import Path

from cellpheno.formats.sheet import read_sheet
from cellpheno.table import TEXT, WHOLE, Row, Schema, as_written


def read_table(path: Path, schema: Schema) -> list[Row]:
    headings = {name: (name.replace("_", ""),) for name in schema.columns}
    rows = []
    for line in read_sheet(path, headings, list(schema.columns)[:3]):
        row: Row = {}
        for name, text in line.cells.items():
            if (form := schema.columns[name]) == TEXT:
                row[name] = as_written(text)
            elif (number := line.value(name)) is not None:
                row[name] = round(number) if form == WHOLE else number
        rows.append(row)
    return rows
