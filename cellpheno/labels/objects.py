"""How well found objects agree with true ones."""

from dataclasses import dataclass, field

import numpy as np

from cellpheno import classes
from cellpheno.arrays import Array
from cellpheno.morphology import nearest_label, pieces

MATCH_IOU = 0.5  # above this, an object can have only one match
LEAST_UM2 = {"cell": 30.0, "nucleus": 2.0}
# The classes of an object's inside, and of all of it.
MADE_OF = {
    "cell": (range(classes.CYTOPLASM, classes.COUNT), range(classes.WALL, classes.COUNT)),
    "nucleus": ((classes.NUCLEUS,), (classes.MEMBRANE, classes.NUCLEUS)),
}


def objects_of(labels: Array, kind: str, pixel_size_um: float) -> Array:
    """Number the cells or nuclei of a class image. Boundaries go to the nearest inside."""
    inside, whole = (np.isin(labels, made_of) for made_of in MADE_OF[kind])
    found = pieces(inside)
    found[(np.bincount(found.ravel()) * pixel_size_um**2 < LEAST_UM2[kind])[found]] = 0
    numbered: Array = nearest_label(found, found > 0) * whole
    return numbered


def iou_table(found: Array, true: Array) -> dict[tuple[int, int], float]:
    """The IoU of each pair of objects that overlap, by their numbers."""
    areas = [np.bincount(image.ravel()) for image in (found, true)]
    both = (found > 0) & (true > 0)
    shared = np.bincount(found[both].astype(np.intp) * len(areas[1]) + true[both])
    pairs = (divmod(code, len(areas[1])) for code in np.flatnonzero(shared).tolist())
    return {
        (a, b): float(n / (areas[0][a] + areas[1][b] - n))
        for (a, b), n in zip(pairs, shared[shared > 0], strict=True)
    }


@dataclass
class ObjectScore:
    found: int = 0
    true: int = 0
    ious: list[float] = field(default_factory=list)  # of the matches
    right_counts: list[bool] = field(default_factory=list)  # one a frame

    def add(self, found: Array, true: Array) -> None:
        counts = [int(np.count_nonzero(np.bincount(image.ravel())[1:])) for image in (found, true)]
        self.found, self.true = self.found + counts[0], self.true + counts[1]
        self.right_counts.append(counts[0] == counts[1])
        self.ious += [iou for iou in iou_table(found, true).values() if iou > MATCH_IOU]

    @property
    def f1(self) -> float:
        total = self.found + self.true
        return 2 * len(self.ious) / total if total else np.nan
