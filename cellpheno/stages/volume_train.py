"""Labelled volumes, as examples to learn from."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from cellpheno.arrays import Array
from cellpheno.classes import UNLABELLED
from cellpheno.console import say
from cellpheno.convnet.augment import Examples
from cellpheno.convnet.train import adapting, new_model
from cellpheno.errors import ContentError, UsageError
from cellpheno.labels.inout import IN, OUT, TARGET, finer, from_instances
from cellpheno.model import Model
from cellpheno.preprocess.volume import ALIKE, standardise
from cellpheno.stages.preprocess import find_anisotropy
from cellpheno.store.input import name_of
from cellpheno.store.movie import VOLUME, MovieFile, reading_movie

CONTEXT = 24  # unlabelled slices that are kept on either side of the labelled ones
MOST_VOXELS = 2**31  # of truth in a file, all of which is held in memory


@dataclass
class Labelled:
    sources: list[Examples]  # one volume each
    anisotropy: float
    pixel_size_um: float | None

    @property
    def voxels(self) -> dict[str, Any]:
        """For a model's settings."""
        return {"anisotropy": self.anisotropy, "pixel_size_um": self.pixel_size_um}


def read_volumes(paths: Sequence[Path], zoom: int = 1) -> Labelled:
    """The labelled part of each file, with truth that is `zoom` times as fine."""
    sources, shapes, sizes = [], [], []
    for path in paths:
        with reading_movie(path, VOLUME) as volume:
            sources.append(_examples(volume, zoom))
            shapes.append(find_anisotropy(volume))
            sizes.append(volume.calibration.pixel_size_um)
            if max(shapes) > ALIKE * min(shapes):
                say(
                    f"{name_of(path)}: its voxels are {shapes[-1]:g} times as deep as wide, and "
                    f"those of {name_of(paths[0])} {shapes[0]:g}; one model will fit neither well"
                )
    size_um = float(np.median([size for size in sizes if size])) if all(sizes) else None
    return Labelled(sources, float(np.median(shapes)), size_um)


def _examples(volume: MovieFile, zoom: int) -> Examples:
    labelled, shape = volume["truth_frames"][()], volume["frames"].shape
    kept = slice(max(labelled.min() - CONTEXT, 0), min(labelled.max() + 1 + CONTEXT, shape[0]))
    if (kept.stop - kept.start) * shape[1] * shape[2] * zoom**3 > MOST_VOXELS:
        raise ContentError(f"has over {MOST_VOXELS:,} voxels to learn from; label a part of it")
    truth: Array = volume["truth"][kept]
    if not ((truth == IN).any() and (truth == OUT).any()):
        raise ContentError('its truth needs both "in" and "out" voxels; check `label --scheme`')
    if zoom > 1:
        if "truth_objects" not in volume:
            raise ContentError(
                "does not say which objects touch, which --supersample learns; "
                "label it with --scheme instances"
            )
        fine = np.stack(list(from_instances(finer(volume["truth_objects"][kept], zoom))))
        truth = np.where(finer(truth, zoom) == UNLABELLED, np.uint8(UNLABELLED), fine)
    if "image" in volume:
        image = volume["image"][kept]
    else:
        slices = zip(range(kept.stop), standardise(volume["frames"]), strict=False)
        image = np.stack([each for z, each in slices if z >= kept.start])
    return Examples([image], [truth], weight=(len(labelled) * shape[1] * shape[2]) ** 0.5)


def volume_start(
    paths: Sequence[Path], arch: str, base: Model | None, seed: int, *, supersample: bool
) -> tuple[list[Examples], Model]:
    """What to train on, and the network to start from: a new one, or `base`."""
    if supersample and (base or arch not in ("cn1", "unet3d")):
        raise UsageError("--supersample: is for a new network of --arch unet3d or cn1")
    if base:
        zoom = base.settings["options"].get("zoom", 1)
        return read_volumes(paths, zoom).sources, adapting(base, seed)
    labelled = read_volumes(paths, 2 if supersample else 1)
    options = {"anisotropy": labelled.anisotropy} | ({"zoom": 2} if supersample else {})
    more = {"classes": 2, "options": options, "voxels": labelled.voxels}
    return labelled.sources, new_model(arch, None, TARGET, seed, **more)
