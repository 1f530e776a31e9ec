"""CSV outputs."""

from collections.abc import Iterable
from pathlib import Path

from cellpheno.measure.table import is_our_header
from cellpheno.store.output import Output, claim

LONGEST_HEADER = 2**14


def claim_csv(path: Path, inputs: Iterable[Path | None], *, force: bool) -> Output:
    return claim(path, inputs, _is_our_csv, force=force, binary=False)


def _is_our_csv(path: Path) -> bool:
    with path.open("rb") as file:
        return is_our_header(file.readline(LONGEST_HEADER))
