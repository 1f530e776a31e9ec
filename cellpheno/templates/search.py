"""Fit every template to every frame of an embryo, from the starts of thesis section 5.3.2.

A template starts from its own fit to the frame before. Since EM can be trapped, it is also placed
afresh on the egg, each way round, and the fittest result is kept; but not where it has fewer cells
than the last frame's fittest, or far more wall than this frame shows, unless it has collapsed.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from cellpheno.arrays import Array
from cellpheno.fit.decode import LOOK_S
from cellpheno.fit.evidence import PIXEL_UM, View
from cellpheno.fit.partition import overlaps
from cellpheno.templates.fitness import Fit, assess, collapsed, partition
from cellpheno.templates.homes import Pose, strain_um
from cellpheno.templates.library import MetaTemplate
from cellpheno.templates.scene import Scene
from cellpheno.templates.shapes import Shape, of_kind

Fitter = Callable[[Sequence[Shape], Scene], list[Shape]]

# Misfits, in µm.
GOOD_UM = 2.0  # no fresh start is tried beside a fit this good
LOYALTY_UM = 1.0  # and one must be this much better to take over
MOST_LOYALTY_UM = 8.0  # or up to this much, if it would shift walls that the frame shows
MOST_UNSEEN = 0.5  # of a fit's walls; with more, they are the template's and not the frame's
# Cells trade up to this much area in `LOOK_S`. Beyond it, each `SHIFT_UM2` is a µm of misfit.
USUAL_SHIFT_UM2, SHIFT_UM2 = 100.0, 4.0
WALL_A_CELL_UM = 7.0  # a frame with less wall than this for each further cell is not tried afresh


@dataclass(frozen=True)
class Trial:
    fit: Fit
    cost_um: float  # its misfit, and its strain
    shifts_um: Sequence[float] = ()  # the price of coming from each template's fit, a view before


def search(
    views: Sequence[View],
    templates: Sequence[MetaTemplate],
    fitter: Fitter,
    given: tuple[MetaTemplate, list[Shape]] | None = None,
) -> Iterator[list[Trial]]:
    """For each view, the best fit of each template. One may be `given` its start in the first."""
    before: list[Trial] = []
    images: list[Array] = []  # of the cells of those
    searched_s, last_s, cells = -np.inf, 0.0, 1
    for view in views:
        scene, due = Scene(view.probs), view.time_s - searched_s >= LOOK_S
        pose, trials = Pose.of(np.concatenate(view.outlines)), []
        shift_um = partial(_shift_um, step_s=view.time_s - last_s)
        for index, template in enumerate(templates):
            homes = pose.homes(template)
            if not before:
                starts = [given[1]] if given and given[0] is template else homes
                trials.append(_best(starts, homes, scene, fitter))
                continue
            trial = _best([before[index].fit.shapes], homes, scene, fitter)
            walled = len(scene.wall_pixels) * PIXEL_UM >= WALL_A_CELL_UM * (template.cell_count - 1)
            wanted = walled and template.cell_count >= cells and trial.fit.misfit_um > GOOD_UM
            if due and (wanted or any(map(collapsed, of_kind(trial.fit.shapes, "cell")))):
                fresh, loyalty_um = _best(homes, homes, scene, fitter), LOYALTY_UM
                if trial.fit.unseen_wall < MOST_UNSEEN and template.cell_count == cells:
                    loyalty_um += shift_um(images[index], _image(fresh, scene))
                if fresh.cost_um + min(loyalty_um, MOST_LOYALTY_UM) < trial.cost_um:
                    trial = fresh
            trials.append(trial)
        earlier, images = images, [_image(trial, scene) for trial in trials]
        before = [
            replace(trial, shifts_um=[shift_um(old, new) for old in earlier])
            for trial, new in zip(trials, images, strict=True)
        ]
        searched_s, last_s = view.time_s if due else searched_s, view.time_s
        cells = templates[int(np.argmin([trial.cost_um for trial in trials]))].cell_count
        yield before


def _image(trial: Trial, scene: Scene) -> Array:
    return partition(of_kind(trial.fit.shapes, "cell"), scene)


def _shift_um(old: Array, new: Array, step_s: float) -> float:
    """The price of the area that each new cell has from any but its main source."""
    shared = overlaps(old, new)
    usual_um2 = USUAL_SHIFT_UM2 * np.sqrt(max(step_s / LOOK_S, 1))
    return float(max(shared.sum() - shared.max(0).sum() - usual_um2, 0) / SHIFT_UM2)


def search_afresh(template: MetaTemplate, scene: Scene, fitter: Fitter) -> Trial:
    """The best fit of a template to a frame that shows one egg, with no start given."""
    homes = Pose.of(scene.rim_pixels).homes(template)
    return _best(homes, homes, scene, fitter)


def _best(
    starts: Sequence[Sequence[Shape]], homes: list[list[Shape]], scene: Scene, fitter: Fitter
) -> Trial:
    fits = [assess(fitter(start, scene), scene) for start in starts]
    trials = [
        Trial(fit, fit.misfit_um + min(strain_um(fit.shapes, home) for home in homes))
        for fit in fits
    ]
    return min(trials, key=lambda trial: trial.cost_um)
