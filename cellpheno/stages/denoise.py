"""Noisy /frames to clean /frames, and clean /frames to a denoiser."""

from collections.abc import Sequence
from typing import Any

import torch

from cellpheno.arrays import Array, each_frame, spread
from cellpheno.budget import Budget
from cellpheno.console import counted, say
from cellpheno.denoise import contrastive, through_descent
from cellpheno.denoise.apply import Denoiser, result_type
from cellpheno.denoise.noise import estimate_sigma
from cellpheno.model import Model
from cellpheno.stages.train_loop import spend
from cellpheno.store.models import BUNDLED, read_model, write_model
from cellpheno.store.movie import MovieFile
from cellpheno.store.output import Output

TRAININGS: dict[str, type[through_descent.Training | contrastive.Training]] = {
    "pooled": through_descent.Training,
    "ning": contrastive.Training,
}
SAMPLED_FRAMES, SAMPLED_PIXELS = 15, 2**26  # at most, for the noise and the range of values


def bundled_denoiser(arch: str = "pooled") -> Model:
    return read_model(BUNDLED / f"denoiser-{arch}.h5", "denoiser")


class Denoise:
    """`ebm denoise`, for any number of files."""

    def __init__(self, model: Model, device: torch.device) -> None:
        self.model, self.denoiser = model, Denoiser(model, device)

    def __call__(self, source: MovieFile, result: MovieFile, sigma: float | None) -> None:
        """Fill the empty file `result`. One sigma serves every frame."""
        frames, estimated = source["frames"], sigma is None
        count = min(SAMPLED_FRAMES, SAMPLED_PIXELS // frames[0].size + 1)
        samples = [frames[index] for index in spread(len(frames), count)]
        if sigma is None:
            sigma = estimate_sigma(samples)
            found = f"the noise's sigma is about {sigma:.4g}"
            say(f"{source.name}: {found if sigma else 'shows no noise, so nothing is changed'}")
        dtype = result_type(samples, sigma)
        result.copy_from(source, source.outdated_by("frames"))
        cleaned = (self.denoiser(frame, sigma, dtype) for frame in each_frame(frames))
        result.write_stack("frames", counted(cleaned, "ebm denoise", len(frames)))
        result.record(
            "ebm denoise",
            sigma=sigma,
            estimated=estimated,
            model=self.model.digest,
            device=self.denoiser.device,
        )


def train_denoiser(
    images: Sequence[Array],
    arch: str,
    budget: Budget,
    device: torch.device,
    output: Output,
    seed: int,
    **details: Any,
) -> None:
    training = TRAININGS[arch](images, budget, device, seed)
    spend(budget, training.steps(), "ebm train-denoiser")
    model = training.model()
    if "acceptance" in model.settings:
        say(f"Hybrid Monte Carlo accepted {model.settings['acceptance']:.1%} of its moves")
    write_model(output, model, device=device, **details)
