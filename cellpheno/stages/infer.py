"""/image to /probs."""

import torch

from cellpheno.arrays import each_frame
from cellpheno.console import counted
from cellpheno.convnet.apply import Labeller
from cellpheno.model import Model
from cellpheno.preprocess.method import Preprocessing
from cellpheno.stages.preprocess import ensure_preprocessed
from cellpheno.store.movie import MovieFile


class Apply:
    """`convnet apply`, for any number of files."""

    def __init__(self, model: Model, device: torch.device) -> None:
        self.model, self.labeller = model, Labeller(model, device)
        self.preprocessing = Preprocessing(**model.settings["preprocessing"])

    def __call__(self, movie: MovieFile, name: str = "probs") -> None:
        ensure_preprocessed(movie, self.preprocessing)
        probs = self.labeller.apply(each_frame(movie["image"]))
        target = self.model.settings["target"]
        movie.write_stack(name, counted(probs, "convnet apply", movie.frame_count), target=target)
        movie.record("convnet apply", model=self.model.digest, device=self.labeller.device)
