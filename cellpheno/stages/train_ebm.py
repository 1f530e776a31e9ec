"""Files with /probs and /truth to an EBM."""

from typing import Any

import torch

from cellpheno.arrays import Array
from cellpheno.budget import Budget
from cellpheno.ebm.train import Training
from cellpheno.ebm.train_pair import PairTraining
from cellpheno.errors import ContentError
from cellpheno.labels.decide import with_all_classes
from cellpheno.labels.targets import from_target, in_thesis_classes
from cellpheno.stages.clean import label_pairs
from cellpheno.stages.train_loop import spend
from cellpheno.store.container import blaming
from cellpheno.store.models import write_model
from cellpheno.store.movie import MovieFile
from cellpheno.store.output import Output


def train_ebm(
    examples: list[tuple[Array, Array]],
    budget: Budget,
    device: torch.device,
    output: Output,
    seed: int,
    *,
    pair: bool = False,
    **details: Any,
) -> None:
    with blaming("the training files"):
        training = (PairTraining if pair else Training)(examples, budget, device, seed)
    spend(budget, training.steps(), "ebm train")
    write_model(output, training.model(), device=device, **details)


def labelled_probs(movie: MovieFile) -> list[tuple[Array, Array]]:
    """Each labelled frame's probabilities and truth, on the working grid."""
    targets = [movie.attributes(name)["target"] for name in ("probs", "truth")]
    if targets[0] != targets[1]:
        raise ContentError(
            f"its network learned {targets[0]} targets and its truth is {targets[1]}; "
            f"label it with --target {targets[0]}"
        )
    grid, frames = movie.grid, movie["truth_frames"][()]
    return [
        (with_all_classes(movie["probs"][t]), grid.resample_labels(movie["truth"][t]))
        for t in frames
    ]


def labelled_pairs(movie: MovieFile) -> list[tuple[Array, Array]]:
    """Each labelled frame's M1 and M2 labels, and its truth with boundaries as they were drawn."""
    grid, frames = movie.grid, movie["truth_frames"][()]
    if (target := movie.attributes("truth")["target"]) == "m2":
        raise ContentError("its truth is m2, which has no walls; label it without --target")
    truths = (from_target(movie["truth"][t], target, grid.pixel_size_um) for t in frames)
    working = (in_thesis_classes(grid.resample_labels(truth)) for truth in truths)
    return list(zip(label_pairs(movie, frames), working, strict=True))
