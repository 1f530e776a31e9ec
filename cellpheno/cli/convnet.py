"""`cellpheno convnet train` and `cellpheno convnet apply`."""

import re
from pathlib import Path
from typing import Annotated, Literal

import typer

from cellpheno.cli import options as o
from cellpheno.errors import UsageError

app = typer.Typer(name="convnet", help="Give each pixel a probability for each class, into /probs.")
DEFAULT_MINUTES, ADAPTING_MINUTES = 10, 1.5
VOLUME_ARCHITECTURES = ("unet3d", "cn1", "cn2", "cn2+")


@app.command()
def apply(
    source: o.Input = o.STREAM,
    output: o.Out = o.STREAM,
    model: o.Network = None,
    name: Annotated[
        str | None, typer.Option("--as", metavar="NAME", help="Write /probs_NAME, beside /probs.")
    ] = None,
    device: o.Device = "cpu",
    threads: o.Threads = None,
    force: o.Force = False,
) -> None:
    """Run a network on every frame, or on a volume.

    A file that has no /image is first preprocessed as the model needs. One that was preprocessed
    in another way is refused. The bundled network is for movies; a volume needs --model.

    Example: cellpheno convnet apply embryo.h5 -o probs.h5
    """
    from cellpheno.stages.infer import Apply
    from cellpheno.store.models import read_model
    from cellpheno.store.movie import extending

    if name is not None and not re.fullmatch(r"[\w-]+", name):
        raise UsageError(f"--as {name}: use only letters, digits, _ and -")
    dataset = f"probs_{name}" if name else "probs"
    claimed = o.claim_file(output, [source, model], force)
    stage = Apply(read_model(model, "convnet"), o.use_torch(device, threads))
    with extending(source, claimed, dataset, stage.kinds) as movie:
        stage(movie, dataset)


@app.command()
def train(
    sources: o.Inputs = None,
    output: o.Out = o.STREAM,
    arch: Annotated[
        Literal["unet", "unet3d", "cn1", "cn2", "cn2+"],
        typer.Option(help="unet is for movies. For volumes: unet3d, or one of Seung's."),
    ] = "unet",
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
    from cellpheno.stages.infer import kinds_of
    from cellpheno.stages.train import movie_start, train_convnet
    from cellpheno.stages.volume_train import volume_start
    from cellpheno.store.models import read_model
    from cellpheno.store.movie import VOLUME

    paths, base_path = sources or [o.STREAM], None if init in (None, "default") else Path(str(init))
    claimed = o.claim_file(output, [*paths, base_path], force, "convnet")
    where = o.use_torch(device, threads)
    if resume and claimed.is_stream:
        raise UsageError("--resume: give -o FILE, beside which the checkpoint lies")
    base = read_model(base_path, "convnet") if init else None
    if (kinds_of(base) == VOLUME) if base else (arch in VOLUME_ARCHITECTURES):
        examples, start = volume_start(paths, arch, base, seed, supersample=supersample)
        held_out = None
    elif supersample:
        raise UsageError("--supersample: is for volumes; give --arch unet3d or cn1")
    else:
        examples, start, held_out = movie_start(paths, arch, base, seed)
    budget = Budget(
        minutes or (None if steps else ADAPTING_MINUTES if init else DEFAULT_MINUTES), steps
    )
    train_convnet(
        examples, start, budget, where, claimed, resume=resume, held_out=held_out, inputs=paths
    )
