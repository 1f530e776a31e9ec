"""`cellpheno score`."""

from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer

from cellpheno.cli import options as o


def score(
    source: o.Input = o.STREAM,
    output: o.Out = o.STREAM,
    truth: Annotated[
        Path | None, typer.Option(help="A file that has /truth; by default the input itself.")
    ] = None,
    events: Annotated[
        Path | None, typer.Option(help="A sheet of event, cell, and frame or earliest and latest.")
    ] = None,
    force: o.Force = False,
) -> None:
    """Compare a result with truth, as CSV.

    It gives the pixel error, the IoU of each class, object F1 and counts for cells and nuclei,
    and each event's error in frames. Only labelled pixels count, and the cells of an m2 truth,
    which has no walls, are not scored. For a volume, it gives the voxel error and, of /objects,
    the adapted Rand error and the variation of information.

    Example: cellpheno score results/embryo.h5 --truth labelled.h5
    """
    from cellpheno.formats.event_sheet import read_events
    from cellpheno.stages.correct import reading_settled
    from cellpheno.stages.score import SCHEMA
    from cellpheno.stages.score import score as stage
    from cellpheno.store.container import blaming
    from cellpheno.store.input import name_of
    from cellpheno.store.movie import EITHER, MOVIE, VOLUME
    from cellpheno.store.sheets import claim_csv

    claimed = claim_csv(output, [source, truth, events], [SCHEMA], force=force)
    spans = read_events(events) if events else None
    with ExitStack() as stack:
        result = stack.enter_context(reading_settled(source, MOVIE if events else EITHER))
        kinds = VOLUME if result.is_volume else MOVIE
        known = stack.enter_context(reading_settled(truth, kinds)) if truth else result
        with blaming(" against ".join(name_of(path) for path in (source, truth) if path)):
            if result.is_volume:
                from cellpheno.stages.volume_score import score_volume

                found = score_volume(result, known)
            else:
                found = stage(result, known, spans)
            rows = [{"movie": result.name} | each._asdict() for each in found]
    with claimed.open() as file:
        file.write(SCHEMA.header() + SCHEMA.body(rows))
