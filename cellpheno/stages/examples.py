"""Labelled movies to examples, and the network that is to learn from them."""

from collections.abc import Iterable, Sequence
from itertools import repeat
from pathlib import Path

from cellpheno.arrays import Array
from cellpheno.classes import SPINDLE
from cellpheno.console import say
from cellpheno.convnet import train as convnet
from cellpheno.convnet.adapt import hold_out, rehearsal
from cellpheno.convnet.augment import Examples
from cellpheno.errors import ContentError, UsageError
from cellpheno.labels.targets import Target, to_target
from cellpheno.model import Model
from cellpheno.preprocess.method import Preprocessing
from cellpheno.preprocess.movie import survey
from cellpheno.stages.correct import reading_settled
from cellpheno.store.input import name_of
from cellpheno.store.slim import picture, whole_frames


def read_examples(
    paths: Sequence[Path], default: Preprocessing, wanted: Target | None = None
) -> tuple[list[Examples], Preprocessing, Target]:
    """The labelled frames of each file, and the preprocessing and target that all must share.

    Plain truth is turned into the `wanted` target.
    """
    sources, recipes = [], []
    for path in paths:
        with reading_settled(path) as movie:
            target, frames = movie.attributes("truth")["target"], movie["truth_frames"][()]
            if "image" in movie or "preview" in movie:
                preprocessing, grid = movie.preprocessing, movie.grid
                images = [picture(movie, frame) for frame in frames]
                if "preview" in movie and not set(frames) <= set(whole_frames(movie)):
                    say(
                        f"{name_of(path)}: has only compressed previews to learn from; for whole "
                        "ones, bring it into its batch, or label the output of `extract`"
                    )
            else:
                preprocessing = default
                found = survey(movie["frames"], movie.calibration.pixel_size_um, preprocessing)
                grid, images = found.grid, [found.convert(movie["frames"][t]) for t in frames]
            drawn: Iterable[Array] = (movie["truth"][frame] for frame in frames)
            if wanted and target == "plain":
                target = wanted
                drawn = map(to_target, drawn, repeat(wanted), repeat(grid.pixel_size_um))
            elif wanted not in (None, target):
                raise ContentError(f"its truth is {target}, not {wanted}; label it anew")
            truths = list(map(grid.resample_labels, drawn))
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
    paths: Sequence[Path], arch: str, base: Model | None, target: Target | None, seed: int
) -> tuple[list[Examples], Model, list[tuple[Array, Array]]]:
    """What to train on, the network to start from, and the frames that are held out."""
    wanted = Preprocessing("shifted-difference") if arch == "ning" else Preprocessing()
    if base:
        wanted = Preprocessing(**base.settings["preprocessing"])
        target = target or base.settings["target"]
    examples, preprocessing, target = read_examples(paths, wanted, target)
    if base is None:
        start = convnet.new_model(arch, preprocessing, target, seed)
        if not any(source.counts[SPINDLE] for source in examples):
            start.settings["spindles"] = False
        return examples, start, []
    if (preprocessing, target) != (wanted, base.settings["target"]):
        raise UsageError(f"--init: the model needs {wanted} and --target {base.settings['target']}")
    examples, held_out = hold_out(examples)
    examples.append(rehearsal(examples, preprocessing, target))
    return examples, convnet.adapting(base, seed), held_out


def examples_for(model: Model, paths: Sequence[Path]) -> list[Examples]:
    """Files to test a network on, prepared as it needs."""
    wanted = Preprocessing(**model.settings["preprocessing"])
    examples, preprocessing, _ = read_examples(paths, wanted, model.settings["target"])
    if preprocessing != wanted:
        raise UsageError(f"{paths[0]}: has {preprocessing}, and the network needs {wanted}")
    return examples
