"""Train the bundled denoisers on the Train400 photographs."""

from pathlib import Path
from typing import Annotated

import cv2
import typer

from cellpheno.budget import Budget
from cellpheno.cli import options as o
from cellpheno.denoise.patches import training_images
from cellpheno.stages.denoise import TRAININGS, train_denoiser
from cellpheno.store.models import BUNDLED


def main(
    data: Annotated[Path, typer.Argument(help="Holds photos/Train400.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The models' folder.")] = BUNDLED,
    arch: Annotated[list[str] | None, typer.Option(help="pooled or ning; by default both.")] = None,
    steps: o.Steps = None,
    seed: o.Seed = 0,
    device: o.Device = "cpu",
    threads: o.Threads = None,
) -> None:
    """Train as `cellpheno ebm train-denoiser` does by default."""
    output.mkdir(parents=True, exist_ok=True)
    paths = sorted((data / "photos" / "Train400").glob("*.png"))
    photos = [cv2.imread(str(path), cv2.IMREAD_GRAYSCALE) for path in paths]
    where = o.use_torch(device, threads)
    for each in arch or TRAININGS:
        images = training_images(photos, TRAININGS[each].SMALLEST_SIDE)
        budget = Budget(steps=steps or TRAININGS[each].DEFAULT_STEPS)
        claimed = o.claim_file(output / f"denoiser-{each}.h5", [], False, "denoiser")
        train_denoiser(images, each, budget, where, claimed, seed)


if __name__ == "__main__":
    typer.run(main)
