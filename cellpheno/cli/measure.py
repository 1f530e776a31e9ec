"""`cellpheno measure`."""

from typing import Annotated, Literal

import typer

from cellpheno.cli import options as o
from cellpheno.errors import UsageError


def measure(
    sources: o.Inputs = None,
    output: o.Out = o.STREAM,
    table: Annotated[
        Literal["embryos", "events", "objects"],
        typer.Option(help="A row an embryo, an event, or an object in a frame."),
    ] = "embryos",
    force: o.Force = False,
) -> None:
    """Print a table of fitted files, as CSV.

    What was not seen, or cannot be known, is empty, and the status column says why. An output
    that ends in .h5 is the input with all three tables stored in it.

    Example: cellpheno measure embryo.h5 --table events > events.csv
    """
    from cellpheno.measure.tables import SCHEMAS
    from cellpheno.stages import measure as stage
    from cellpheno.stages.correct import reading_settled, settle
    from cellpheno.store.movie import extending
    from cellpheno.store.sheets import claim_csv

    paths = sources or [o.STREAM]
    if output.suffix.lower() in (".h5", ".hdf5"):
        if len(paths) > 1:
            raise UsageError(f"{output}: holds the tables of one movie; write several as CSV")
        with extending(paths[0], o.claim_file(output, [*paths], force), "tables") as movie:
            settle(movie)
            stage.measure_and_store(movie)
        return
    with claim_csv(output, paths, SCHEMAS.values(), force=force).open() as file:
        file.write(SCHEMAS[table].header())
        for path in paths:
            with reading_settled(path) as movie:
                rows = SCHEMAS[table].body(stage.measure(movie)[table])
            file.write(rows)
