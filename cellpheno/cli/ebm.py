"""`cellpheno ebm train` and `cellpheno ebm clean`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from cellpheno.cli import denoise
from cellpheno.cli import options as o
from cellpheno.errors import UsageError

app = typer.Typer(name="ebm", help="Energy-based models: clean labels, or denoise frames.")
DEFAULT_STEPS = 2000


@app.command()
def clean(
    source: o.Input = o.STREAM,
    output: o.Out = o.STREAM,
    model: Annotated[Path | None, typer.Option(help="An EBM; by default the bundled one.")] = None,
    search: Annotated[
        Literal["descent", "gibbs"],
        typer.Option(help="gibbs anneals by Gibbs sampling before it descends, and is slower."),
    ] = "descent",
    start: Annotated[
        Literal["m1", "m2"] | None,
        typer.Option(help="For the thesis's EBM, the labels to start from; by default m1."),
    ] = None,
    seed: o.Seed = 0,
    device: o.Device = "cpu",
    threads: o.Threads = None,
    force: o.Force = False,
) -> None:
    """Settle the doubtful pixels of /probs by their surroundings.

    A model trained with --arch ning reads the outputs of an M1 and an M2 network instead, and
    settles the pixels at which they disagree.

    Example: cellpheno ebm clean probs.h5 -o classes.h5
    """
    from cellpheno.stages.clean import Clean
    from cellpheno.store.models import read_model
    from cellpheno.store.movie import extending

    claimed = o.claim_file(output, [source, model], force)
    ebm = read_model(model, "ebm")
    if start and "table" not in ebm.weights:
        raise UsageError("--start: needs a --model from `cellpheno ebm train --arch ning`")
    options = {"search": search, "seed": seed} | ({"start": start} if start else {})
    stage = Clean(ebm, o.use_torch(device, threads), **options)
    with extending(source, claimed, "classes") as movie:
        stage(movie)


@app.command()
def train(
    sources: o.Inputs = None,
    output: o.Out = o.STREAM,
    arch: Annotated[
        Literal["probs", "ning"],
        typer.Option(help="ning is the thesis's: a table of counts on an M1 and an M2 network."),
    ] = "probs",
    minutes: o.Minutes = None,
    steps: o.Steps = None,
    seed: o.Seed = 0,
    device: o.Device = "cpu",
    threads: o.Threads = None,
    force: o.Force = False,
) -> None:
    """Train an EBM on files that have /probs and /truth.

    Training lasts 2000 steps unless --minutes or --steps says otherwise. It works best on frames
    that the network was not trained on, since those show its real mistakes. For --arch ning, each
    file holds the outputs of both networks, from `convnet apply --as m1` and `--as m2`.

    Example: cellpheno convnet apply labelled.h5 | cellpheno ebm train -o ebm.h5
    """
    from cellpheno.budget import Budget
    from cellpheno.stages.correct import reading_settled
    from cellpheno.stages.train_ebm import labelled_pairs, labelled_probs, train_ebm

    paths = sources or [o.STREAM]
    claimed, where = o.claim_file(output, [*paths], force, "ebm"), o.use_torch(device, threads)
    examples = []
    for path in paths:
        with reading_settled(path) as movie:
            examples += (labelled_pairs if arch == "ning" else labelled_probs)(movie)
    budget = Budget.asked(minutes, steps, Budget(steps=DEFAULT_STEPS))
    train_ebm(examples, budget, where, claimed, seed, pair=arch == "ning", inputs=paths)


app.command()(denoise.denoise)
app.command()(denoise.train_denoiser)
