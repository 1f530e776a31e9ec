"""The embryos of a screen, each set against the controls of its batch."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cellpheno.arrays import Array, spread
from cellpheno.measure.traits import TRAITS
from cellpheno.sample import Sample
from cellpheno.table import Row

NAMES = list(TRAITS)
LEAST_CONTROLS = 5  # in a batch, for each trait
REFERENCE_C = 21.0
FASTER_A_DEGREE = 1.09  # from the fit of Neves et al. 2015, near 21 °C
GAP_TO_SD = 1.0483  # a normal's standard deviation, over the median gap between two of its draws
MOST_PAIRED = 60  # of a batch's controls; more add time, as their square, and little else
# No spread is taken for less than this, or a count in which all controls agree would divide by 0.
LEAST_SPREAD = {"_s": 5.0, "_count": 0.2, "_contacts": 0.2, "_um": 0.2, "_share": 0.005}
LEAST_RELATIVE_SPREAD = 0.01


@dataclass
class Cohort:
    rows: list[Row]  # of the embryos table
    samples: list[Sample]

    @classmethod
    def of(cls, rows: Sequence[Row], samples: Mapping[str, Sample]) -> "Cohort":
        listed = [row for row in rows if row["movie"] in samples]
        return cls(listed, [samples[row["movie"]] for row in listed])

    @cached_property
    def verdicts(self) -> Array:
        return np.array([row.get("verdict") or "undetermined" for row in self.rows])

    @cached_property
    def batches(self) -> dict[str, Array]:
        return groups([sample.batch for sample in self.samples])

    @cached_property
    def controls(self) -> dict[str, Array]:
        """Those of each batch."""
        is_control = np.array([sample.control for sample in self.samples], bool)
        return {batch: members[is_control[members]] for batch, members in self.batches.items()}

    def by_batch(self, members: Array) -> dict[str, Array]:
        found = groups([self.samples[index].batch for index in members])
        return {batch: members[places] for batch, places in found.items()}

    @cached_property
    def values(self) -> Array:
        """(embryo, trait), with times and speeds as they would be at 21 °C, where that is known."""
        values = np.array([list(map(row.get, NAMES)) for row in self.rows], float)
        degrees = np.array([sample.temperature_c for sample in self.samples], float)
        power = np.array([name.endswith("_s") - name.endswith("_per_min") for name in NAMES])
        corrected: Array = values * FASTER_A_DEGREE ** np.outer(
            np.nan_to_num(degrees - REFERENCE_C), power
        )
        return corrected

    @cached_property
    def usual(self) -> Array:
        """For each embryo, the median of its batch's controls; NaN where they are too few."""
        usual = np.full(self.values.shape, np.nan)
        for batch, members in self.batches.items():
            controls = self.values[self.controls[batch]]
            enough = np.isfinite(controls).sum(0) >= LEAST_CONTROLS
            usual[members] = np.where(enough, median(controls), np.nan)
        return usual

    @cached_property
    def spread(self) -> Array:
        """Each trait's robust standard deviation, from the gaps between controls of one batch.

        This is Shamos's estimator, which is far steadier than the MAD when controls are few.
        """
        gaps = [np.zeros((0, len(NAMES)))]
        for controls in self.controls.values():
            values = self.values[controls[spread(len(controls), MOST_PAIRED)]]
            first, second = np.triu_indices(len(values), 1)
            gaps.append(np.abs(values[first] - values[second]))
        least = [next((v for k, v in LEAST_SPREAD.items() if n.endswith(k)), 1e-3) for n in NAMES]
        # Times come in whole frames, so most controls may agree exactly.
        step_s = median(np.array([[row.get("interval_s")] for row in self.rows], float))[0]
        least = np.fmax(least, [step_s / 2 * name.endswith("_s") for name in NAMES]).tolist()
        relative = LEAST_RELATIVE_SPREAD * np.abs(median(self.usual))
        return np.maximum(GAP_TO_SD * median(np.vstack(gaps)), np.maximum(least, relative))  # type: ignore[no-any-return]

    @cached_property
    def z(self) -> Array:
        """How many of the controls' standard deviations each value lies from their median."""
        return (self.values - self.usual) / self.spread  # type: ignore[no-any-return]

    @cached_property
    def wins(self) -> tuple[Array, Array]:
        """For each value, how many of its batch's controls it exceeds, and of how many."""
        wins, rivals = np.zeros(self.values.shape), np.zeros(self.values.shape, int)
        for batch, members in self.batches.items():
            controls = self.values[self.controls[batch]]
            own, beaten = self.values[members].T, np.zeros((len(NAMES), len(members)))
            for trait, known in enumerate(np.sort(controls.T)):  # NaN sorts last
                for side in ("left", "right"):  # so that a tie counts half
                    beaten[trait] += known.searchsorted(own[trait], side) / 2
            wins[members], rivals[members] = beaten.T, np.isfinite(controls).sum(0)
        usable = np.isfinite(self.z)
        return wins * usable, rivals * usable


def groups(keys: Sequence[str]) -> dict[str, Array]:
    """The indices of each key."""
    found = defaultdict(list)
    for index, key in enumerate(keys):
        found[key].append(index)
    return {key: np.array(indices) for key, indices in found.items()}


def median(values: Array) -> Array:
    """Of each column's known values; NaN if it has none. `np.nanmedian` is ten times slower."""
    ordered = np.sort(np.vstack([values, np.full(values.shape[1], np.nan)]), axis=0)
    known, columns = np.isfinite(values).sum(0), np.arange(values.shape[1])
    middle: Array = (ordered[(known - 1) // 2, columns] + ordered[known // 2, columns]) / 2
    return middle
