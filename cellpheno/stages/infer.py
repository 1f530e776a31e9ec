"""/image to /probs."""

from typing import Any

import torch

from cellpheno.arrays import each_frame
from cellpheno.classes import SPINDLE
from cellpheno.console import counted
from cellpheno.convnet.apply import Labeller
from cellpheno.model import Model
from cellpheno.preprocess.method import Preprocessing
from cellpheno.stages.preprocess import ensure_preprocessed
from cellpheno.stages.volume_infer import apply_to_volume
from cellpheno.store.movie import MOVIE, VOLUME, MovieFile


def kinds_of(model: Model) -> tuple[str, ...]:
    """The kind of file that a network is for."""
    return VOLUME if "voxels" in model.settings else MOVIE


def labels_of(model: Model) -> dict[str, Any]:
    """What later stages have to know of a movie network's classes."""
    known = model.settings.get("spindles", model.settings["classes"] > SPINDLE)
    return {"target": model.settings["target"], "spindles": known}


class Apply:
    """`convnet apply`, for any number of files."""

    def __init__(self, model: Model, device: torch.device, *, float32: bool = False) -> None:
        self.model = model
        self.labeller = Labeller(model, device, torch.float32 if float32 else None)
        self.kinds = kinds_of(model)

    def __call__(self, movie: MovieFile, name: str = "probs") -> None:
        if self.kinds == VOLUME:
            apply_to_volume(movie, self.model, self.labeller, name)
        else:
            ensure_preprocessed(movie, Preprocessing(**self.model.settings["preprocessing"]))
            probs = self.labeller.apply(each_frame(movie["image"]))
            shown = counted(probs, "convnet apply", movie.frame_count)
            movie.write_stack(name, shown, **labels_of(self.model))
        self.record(movie)

    def record(self, movie: MovieFile) -> None:
        movie.record(
            "convnet apply",
            model=self.model.digest,
            device=self.labeller.device,
            precision=self.labeller.precision,
            **self.model.settings.get("options", {}),
        )
