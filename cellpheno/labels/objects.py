"""How well found objects agree with true ones."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from cellpheno import classes
from cellpheno.arrays import Array
from cellpheno.box import box_of
from cellpheno.morphology import nearest_label, pieces
from cellpheno.overlap import numbers_in, pair_counts

MATCH_IOU = 0.5  # above this, an object can have only one match
LEAST_UM2 = {"cell": 30.0, "nucleus": 2.0}
# The classes of an object's inside, and of all of it.
MADE_OF = {
    "cell": (range(classes.CYTOPLASM, classes.COUNT), range(classes.WALL, classes.COUNT)),
    "nucleus": (range(classes.NUCLEUS, classes.SPINDLE), range(classes.MEMBRANE, classes.SPINDLE)),
}


def inside_and_whole(labels: Array, kind: str) -> tuple[Array, Array]:
    """The masks of the cells or nuclei of a class image: without their boundaries, and with."""
    inside, whole = ((labels >= each.start) & (labels < each.stop) for each in MADE_OF[kind])
    return inside, whole


def objects_of(labels: Array, kind: str, pixel_size_um: float) -> Array:
    """Number the cells or nuclei of a class image, from 1.

    Boundaries, and pieces too small to be an object, go to the nearest object.
    """
    inside, whole = inside_and_whole(labels, kind)
    objects, box = np.zeros(labels.shape, np.int32), box_of(whole, margin=1)
    found = pieces(inside[box])
    large = pair_counts(found, inside[box], (1, 2))[:, 1] * pixel_size_um**2 >= LEAST_UM2[kind]
    if (count := np.count_nonzero(large)) > 1:
        found = (large.cumsum() * large).astype(np.int32).take(found)
        objects[box] = nearest_label(found, found > 0) * whole[box]
    elif count:
        objects[box] = whole[box]
    return objects


def iou_table(found: Array, true: Array) -> dict[tuple[int, int], float]:
    """The IoU of each pair of objects that overlap, by their numbers."""
    shared = pair_counts(found, true)
    either = shared.sum(1, keepdims=True) + shared.sum(0) - shared
    pairs = np.argwhere(shared[1:, 1:]) + 1
    return {(a, b): float(shared[a, b] / either[a, b]) for a, b in pairs.tolist()}


@dataclass
class ObjectScore:
    """Pooled over frames. `names` are those of the found numbers and the true, if both have any."""

    names: tuple[Mapping[int, str], Mapping[int, str]] = ({}, {})
    found: int = 0
    true: int = 0
    ious: list[float] = field(default_factory=list)  # of the matches
    named_ious: list[float] = field(default_factory=list)  # of each true object with its namesake
    right_counts: list[bool] = field(default_factory=list)  # one a frame

    def add(self, found: Array, true: Array, labelled: Array | None = None) -> None:
        """An object that lies mostly where nothing is `labelled` is neither right nor wrong."""
        true_numbers = numbers_in(true)
        if all(self.names):
            ours, theirs = self.names
            same = [
                (b, iou) for (a, b), iou in iou_table(found, true).items() if ours[a] == theirs[b]
            ]
            best = dict(sorted(same))
            self.named_ious += [best.get(number, 0.0) for number in true_numbers]
        if labelled is not None and not labelled.all():
            beyond, within = pair_counts(found, labelled, (1, 2)).T
            found = found * ((within > beyond)[found] & labelled)
        count = len(numbers_in(found))
        self.found, self.true = self.found + count, self.true + len(true_numbers)
        self.right_counts.append(count == len(true_numbers))
        self.ious += [iou for iou in iou_table(found, true).values() if iou > MATCH_IOU]

    @property
    def f1(self) -> float:
        total = self.found + self.true
        return 2 * len(self.ious) / total if total else np.nan
