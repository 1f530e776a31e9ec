"""A picture of restored slices and of filters. It shows the data, so it is never committed."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from benchmarks.volume_work import Work
from cellpheno.store.models import read_model

COLUMNS, SIDE = 8, 250


def draw(work: Work, methods: list[str], filters: dict[str, str], path: Path) -> None:
    """Above, the test volume's middle slice by each method. Below, each filter's slices."""
    stacks = {"image": work.exported("test", "frames"), "truth": work.exported("test", "truth")}
    stacks |= {name: work.exported(f"{name}-test", "classes") for name in methods}
    objects = work.exported("unet3d-watershed", "objects")
    stacks["objects"] = np.random.default_rng(0).random((objects.max() + 1, 3))[objects]
    figure = Figure((2.2 * COLUMNS, 8.5), layout="constrained")
    above, below = figure.subfigures(2, 1, squeeze=False, height_ratios=(3, 2))[:, 0]
    panels = above.subplots(-(-len(stacks) // COLUMNS), COLUMNS).ravel()
    for axes, (name, stack) in zip(panels, stacks.items(), strict=False):
        top = None if name == "image" else 1
        axes.imshow(stack[len(stack) // 2, :SIDE, :SIDE], "gray", vmin=0, vmax=top)
        axes.set(title=name, xticks=[], yticks=[])
    for axes in panels[len(stacks) :]:
        axes.remove()
    for axes, (name, kind) in zip(below.subplots(2, 3).ravel(), filters.items(), strict=True):
        weights = read_model(work.folder / f"{name}.h5", kind).weights
        cube = weights["filter"] if "filter" in weights else weights["layers.0.weight"][0, 0]
        most = np.abs(cube).max() or 1
        axes.imshow(np.hstack(list(cube)), "RdBu_r", vmin=-most, vmax=most)
        axes.set(title=f"{name}: slices of the filter, red up to {most:.2g}", xticks=[], yticks=[])
    figure.savefig(path)
