"""`cellpheno fit`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from cellpheno.cli import options as o
from cellpheno.errors import UsageError


def fit(
    source: o.Input = o.STREAM,
    output: o.Out = o.STREAM,
    anterior: o.Anterior = None,
    method: Annotated[
        Literal["default", "templates", "som"],
        typer.Option(help="The thesis has elastic templates, and a self-organising map."),
    ] = "default",
    template: Annotated[
        list[Path] | None,
        typer.Option(readable=False, help="A TOML file with a further meta-template; repeatable."),
    ] = None,
    start: Annotated[
        str | None,
        typer.Option(
            metavar="NAME,X,Y,ANGLE,LENGTH",
            help="The first frame's template, and the egg's centre, direction and length.",
        ),
    ] = None,
    stiffness: Annotated[
        float | None,
        typer.Option(
            min=0.01, max=1000, callback=o.positive, help="Of the templates' springs; 1 by default."
        ),
    ] = None,
    rounds: Annotated[
        int | None, typer.Option(min=1, max=100, help="Of EM, for each template; 8 by default.")
    ] = None,
    seed: o.Seed = 0,
    device: o.Device = "cpu",
    threads: o.Threads = None,
    force: o.Force = False,
) -> None:
    """Outline, track and name cells and nuclei, into /fit.

    It reads /classes, /probs or both, and decides over the whole movie. The anterior comes from
    the pronuclei's paths, else from a polar body, else from the larger cell.

    Frames that were corrected in `label --edit` stay as drawn, and the rest is fitted around them.

    The methods templates and som are the thesis's. They see no spindle, and no more nuclei than a
    template has, so they give no breakdown, cycle length or verdict. --start is in source pixels,
    with the angle from the anterior to the posterior in degrees, clockwise from the right; add
    ",mirrored" to swap dorsal and ventral.

    A file whose network has no spindle class is fitted by templates unless you choose som.

    Example: cellpheno fit classes.h5 -o fit.h5
    """
    from cellpheno.stages.fit import fit as stage
    from cellpheno.store.movie import extending

    if method != "templates" and (stiffness or rounds):
        raise UsageError("--stiffness and --rounds need --method templates")
    if method == "default" and (template or start is not None):
        raise UsageError("--template and --start need --method templates or --method som")
    point, files = o.point_of(anterior), template or []
    o.use_cpu(device, threads)
    claimed = o.claim_file(output, [source, *files], force)
    chosen = None
    if method != "default":
        from cellpheno.stages.templates import TemplateFit

        chosen = TemplateFit(method, files, start, stiffness, rounds, seed)
    with extending(source, claimed, "fit") as movie:
        stage(movie, point, chosen)
