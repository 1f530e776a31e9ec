"""Which genes do alike, by the cosine between their profiles."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from cellpheno.arrays import Array

LEAST_SIMILARITY = 0.5
MOST_SIMILAR = 3
PROFILE_Z = (2.0, 10.0)  # an effect below the first is noise, and above the second no more telling
DEFECT_Z = 2 * PROFILE_Z[1]  # the weight of a defect that every embryo has


def profiles(effects: Array, defects: Sequence[Counter[str]], scored: Sequence[int]) -> Array:
    """For each gene, its effects beyond noise and then each defect's penetrance, of length one."""
    names = sorted({name for each in defects for name in each})
    shares = np.array([[each[name] for name in names] for each in defects])
    shares = shares / np.maximum(scored, 1)[:, None]
    beyond = np.sign(effects) * (np.clip(np.abs(effects), *PROFILE_Z) - PROFILE_Z[0])
    joined = np.hstack([np.nan_to_num(beyond), shares * DEFECT_Z])
    unit: Array = joined / np.maximum(np.linalg.norm(joined, axis=1, keepdims=True), 1e-9)
    return unit


def nearest(profiles: Array, index: int) -> list[int]:
    """The few that are most like one, nearest first."""
    alike = profiles @ profiles[index]
    alike[index] = 0
    near = np.flatnonzero(alike >= LEAST_SIMILARITY)
    return [int(each) for each in near[np.argsort(-alike[near], kind="stable")[:MOST_SIMILAR]]]
