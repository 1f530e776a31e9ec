"""A volume's masks to /truth."""

from collections.abc import Iterable, Iterator
from itertools import groupby, tee

import numpy as np

from cellpheno import classes
from cellpheno.arrays import Array
from cellpheno.console import counted, say
from cellpheno.errors import DataError
from cellpheno.labels.inout import TARGET, from_instances
from cellpheno.stages.label import Masks, placed_masks
from cellpheno.store.movie import MovieFile
from cellpheno.store.values import write_array

MOST_OBJECTS = 2**32 - 1


def label_volume(volume: MovieFile, masks: Masks, *, instances: bool) -> None:
    """Instance masks are kept too, as /truth_objects."""
    shape = volume["frames"].shape
    truth = volume.new_volume("truth", shape, np.uint8, classes.UNLABELLED, target=TARGET)
    placed = placed_masks(volume, masks)
    if instances:
        objects = volume.new_volume("truth_objects", shape, np.uint32)
        for z, mask in placed:
            if mask.min() < 0 or mask.max() > MOST_OBJECTS:
                raise DataError(f"{masks.path}: number its objects from 1 to {MOST_OBJECTS:,}")
            objects[z] = mask
        slices = _with_boundaries(
            (z, objects[z]) for z in sorted(masks.frames or range(len(objects)))
        )
    else:
        slices = ((z, (mask != 0).view(np.uint8)) for z, mask in placed)
    labelled, inside = [], 0
    for z, values in counted(slices, "label"):
        truth[z] = values
        labelled.append(z)
        inside += int(np.count_nonzero(values))
    share = inside / (len(labelled) * shape[1] * shape[2])
    if not instances and not 0.25 < share < 0.99:
        remedy = "0 must be the boundary" if share < 0.5 else "for ids, give --scheme instances"
        say(f'{masks.path}: {share:.1%} of its voxels are "in"; {remedy}')
    write_array(volume.h5, "truth_frames", np.array(sorted(labelled)))
    volume.record("label", masks=masks.path, scheme="instances" if instances else TARGET)


def _with_boundaries(placed: Iterable[tuple[int, Array]]) -> Iterator[tuple[int, Array]]:
    """Only slices that follow each other are neighbours."""
    for _, run in groupby(enumerate(placed), lambda item: item[1][0] - item[0]):
        places, masks = tee(item for _, item in run)
        yield from zip((z for z, _ in places), from_instances(m for _, m in masks), strict=True)
