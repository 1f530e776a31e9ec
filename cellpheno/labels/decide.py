"""From probabilities to a class: first its group, and then within the group.

A pixel that is 30% nucleus, 30% spindle and 40% cytoplasm is more likely than not free of
granules. Taking the likeliest single class would shrink every object whose class is in doubt.
"""

from functools import reduce
from typing import Any

import numpy as np

from cellpheno.arrays import Array
from cellpheno.classes import GROUPS, THESIS_COUNT


def pooled(probs: Any) -> Any:
    """Float probabilities (class, ...), scaled so that each group's first has the group's sum.

    It takes an array or a tensor.
    """
    scaled = probs + 0.0
    for group in map(list, GROUPS.values()):
        members = scaled[group]
        highest = reduce(lambda a, b: a.clip(min=b), members)
        scaled[group] = members * (members.sum(0) / highest.clip(min=1e-6))
    return scaled


def likeliest(probs: Array) -> Array:
    """The class of each pixel of probabilities (class, ...)."""
    return np.asarray(pooled(with_all_classes(probs).astype(np.float32)).argmax(0), np.uint8)


def with_all_classes(probs: Array) -> Array:
    """A five-class network's probabilities (class, Y, X), with none for a spindle."""
    if len(probs) != THESIS_COUNT:
        return probs
    return np.concatenate([probs, np.zeros_like(probs[:1])])
