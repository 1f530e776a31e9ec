"""`cellpheno ebm denoise` and `cellpheno ebm train-denoiser`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from cellpheno.cli import options as o
from cellpheno.errors import UsageError

Arch = Literal["pooled", "ning"]


def denoise(
    source: o.Input = o.STREAM,
    output: o.Out = o.STREAM,
    sigma: Annotated[
        float | None,
        typer.Option(
            callback=o.positive,
            help="The noise's standard deviation, on the input's scale; by default estimated.",
        ),
    ] = None,
    arch: Annotated[
        Arch | None, typer.Option(help="A bundled energy: pooled by default, or the thesis's ning.")
    ] = None,
    model: Annotated[Path | None, typer.Option(help="A denoiser of your own.")] = None,
    device: o.Device = "cpu",
    threads: o.Threads = None,
    force: o.Force = False,
) -> None:
    """Take white noise out of /frames.

    The result replaces /frames, on the same scale. 8-bit and 16-bit frames keep their type, and
    others become float. Labels are kept; all that was derived from the old frames is dropped.
    This is for pictures to look at: the later stages find no more events in denoised frames.

    Example: cellpheno extract noisy.tif | cellpheno ebm denoise --sigma 20 -o clean.h5
    """
    from cellpheno.stages.denoise import Denoise, bundled_denoiser
    from cellpheno.store.models import read_model
    from cellpheno.store.movie import EITHER, new_movie, reading_movie

    if arch and model:
        raise UsageError("--arch chooses a bundled model; leave it out, or leave out --model")
    claimed = o.claim_file(output, [source, model], force)
    chosen = read_model(model, "denoiser") if model else bundled_denoiser(arch or "pooled")
    stage = Denoise(chosen, o.use_torch(device, threads))
    with reading_movie(source, EITHER) as noisy, claimed.open() as file, new_movie(file) as result:
        stage(noisy, result, sigma)


def train_denoiser(
    sources: o.Inputs = None,
    output: o.Out = o.STREAM,
    arch: Annotated[Arch, typer.Option(help="The energy; ning is the thesis's.")] = "pooled",
    minutes: o.Minutes = None,
    steps: o.Steps = None,
    seed: o.Seed = 0,
    device: o.Device = "cpu",
    threads: o.Threads = None,
    force: o.Force = False,
) -> None:
    """Train a denoiser on files whose /frames are clean.

    The pooled energy learns through its own descent, for 8000 steps. The thesis's learns by
    contrastive divergence for 2000, and the share of its samples that were accepted is reported.

    Example: cellpheno extract photos/ | cellpheno ebm train-denoiser --minutes 5 -o denoiser.h5
    """
    from cellpheno.budget import Budget
    from cellpheno.denoise.patches import training_images
    from cellpheno.stages import denoise as stage
    from cellpheno.store.movie import EITHER, reading_movie

    paths, training = sources or [o.STREAM], stage.TRAININGS[arch]
    claimed = o.claim_file(output, [*paths], force, "denoiser")
    where, images = o.use_torch(device, threads), []
    for path in paths:
        with reading_movie(path, EITHER) as movie:
            images += training_images(movie["frames"], training.SMALLEST_SIDE)
    budget = Budget.asked(minutes, steps, Budget(steps=training.DEFAULT_STEPS))
    stage.train_denoiser(images, arch, budget, where, claimed, seed, inputs=paths)
