"""`cellpheno mrf train` and `cellpheno mrf restore`."""

from pathlib import Path
from typing import Annotated

import typer

from cellpheno.cli import options as o
from cellpheno.errors import UsageError
from cellpheno.mrf.methods import BASELINES, SIDE, STEPS, SWEEPS, Inference, Method

app = typer.Typer(name="mrf", help="Restore a volume with a random field or a threshold.")


@app.command()
def restore(
    source: o.Input = o.STREAM,
    output: o.Out = o.STREAM,
    *,
    model: Annotated[Path, typer.Option(help="A model from `mrf train`.")],
    inference: Annotated[
        Inference | None,
        typer.Option(help="By default min-cut, or anneal if a weight is negative."),
    ] = None,
    sweeps: Annotated[
        int, typer.Option(min=1, max=10_000, help="Rounds of annealing or of mean field.")
    ] = SWEEPS,
    seed: o.Seed = 0,
    device: o.Device = "cpu",
    threads: o.Threads = None,
    force: o.Force = False,
) -> None:
    """Decide "in" or "out" for each voxel of a volume, into /classes.

    Min-cut finds the likeliest image exactly, and is refused for weights of mixed sign. Annealing
    comes near it. Mean field also writes /probs.

    Example: cellpheno mrf restore volume.h5 --model crf.h5 -o classes.h5
    """
    from cellpheno.mrf.restore import Field
    from cellpheno.stages.mrf import restore as stage
    from cellpheno.store.container import blaming
    from cellpheno.store.models import read_model
    from cellpheno.store.movie import VOLUME, extending

    claimed, where = o.claim_file(output, [source, model], force), o.use_torch(device, threads)
    with blaming(str(model)):
        field = Field(read_model(model, "mrf"), where, inference, sweeps, seed)
    with extending(source, claimed, "probs", VOLUME) as volume:
        stage(volume, field, seed)


@app.command()
def train(
    sources: o.Inputs = None,
    output: o.Out = o.STREAM,
    method: Annotated[
        Method,
        typer.Option(help="The first two learn an MRF's prior; the last three are baselines."),
    ] = "pseudolikelihood",
    size: Annotated[
        int | None, typer.Option(min=3, max=7, help=f"The filter's side; {SIDE} by default.")
    ] = None,
    nonnegative: Annotated[
        bool, typer.Option("--nonnegative", help="Allow no negative weight, as a CRF never does.")
    ] = False,
    minutes: o.Minutes = None,
    steps: o.Steps = None,
    seed: o.Seed = 0,
    device: o.Device = "cpu",
    threads: o.Threads = None,
    force: o.Force = False,
) -> None:
    """Learn a random field or a threshold from volumes that have /truth.

    An MRF learns its prior from the truth alone, and its noise from the image's histograms. The
    CRF learns from the mistakes of its own minimum cuts. Each takes 500 steps unless --minutes or
    --steps says otherwise. diffusion is a threshold after anisotropic diffusion.

    Example: cellpheno mrf train labelled.h5 --method crf -o crf.h5
    """
    from cellpheno.budget import Budget
    from cellpheno.stages.mrf import train_baseline, train_field
    from cellpheno.stages.volume_train import read_volumes
    from cellpheno.store.models import write_model

    if method in BASELINES and (size or nonnegative or minutes or steps):
        raise UsageError(f"--method {method}: takes no --size, --nonnegative, --minutes or --steps")
    if size and size % 2 == 0:
        raise UsageError(f"--size {size}: give 3, 5 or 7, so that the filter has a centre")
    paths = sources or [o.STREAM]
    claimed = o.claim_file(output, [*paths], force, "mrf")
    o.use_cpu(device, threads)
    o.use_torch("cpu", threads)
    labelled = read_volumes(paths)
    if method in BASELINES:
        model = train_baseline(labelled, method, seed)
    else:
        budget = Budget.asked(minutes, steps, Budget(steps=STEPS))
        model = train_field(
            labelled, method, size or SIDE, budget, nonnegative=nonnegative, seed=seed
        )
    write_model(claimed, model, inputs=paths)
