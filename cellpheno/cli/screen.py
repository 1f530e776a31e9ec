"""`cellpheno screen`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from cellpheno.cli import options as o


def screen(
    results: o.Results,
    samples: Annotated[Path, typer.Option(help="A sheet of movie, gene and control.")],
    output: o.Out = o.STREAM,
    table: Annotated[
        Literal["genes", "effects", "embryos"],
        typer.Option(help="A row a gene, a gene and trait, or an embryo."),
    ] = "genes",
    fdr: o.Fdr = o.DEFAULT_FDR,
    force: o.Force = False,
) -> None:
    """Compare each gene with the controls of its batch, as CSV.

    The sheet is CSV, TSV or xlsx, and may also give batch and temperature. A batch with fewer
    than five controls is not tested, and its genes say so.

    Example: cellpheno screen results --samples samples.csv > genes.csv
    """
    from cellpheno.screen.genes import SCHEMAS
    from cellpheno.stages.results import read_results
    from cellpheno.stages.screen import screen as stage
    from cellpheno.store.sheets import claim_csv

    found = read_results(results)
    claimed = claim_csv(output, [samples, *found.sources], SCHEMAS.values(), force=force)
    rows = stage(found, samples, fdr)[table]
    with claimed.open() as file:
        file.write(SCHEMAS[table].header() + SCHEMAS[table].body(rows))
