"""`cellpheno ebm train` and `cellpheno ebm clean`."""

from pathlib import Path
from typing import Annotated

import typer

from cellpheno.cli import denoise
from cellpheno.cli import options as o

app = typer.Typer(name="ebm", help="Energy-based models: clean labels, or denoise frames.")
DEFAULT_STEPS = 2000


@app.command()
def clean(
    source: o.Input = o.STREAM,
    output: o.Out = o.STREAM,
    model: Annotated[Path | None, typer.Option(help="An EBM; by default the bundled one.")] = None,
    device: o.Device = "cpu",
    threads: o.Threads = None,
    force: o.Force = False,
) -> None:
    """Settle the doubtful pixels of /probs by their surroundings.

    Example: cellpheno ebm clean probs.h5 -o classes.h5
    """
    from cellpheno.stages.clean import Clean
    from cellpheno.store.models import read_model
    from cellpheno.store.movie import extending

    claimed = o.claim_file(output, [source, model], force)
    stage = Clean(read_model(model, "ebm"), o.use_torch(device, threads))
    with extending(source, claimed, "classes") as movie:
        stage(movie)


@app.command()
def train(
    sources: o.Inputs = None,
    output: o.Out = o.STREAM,
    minutes: o.Minutes = None,
    steps: o.Steps = None,
    seed: o.Seed = 0,
    device: o.Device = "cpu",
    threads: o.Threads = None,
    force: o.Force = False,
) -> None:
    """Train an EBM on files that have /probs and /truth.

    Training lasts 2000 steps unless --minutes or --steps says otherwise. It works best on frames
    that the network was not trained on, since those show its real mistakes.

    Example: cellpheno convnet apply labelled.h5 | cellpheno ebm train -o ebm.h5
    """
    from cellpheno.budget import Budget
    from cellpheno.stages.train_ebm import labelled_probs, train_ebm
    from cellpheno.store.movie import reading_movie

    paths = sources or [o.STREAM]
    claimed, where = o.claim_file(output, [*paths], force, "ebm"), o.use_torch(device, threads)
    examples = []
    for path in paths:
        with reading_movie(path) as movie:
            examples += labelled_probs(movie)
    budget = Budget(minutes, steps or (None if minutes else DEFAULT_STEPS))
    train_ebm(examples, budget, where, claimed, seed, inputs=paths)


app.command()(denoise.denoise)
app.command()(denoise.train_denoiser)
