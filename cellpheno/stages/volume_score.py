"""A volume's restoration and objects against truth."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

import numpy as np
from skimage.measure import label

from cellpheno.classes import UNLABELLED
from cellpheno.labels.inout import CUBIC, IN
from cellpheno.segment.objects import find_objects
from cellpheno.segment.score import Overlaps
from cellpheno.segment.settings import Settings
from cellpheno.stages.preprocess import find_anisotropy
from cellpheno.stages.score import Figure, check_shape
from cellpheno.stages.segment import scratch_volume
from cellpheno.store.movie import MovieFile
from cellpheno.store.volume import Restored


def score_volume(result: MovieFile, truth: MovieFile) -> Iterator[Figure]:
    """Every figure that the two files allow, over the labelled slices."""
    check_shape(truth, result["frames"].shape)
    known = truth["truth"]
    restored, slices = Restored.of(result), truth["truth_frames"][()].tolist()
    wrong = out = count = 0
    for z in slices:
        labelled = (true := known[z]) != UNLABELLED
        wrong += int(np.count_nonzero(labelled & (true != restored.source_slice(z))))
        out += int(np.count_nonzero(labelled & (true != IN)))
        count += int(np.count_nonzero(labelled))
    yield Figure("voxel_error", "in_out", wrong / count, count)
    yield Figure("voxel_error_always_in", "in_out", out / count, count)
    if "objects" in result:
        yield from _objects(result, truth, slices)


def _objects(result: MovieFile, truth: MovieFile, slices: list[int]) -> Iterator[Figure]:
    objects, given = result["objects"], "truth_objects" in truth
    # In and out alone say what joins across slices only if those are thin, and all labelled.
    unbroken = slices[-1] - slices[0] + 1 == len(slices) > 1
    joins = given or (unbroken and find_anisotropy(truth) < CUBIC)
    overlaps = ({"volume": Overlaps()} if joins else {}) | {"slices": Overlaps(by_slice=True)}
    with _true_objects(truth) if joins else nullcontext(truth["truth"]) as known:
        for z in slices:
            true, found = known[z] if joins else known[z] == IN, objects[z]
            overlaps["slices"].add(*(label(ids, connectivity=1) for ids in (true, found)))
            if joins:
                overlaps["volume"].add(true, found)
    for name, each in overlaps.items():
        split, merge = each.variation_of_information
        yield Figure("adapted_rand_error", name, each.adapted_rand_error, each.voxels)
        yield Figure("variation_of_information", name, split + merge, each.voxels)
        yield Figure("vi_split", name, split, each.voxels)
        yield Figure("vi_merge", name, merge, each.voxels)


@contextmanager
def _true_objects(truth: MovieFile) -> Iterator[Any]:
    """The instance masks, or else the components of "in"."""
    if "truth_objects" in truth:
        yield truth["truth_objects"]
        return
    inside, settings = Restored(truth["truth"], 1), Settings("components", min_size=0)
    with scratch_volume(inside.shape) as scratch:
        for place, labels in find_objects(inside, scratch, settings):
            scratch[place] = labels
        yield scratch
