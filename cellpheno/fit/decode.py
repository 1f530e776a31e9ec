"""Choose a partition for every frame at once."""

from collections.abc import Sequence

import numpy as np

from cellpheno.arrays import Array
from cellpheno.fit.evidence import View
from cellpheno.fit.label_series import LabelSeries
from cellpheno.fit.partition import candidates, carry, energy, find_basins, overlaps
from cellpheno.fit.viterbi import Viterbi

# Energies are in µm of wall, seen for `LOOK_S`. A first wall that shows fully gains about 15.
LOOK_S = 20.0  # frames closer than this are not independent evidence
SPLIT = 10.0
JOIN = 60.0  # a first wall must be gone for two minutes before it counts as lost
JOIN_LATER = 150.0  # later walls are far more often too faint to see than gone
SHIFT_UM2 = 40.0  # this much area changing hands costs 1
# No wall sweeps more in `LOOK_S`. Past that, a new cell is being handed to its mother's neighbour.
SWEPT_UM2, LEAP_UM2 = 60.0, 4.0  # and each so much beyond it costs 1 more


def decode_partitions(views: Sequence[View]) -> LabelSeries:
    """The sequence of least energy. Each frame is also offered the best of the frame before."""
    steps_s = np.gradient([view.time_s for view in views]) if len(views) > 1 else [LOOK_S]
    weights = np.minimum(np.divide(steps_s, LOOK_S), 2)
    states: list[LabelSeries] = []
    before: list[Array] = []
    looks = np.diff([view.time_s for view in views], prepend=views[0].time_s) / LOOK_S
    for view, weight, swept_um2 in zip(views, weights, SWEPT_UM2 * looks.clip(1), strict=True):
        wall, basins = view.wall(), find_basins(view)
        offered = candidates(basins, wall)
        if not states:
            paths = Viterbi(weight * np.array([energy(each, wall) for each in offered]))
        else:
            best = before[paths.best]
            if best.max() > 1:
                carried = carry(best, basins, wall)
                offered = [each for each in offered if not _same(each, carried)] + [carried]
            changes = [[_change(old, new, swept_um2) for new in offered] for old in before]
            paths.step(
                np.array(changes), weight * np.array([energy(each, wall) for each in offered])
            )
        states.append(LabelSeries(offered))
        before = offered
    return LabelSeries(each[index] for each, index in zip(states, paths.path(), strict=True))


def _same(first: Array, second: Array) -> bool:
    return bool(first.max() == second.max() == np.count_nonzero(overlaps(first, second)))


def _change(old: Array, new: Array, swept_um2: float) -> float:
    """The price of the splits, joins and shifts that turn one partition into the next."""
    shared = overlaps(old, new)[1:, 1:]
    before, after = shared.shape
    origins, heirs = shared.argmax(0), shared.argmax(1)
    splits, joins = after - len(set(origins.tolist())), before - len(set(heirs.tolist()))
    shared[origins, np.arange(after)] = shared[np.arange(before), heirs] = 0
    join = JOIN if before == 2 else JOIN_LATER
    shifts = shared.sum() / SHIFT_UM2 + (shared - swept_um2).clip(0).sum() / LEAP_UM2
    return float(SPLIT * splits + join * joins + shifts)
