"""A volume's /image to /probs."""

import numpy as np

from cellpheno.console import counted, say
from cellpheno.convnet.apply import Labeller
from cellpheno.labels.inout import TARGET
from cellpheno.model import Model
from cellpheno.preprocess.volume import ALIKE
from cellpheno.stages.preprocess import preprocess_volume
from cellpheno.store.movie import MovieFile
from cellpheno.store.volume import anisotropy_of


def prepare(volume: MovieFile, model: Model) -> None:
    """Preprocess a volume that has not been, and say if its voxels are not the model's."""
    if "image" not in volume:
        preprocess_volume(volume)
    own = {"anisotropy": anisotropy_of(volume), "pixel_size_um": volume.calibration.pixel_size_um}
    for key, learned in model.settings["voxels"].items():
        if learned and (found := own[key]) and not 1 / ALIKE <= found / learned <= ALIKE:
            say(
                f"{volume.name}: its {key} is {found:g}, and the model learned from {learned:g}; "
                "check the result, or train on voxels like these"
            )


def apply_to_volume(volume: MovieFile, model: Model, labeller: Labeller, name: str) -> None:
    prepare(volume, model)
    zoom = labeller.network.zoom
    depth, height, width = (side * zoom for side in volume["image"].shape)
    probs = volume.new_volume(name, (depth, 2, height, width), np.uint8, target=TARGET, zoom=zoom)
    for place, values in counted(labeller.tiles(volume["image"]), "convnet apply"):
        probs[place[0], :, *place[1:]] = values[0].swapaxes(0, 1)
