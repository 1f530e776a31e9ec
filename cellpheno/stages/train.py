"""Labelled files to models."""

import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import torch

from cellpheno.arrays import Array
from cellpheno.budget import Budget
from cellpheno.console import say, shown_losses
from cellpheno.convnet import train as convnet
from cellpheno.convnet.adapt import hold_out, rehearsal, score_frames
from cellpheno.convnet.augment import Examples
from cellpheno.errors import ContentError, DataError, UsageError
from cellpheno.labels.targets import Target
from cellpheno.model import Model, digest
from cellpheno.preprocess.method import Preprocessing
from cellpheno.preprocess.movie import survey
from cellpheno.store.container import claim_file, name_of
from cellpheno.store.models import read_model, write_model
from cellpheno.store.movie import reading_movie
from cellpheno.store.output import Output

CHECKPOINT_EVERY_S = 30.0


def read_examples(
    paths: Sequence[Path], default: Preprocessing
) -> tuple[list[Examples], Preprocessing, Target]:
    """The labelled frames of each file, and the preprocessing and target that all must share."""
    sources, recipes = [], []
    for path in paths:
        with reading_movie(path) as movie:
            target, frames = movie.attributes("truth")["target"], movie["truth_frames"][()]
            if "image" in movie:
                preprocessing, grid = movie.preprocessing, movie.grid
                images = [movie["image"][frame] for frame in frames]
            else:
                preprocessing = default
                found = survey(movie["frames"], movie.calibration.pixel_size_um, preprocessing)
                grid, images = found.grid, [found.convert(movie["frames"][t]) for t in frames]
            truths = [grid.resample_labels(movie["truth"][frame]) for frame in frames]
            sources.append(Examples(images, truths, weight=len(frames) ** 0.5))
            recipes.append((preprocessing, target))
            if not sources[-1].counts.any():
                raise ContentError("has no label near an embryo; label the embryo itself")
            if recipes[-1] != recipes[0]:
                raise ContentError(
                    f"has {preprocessing} and --target {target}, unlike {name_of(paths[0])}; "
                    "preprocess and label all the files alike"
                )
    return sources, *recipes[0]


def movie_start(
    paths: Sequence[Path], arch: str, base: Model | None, seed: int
) -> tuple[list[Examples], Model, list[tuple[Array, Array]]]:
    """What to train on, the network to start from, and the frames that are held out."""
    wanted = Preprocessing(**base.settings["preprocessing"]) if base else Preprocessing()
    examples, preprocessing, target = read_examples(paths, wanted)
    if base is None:
        return examples, convnet.new_model(arch, preprocessing, target, seed), []
    if (preprocessing, target) != (wanted, base.settings["target"]):
        raise UsageError(f"--init: the model needs {wanted} and --target {base.settings['target']}")
    examples, held_out = hold_out(examples)
    examples.append(rehearsal(examples, preprocessing, target))
    return examples, convnet.adapting(base, seed), held_out


def train_convnet(
    sources: list[Examples],
    start: Model,
    budget: Budget,
    device: torch.device,
    output: Output,
    *,
    resume: bool,
    held_out: Sequence[tuple[Array, Array]] | None = None,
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
