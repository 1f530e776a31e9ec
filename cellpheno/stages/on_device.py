"""/frames to /image, /probs and /classes in one pass, with each batch staying on a GPU."""

from collections.abc import Iterator
from dataclasses import asdict

import numpy as np
import torch
from torch import Tensor

from cellpheno import classes
from cellpheno.arrays import each_frame, in_batches
from cellpheno.compute import through_device
from cellpheno.console import counted
from cellpheno.convnet.apply import GPU_BATCH_PIXELS
from cellpheno.preprocess.method import Preprocessing
from cellpheno.preprocess.on_device import Converter
from cellpheno.stages.clean import Clean
from cellpheno.stages.infer import Apply, labels_of
from cellpheno.stages.preprocess import lay_grid
from cellpheno.store.movie import MovieFile


def suits(apply: Apply, clean: Clean) -> bool:
    """Whether the models are of the default kind. The thesis's go stage by stage."""
    settings = apply.model.settings
    kind = (settings["preprocessing"]["method"], settings["target"], settings["classes"])
    return kind == ("contrast", "plain", classes.COUNT) and clean.cleaner.table is None


def label_on_device(movie: MovieFile, apply: Apply, clean: Clean) -> None:
    preprocessing = Preprocessing(**apply.model.settings["preprocessing"])
    grid, device = lay_grid(movie, preprocessing).grid, apply.labeller.device
    convert = Converter(grid, device)

    @torch.inference_mode()
    def work(boxes: Tensor) -> Iterator[Tensor]:
        yield (images := convert(boxes))
        yield (probs := apply.labeller.probabilities(images))
        yield clean.cleaner.settle(probs)

    count, plane = movie.frame_count, np.zeros(grid.shape, np.uint8)
    stacks = [
        movie.new_stack("image", count, plane),
        movie.new_stack(
            "probs", count, np.array([plane] * classes.COUNT), **labels_of(apply.model)
        ),
        movie.new_stack("classes", count, plane, **labels_of(apply.model)),
    ]
    boxes = map(grid.crop, counted(each_frame(movie["frames"]), "convnet apply", count))
    batches, done = in_batches(boxes, int(GPU_BATCH_PIXELS * min(grid.step, 1) ** 2)), 0
    for results in through_device(work, batches, device):
        for stack, values in zip(stacks, results, strict=True):
            stack[done : done + len(values)] = values
        done += len(values)
    movie.record("preprocess", **asdict(preprocessing), device=device)
    apply.record(movie)
    clean.record(movie)
