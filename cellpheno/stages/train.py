"""A training run, with its checkpoints."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import torch

from cellpheno.arrays import Array
from cellpheno.budget import Budget
from cellpheno.console import say, shown_losses
from cellpheno.convnet import train as convnet
from cellpheno.convnet.adapt import score_frames
from cellpheno.convnet.augment import Examples
from cellpheno.errors import DataError
from cellpheno.model import Model, digest
from cellpheno.store.container import claim_file
from cellpheno.store.models import read_model, write_model
from cellpheno.store.output import Output

CHECKPOINT_EVERY_S = 30.0


def train_convnet(
    sources: list[Examples],
    start: Model,
    budget: Budget,
    device: torch.device,
    output: Output,
    *,
    resume: bool,
    held_out: Sequence[tuple[Array, Array]] | None = None,
    watch: Callable[[convnet.Training], None] = lambda training: None,
    **details: Any,
) -> None:
    """Train, leaving a checkpoint beside the output until the model is written."""
    arrays = [array for source in sources for array in (*source.images, *source.truths)]
    start.settings["examples"] = digest({str(index): array for index, array in enumerate(arrays)})
    first, saved = start, None
    if not output.is_stream:
        path = Path(f"{output.path}.checkpoint")
        saved = claim_file(path, [], "convnet", force=False)
        if resume and path.exists():
            start = _resumed(path, start)
    training = convnet.Training(start, budget, device)
    last_saved = time.monotonic()
    for _ in shown_losses(training.steps(sources), budget, "convnet train"):
        watch(training)
        if saved and time.monotonic() - last_saved > CHECKPOINT_EVERY_S:
            write_model(saved, training.checkpoint(), **details)
            last_saved = time.monotonic()
    model = training.model()
    if held_out:
        details["held_out"] = _compare({"before": first, "after": model}, held_out, device)
    write_model(output, model, device=device, **details)
    if saved:
        with suppress(FileNotFoundError):
            saved.path.unlink()


def _compare(
    models: dict[str, Model], frames: Sequence[tuple[Array, Array]], device: torch.device
) -> dict[str, dict[str, float]]:
    scores = {}
    for when, model in models.items():
        score = score_frames(model, frames, device)
        scores[when] = {"pixel_error": score.error, "mean_iou": score.mean_iou}
        say(
            f"{when}, on {len(frames)} held-out frame(s): "
            f"pixel error {score.error:.2%}, mean IoU {score.mean_iou:.3f}"
        )
    return scores


def _resumed(path: Path, start: Model) -> Model:
    checkpoint = read_model(path, "convnet")
    for key in sorted(start.settings.keys() - {"steps", "seconds"}):
        if checkpoint.settings.get(key) != start.settings[key]:
            raise DataError(f"{path}: its run had other {key}; leave out --resume to start afresh")
    say(f"{path}: going on from step {checkpoint.settings['steps']}")
    return checkpoint
