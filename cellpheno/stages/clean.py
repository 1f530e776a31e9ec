"""/probs to /classes."""

from functools import partial

import torch

from cellpheno.arrays import each_frame
from cellpheno.console import counted
from cellpheno.ebm.clean import Cleaner
from cellpheno.labels.targets import from_target
from cellpheno.model import Model
from cellpheno.store.movie import MovieFile


class Clean:
    """`ebm clean`, for any number of files."""

    def __init__(self, model: Model, device: torch.device) -> None:
        self.model, self.cleaner = model, Cleaner(model, device)

    def __call__(self, movie: MovieFile) -> None:
        target = movie.attributes("probs")["target"]
        narrow = partial(from_target, target=target, pixel_size_um=movie.grid.scale_um)
        labels = map(narrow, self.cleaner.clean(each_frame(movie["probs"])))
        movie.write_stack("classes", counted(labels, "ebm clean", movie.frame_count), target=target)
        movie.record("ebm clean", model=self.model.digest, device=self.cleaner.device)
