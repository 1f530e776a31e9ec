"""Train the bundled network and EBM."""

from pathlib import Path
from typing import Annotated

import typer

from cellpheno.budget import Budget
from cellpheno.cli import options as o
from cellpheno.convnet.apply import Labeller
from cellpheno.convnet.train import new_model
from cellpheno.preprocess.method import Preprocessing
from cellpheno.stages.train import train_convnet
from cellpheno.stages.train_ebm import train_ebm
from cellpheno.store.models import BUNDLED, read_model
from recipe.examples import SIMULATED_FRAMES, simulated_examples, training_mix

EBM_FRAMES = 400
EBM_STEPS = 3000


def main(
    data: Annotated[Path, typer.Argument(help="Holds embryo-movie and embryo-stills.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The models' folder.")] = BUNDLED,
    steps: o.Steps = 30_000,
    frames: Annotated[
        int, typer.Option(min=1, max=SIMULATED_FRAMES, help="Simulated frames.")
    ] = SIMULATED_FRAMES,
    without: Annotated[
        list[str] | None, typer.Option(help="Hold out a source: movie, edited or stills.")
    ] = None,
    seed: o.Seed = 0,
    device: o.Device = "cpu",
    threads: o.Threads = None,
) -> None:
    """Train the network, going on from its checkpoint if there is one, and then the EBM."""
    output.mkdir(parents=True, exist_ok=True)
    sources = [
        each
        for name, each in training_mix(data, frames, seed).items()
        if name not in (without or [])
    ]
    # The EBM learns from the network's mistakes, so its frames are ones that the network never saw.
    unseen = simulated_examples(range(SIMULATED_FRAMES, SIMULATED_FRAMES + EBM_FRAMES), 1)
    where = o.use_torch(device, threads)
    network = o.claim_file(output / "convnet.h5", [], False, "convnet")
    start = new_model("unet", Preprocessing(), "plain", seed)
    train_convnet(sources, start, Budget(steps=steps), where, network, resume=True)

    labeller = Labeller(read_model(network.path, "convnet"), where)
    probs = (next(labeller.apply([image])) for image in unseen.images)
    ebm = o.claim_file(output / "ebm.h5", [], False, "ebm")
    train_ebm(
        list(zip(probs, unseen.truths, strict=True)), Budget(steps=EBM_STEPS), where, ebm, seed
    )


if __name__ == "__main__":
    typer.run(main)
