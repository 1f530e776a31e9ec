"""`cellpheno convnet train`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from cellpheno.cli import options as o
from cellpheno.errors import UsageError

DEFAULT_MINUTES, ADAPTING_MINUTES = 10, 1.5
VOLUME_ARCHITECTURES = ("unet3d", "cn1", "cn2", "cn2+")


def train(
    sources: o.Inputs = None,
    output: o.Out = o.STREAM,
    arch: Annotated[
        Literal["unet", "ning", "unet3d", "cn1", "cn2", "cn2+"],
        typer.Option(help="For movies: unet, or the thesis's ning. The others are for volumes."),
    ] = "unet",
    target: Annotated[
        Literal["m1", "m2"] | None,
        typer.Option(help="Learn the thesis's M1 or M2, made from the truth as it was drawn."),
    ] = None,
    optimizer: Annotated[
        Literal["muon", "adam", "sdlm"] | None,
        typer.Option(help="sdlm, diagonal Levenberg-Marquardt, is the default for ning."),
    ] = None,
    supersample: Annotated[
        bool,
        typer.Option("--supersample", help="Restore a volume at twice its resolution."),
    ] = False,
    init: Annotated[
        str | None,
        typer.Option(metavar="MODEL", help="Adapt this network; default is the bundled one."),
    ] = None,
    minutes: o.Minutes = None,
    steps: o.Steps = None,
    seed: o.Seed = 0,
    curves: Annotated[
        Path | None, typer.Option(help="Write the learning curves, as a .csv or .png.")
    ] = None,
    test: Annotated[
        list[Path] | None, typer.Option(help="A labelled movie that only --curves scores.")
    ] = None,
    resume: Annotated[
        bool, typer.Option("--resume", help="Go on from OUTPUT.checkpoint, if there is one.")
    ] = False,
    device: o.Device = "cpu",
    threads: o.Threads = None,
    force: o.Force = False,
) -> None:
    """Train a network on files that have /truth.

    Training lasts 10 minutes, or 1.5 with --init, unless --minutes or --steps says otherwise.
    Every 30 seconds it saves OUTPUT.checkpoint, which it removes when the model is written.
    With --init on movies, every fourth frame is held out and scored before and after, and simulated
    embryos are mixed in, so that the network does not forget the abnormal ones.

    Example: cellpheno convnet train labelled/*.h5 --init default -o network.h5
    """
    from cellpheno.budget import Budget
    from cellpheno.convnet.curves import Curves
    from cellpheno.stages.examples import examples_for, movie_start
    from cellpheno.stages.infer import kinds_of
    from cellpheno.stages.plots import claim_curves, write_curves
    from cellpheno.stages.train import train_convnet
    from cellpheno.stages.volume_train import volume_start
    from cellpheno.store.models import read_model
    from cellpheno.store.movie import VOLUME

    paths, base_path = sources or [o.STREAM], None if init in (None, "default") else Path(str(init))
    inputs = [*paths, *(test or []), base_path]
    claimed = o.claim_file(output, inputs, force, "convnet")
    if test and not curves:
        raise UsageError("--test: give --curves FILE too, for its scores")
    if curves and curves.resolve() == output.resolve():
        raise UsageError(f"--curves {curves}: is the model's name too; use another")
    plotted = claim_curves(curves, inputs, force=force) if curves else None
    where = o.use_torch(device, threads)
    if resume and claimed.is_stream:
        raise UsageError("--resume: give -o FILE, beside which the checkpoint lies")
    base = read_model(base_path, "convnet") if init else None
    if (kinds_of(base) == VOLUME) if base else (arch in VOLUME_ARCHITECTURES):
        if target or curves:
            raise UsageError("--target and --curves are for movies")
        examples, start = volume_start(paths, arch, base, seed, supersample=supersample)
        held_out = None
    elif supersample:
        raise UsageError("--supersample: is for volumes; give --arch unet3d or cn1")
    else:
        examples, start, held_out = movie_start(paths, arch, base, target, seed)
    if optimizer:
        start.settings["optimizer"] = optimizer
    sets = {"training": examples, "test": examples_for(start, test) if test else []}
    watcher = Curves(sets if curves else {})
    budget = Budget.asked(minutes, steps, Budget(ADAPTING_MINUTES if init else DEFAULT_MINUTES))
    train_convnet(
        examples,
        start,
        budget,
        where,
        claimed,
        resume=resume,
        held_out=held_out,
        watch=watcher.watch,
        inputs=paths,
    )
    if plotted:
        write_curves(plotted, watcher.rows)
