"""`cellpheno info`."""

import json
from typing import Annotated

import typer

from cellpheno.cli import options as o


def info(
    source: o.Input = o.STREAM,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, for scripts.")] = False,
) -> None:
    """Say what a file holds and how it was made.

    Example: cellpheno info results/embryo.h5 --json
    """
    from cellpheno.store.container import opening
    from cellpheno.store.output import Output
    from cellpheno.store.summary import as_lines, summarise

    with opening(source) as h5:
        summary = summarise(h5)
    text = json.dumps(summary, indent=2) if as_json else "\n".join(as_lines(summary))
    with Output(o.STREAM).open() as file:
        file.write(f"{text}\n".encode(errors="backslashreplace"))
