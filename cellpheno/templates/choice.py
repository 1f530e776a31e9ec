"""Which template each frame gets: the fittest, at a price for each change. Cells never rejoin."""

from collections.abc import Sequence

import numpy as np

from cellpheno.arrays import Array
from cellpheno.fit.decode import LOOK_S, SPLIT
from cellpheno.fit.divisions import CLOSED_UM, SETTLED_S
from cellpheno.fit.series import between
from cellpheno.fit.viterbi import Viterbi
from cellpheno.templates.library import MetaTemplate
from cellpheno.templates.search import Trial

# In µm of misfit, seen for `LOOK_S`: between templates with as many cells, in order and against it.
ONWARD, BACK = 1.0, 4.0
MOST_REGRET = 20.0  # what one view can hold against a template, since its fit may just have failed


def choose(
    trials: Sequence[Sequence[Trial]],
    templates: Sequence[MetaTemplate],
    times_s: Array,
    first: MetaTemplate | None = None,
) -> list[int]:
    """The index of a template for each view, beginning with `first` if that is given."""
    cells, order = np.array([(each.cell_count, each.order) for each in templates]).T
    gained = cells - cells[:, None]
    changes = np.where(gained == 0, np.where(order < order[:, None], BACK, ONWARD), SPLIT * gained)
    changes[(gained < 0) | (gained > cells[:, None])] = np.inf
    np.fill_diagonal(changes, 0)
    steps_s = np.gradient(times_s) if len(times_s) > 1 else np.array([LOOK_S])
    costs = np.array([[trial.cost_um for trial in each] for each in trials])
    costs = np.minimum(costs - costs.min(1, keepdims=True), MOST_REGRET)
    costs *= np.minimum(steps_s / LOOK_S, 2)[:, None]
    # An embryo that starts with more cells pays half, lest a division just after the start be lost.
    costs[0] += SPLIT / 2 * (cells - 1) * (len(times_s) > 1)
    paths = Viterbi(np.where([first in (None, each) for each in templates], costs[0], np.inf))
    for each, cost in zip(trials[1:], costs[1:], strict=True):
        shifts_um = np.transpose([trial.shifts_um for trial in each])
        paths.step(changes + np.minimum(shifts_um, MOST_REGRET), cost)
    chosen = paths.path()
    for index in range(1, len(chosen) - 1):
        old, new = chosen[index - 1 : index + 1]
        steady = not trials[index][old].shifts_um[old] + trials[index + 1][new].shifts_um[old]
        if (
            cells[new] > cells[old]
            and steady
            and chosen[index + 1] == new
            and _open(trials, chosen, index, times_s)
        ):
            chosen[index] = old
    return chosen


def _open(trials: Sequence[Sequence[Trial]], chosen: list[int], index: int, times_s: Array) -> bool:
    """Whether a new wall lacks more than it does later. Half a wall is enough to be the fittest."""
    soon = range(len(chosen))[between(times_s, index, 0, SETTLED_S)]
    fits = [trials[each][chosen[index]].fit for each in soon if chosen[each] == chosen[index]]
    lacks_um = [fit.unseen_wall * fit.wall_um for fit in fits]
    return bool(lacks_um[0] > max(lacks_um[len(lacks_um) // 2 :]) + CLOSED_UM)
