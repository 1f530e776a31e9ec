"""CSV outputs."""

from collections.abc import Iterable
from pathlib import Path

from cellpheno.store.output import Output, claim
from cellpheno.table import Schema

LONGEST_HEADER = 2**14


def claim_csv(
    path: Path, inputs: Iterable[Path | None], schemas: Iterable[Schema], *, force: bool
) -> Output:
    """An output that may replace a table of any of these schemas."""

    def is_ours(found: Path) -> bool:
        with found.open("rb") as file:
            header = file.readline(LONGEST_HEADER)
        return any(schema.wrote(header) for schema in schemas)

    return claim(path, inputs, is_ours, force=force, binary=False)
