"""How far two segmentations of one volume differ."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from cellpheno.arrays import Array
from cellpheno.runs import runs


@dataclass
class Overlaps:
    """The voxels that each true object shares with each found one, gathered slice by slice.

    Voxels that are 0 in the truth do not count. Each that is 0 in the result is an object of its
    own, so that leaving voxels out splits objects and never merges them.
    """

    by_slice: bool = False  # whether each object's profile in a slice counts as an object
    shared: Counter[tuple[int, int]] = field(default_factory=Counter)
    slices: int = 0

    def add(self, true: Array, found: Array) -> None:
        """Another slice of both, with numbers that fit in 32 bits."""
        _, lengths, keys = runs(true.astype(np.uint64) << 32 | found.astype(np.uint64))
        keys, which = np.unique(keys, return_inverse=True)
        counts = np.bincount(which, lengths).astype(int)
        base = self.slices << 32 if self.by_slice else 0
        for key, count in zip(keys.tolist(), counts.tolist(), strict=True):
            one, other = divmod(key, 2**32)
            if one:
                self.shared[base + one, other and base + other] += count
        self.slices += 1

    @property
    def voxels(self) -> int:
        return self.shared.total()

    @property
    def adapted_rand_error(self) -> float:
        """One less the F-score of the pairs of voxels that are put in one object."""
        both, true, found = (float(sizes @ (sizes - 1)) for sizes in self._sizes())
        return 1 - 2 * both / (true + found) if true + found else np.nan

    @property
    def variation_of_information(self) -> tuple[float, float]:
        """In bits: H(found | true), which splits raise, and H(true | found), which merges do."""
        both, true, found = (float(sizes @ np.log2(sizes)) for sizes in self._sizes())
        count = self.voxels or np.nan
        return (true - both) / count, (found - both) / count

    def _sizes(self) -> tuple[Array, ...]:
        """Of the overlaps, the true objects and the found ones. Lone voxels add nothing."""
        both: list[int] = []
        true, found = Counter[int](), Counter[int]()
        for (one, other), count in self.shared.items():
            true[one] += count
            if other:
                found[other] += count
                both.append(count)
        return tuple(np.fromiter(each, float) for each in (both, true.values(), found.values()))
