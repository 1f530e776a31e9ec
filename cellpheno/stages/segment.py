"""A volume's /probs or /classes to /objects."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace

import h5py
import numpy as np

from cellpheno.console import counted, say
from cellpheno.labels.inout import SECTIONS
from cellpheno.runs import runs
from cellpheno.segment.objects import find_objects
from cellpheno.segment.settings import Settings
from cellpheno.store.movie import MovieFile
from cellpheno.store.output import spool
from cellpheno.store.values import set_attributes
from cellpheno.store.volume import Restored, anisotropy_of

SCRATCH_CHUNK = (8, 64, 256)  # divides the default block


@contextmanager
def scratch_volume(shape: tuple[int, ...]) -> Iterator[h5py.Dataset]:
    """Room for a number a voxel, in TMPDIR."""
    with spool() as file, h5py.File(file, "w") as h5:
        chunks = tuple(map(min, shape, SCRATCH_CHUNK))
        yield h5.create_dataset("labels", shape, np.uint32, chunks=chunks)


def segment(volume: MovieFile, settings: Settings, sections: bool | None) -> None:
    """If `sections` is None, the voxels' shape decides."""
    restored, anisotropy = Restored.of(volume), anisotropy_of(volume)
    if sections is None and (sections := anisotropy > SECTIONS):
        say(
            f"{volume.name}: its voxels are {anisotropy:g} times as deep as wide, so slices are "
            "segmented apart and then linked; --no-sections segments it as one"
        )
    settings, seen = replace(settings, sections=bool(sections)), set()
    objects = volume.new_volume("objects", volume["frames"].shape, np.uint32)
    with scratch_volume(restored.shape) as scratch:
        found = find_objects(restored, scratch, settings, anisotropy, restored.zoom)
        for place, labels in counted(found, "segment"):
            objects[place] = labels
            seen.update(np.unique(runs(labels)[2]).tolist())
    set_attributes(objects, count=len(seen - {0}), last_label=max(seen))
    volume.record("segment", **asdict(settings))
