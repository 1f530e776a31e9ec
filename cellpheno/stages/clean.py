"""/probs, or the outputs of an M1 and an M2 network, to /classes."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import torch

from cellpheno.arrays import Array, each_frame
from cellpheno.classes import BOTH
from cellpheno.console import counted
from cellpheno.ebm.clean import Cleaner
from cellpheno.errors import ContentError
from cellpheno.labels.decide import with_all_classes
from cellpheno.labels.targets import from_target, in_thesis_classes
from cellpheno.model import Model
from cellpheno.store.movie import MovieFile


class Clean:
    """`ebm clean`, for any number of files. `options` are the `Cleaner`'s."""

    def __init__(self, model: Model, device: torch.device, **options: Any) -> None:
        self.model, self.options = model, options
        self.cleaner = Cleaner(model, device, **options)

    def __call__(self, movie: MovieFile) -> None:
        if self.cleaner.table is None:
            found = movie.attributes("probs")
            target, spindles = found["target"], found.get("spindles")
            given: Iterator[Array] = map(with_all_classes, each_frame(movie["probs"]))
        else:
            target, spindles, given = BOTH, False, label_pairs(movie, range(movie.frame_count))
        scale_um = movie.grid.scale_um
        labels = (from_target(each, target, scale_um) for each in self.cleaner.clean(given))
        shown = counted(labels, "ebm clean", movie.frame_count)
        movie.write_stack("classes", shown, target=target, spindles=spindles)
        self.record(movie)

    def record(self, movie: MovieFile) -> None:
        movie.record(
            "ebm clean", model=self.model.digest, device=self.cleaner.device, **self.options
        )


def label_pairs(movie: MovieFile, frames: Iterable[int]) -> Iterator[Array]:
    """M1's and M2's labels (2, Y, X). The two are known by their targets, whatever their names."""
    stacks = []
    for target in ("m1", "m2"):
        outputs = (name for name in movie.h5 if name.startswith("probs"))
        names = [name for name in outputs if movie.attributes(name)["target"] == target]
        if len(names) != 1:
            raise ContentError(
                f"the thesis's EBM needs the output of one {target} network, and it has "
                f"{len(names)}; run `cellpheno convnet apply --as {target}` with that model, once"
            )
        stacks.append(movie[names[0]])
    return (
        in_thesis_classes(np.array([each[t].argmax(0) for each in stacks], np.uint8))
        for t in frames
    )
