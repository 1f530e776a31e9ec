"""Adapting a trained network to a few new frames, and measuring what that gained."""

from collections.abc import Sequence

import torch

from cellpheno.arrays import Array
from cellpheno.classes import THESIS_COUNT
from cellpheno.convnet.apply import Labeller
from cellpheno.convnet.augment import Examples
from cellpheno.labels.decide import likeliest
from cellpheno.labels.score import PixelScore
from cellpheno.labels.targets import Target, in_thesis_classes, to_target
from cellpheno.model import Model
from cellpheno.preprocess.method import Preprocessing
from cellpheno.preprocess.movie import convert_whole
from cellpheno.simulate.stills import simulated_still

HELD_OUT_EVERY = 4
REHEARSED_FRAMES = 150
REHEARSED_SHARE = 1 / 3


def hold_out(sources: Sequence[Examples]) -> tuple[list[Examples], list[tuple[Array, Array]]]:
    """Every fourth frame, from the second on, is set aside. A lone frame is trained on."""
    kept, held, count = [], [], 0
    for source in sources:
        pairs = list(enumerate(zip(source.images, source.truths, strict=True), start=count))
        held += [pair for number, pair in pairs if number % HELD_OUT_EVERY == 1]
        if rest := [pair for number, pair in pairs if number % HELD_OUT_EVERY != 1]:
            kept.append(Examples([i for i, _ in rest], [t for _, t in rest], source.weight))
        count += len(pairs)
    return kept, held


def rehearsal(
    sources: Sequence[Examples], preprocessing: Preprocessing, target: Target
) -> Examples:
    """Simulated embryos. On wild type alone a network learns "two nuclei, so a wall between"."""
    images, truths = zip(
        *(
            convert_whole(image, to_target(truth, target, size_um), size_um, preprocessing)
            for image, truth, size_um in map(simulated_still, range(REHEARSED_FRAMES))
        ),
        strict=True,
    )
    weight = sum(source.weight for source in sources) * REHEARSED_SHARE / (1 - REHEARSED_SHARE)
    return Examples(images, truths, weight)


def score_frames(
    model: Model, frames: Sequence[tuple[Array, Array]], device: torch.device
) -> PixelScore:
    labeller = Labeller(model, device)
    if model.settings["classes"] == THESIS_COUNT:
        frames = [(image, in_thesis_classes(truth)) for image, truth in frames]
    return PixelScore.of(
        (likeliest(next(labeller.apply([image]))), truth) for image, truth in frames
    )
