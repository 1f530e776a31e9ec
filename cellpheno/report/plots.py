"""Pictures of a network: its learning curves and its feature maps."""

from collections.abc import Mapping, Sequence

from matplotlib.figure import Figure

from cellpheno import classes
from cellpheno.arrays import Array
from cellpheno.table import Row

MOST_MAPS = 8  # of a layer


def curves_figure(rows: Sequence[Row]) -> Figure:
    """The error over all pixels, beside that of each class on the training frames."""
    figure = Figure((10, 4), layout="constrained")
    overall, by_class = figure.subplots(1, 2)
    lines = [
        (overall, "training", "equalised_error", "training, equalised"),
        *((overall, frames, "error", frames) for frames in ("training", "test")),
        *((by_class, "training", f"{name}_error", name) for name in classes.NAMES),
    ]
    for axes, frames, column, title in lines:
        points = [(row["step"], 100 * row[column]) for row in rows if row["frames"] == frames]
        if any(error >= 0 for _, error in points):
            axes.plot(*zip(*points, strict=True), ".-", label=title)
    for axes, title in ((overall, "All pixels"), (by_class, "Each class, in training")):
        axes.set(title=title, xlabel="Step", ylabel="Error, %", ylim=(0, None))
        axes.legend()
    return figure


def maps_figure(image: Array, maps: Mapping[str, Array], probs: Array) -> Figure:
    """A row a layer, from the working image down to the classes."""
    rows = {"Image": image[None], **maps, "Output": probs}
    height = 1.6 * image.shape[0] / image.shape[1]
    figure = Figure((1.6 * MOST_MAPS, (height + 0.1) * len(rows)), layout="constrained")
    grid = figure.add_gridspec(len(rows), MOST_MAPS)
    for row, (name, layer) in enumerate(rows.items()):
        for column, plane in enumerate(layer[:MOST_MAPS]):
            axes = figure.add_subplot(grid[row, column], xticks=[], yticks=[])
            axes.imshow(plane, "gray", vmax=255 if layer is probs else None)
            axes.set_ylabel("" if column else f"{name} ({len(layer)})")
            axes.set_xlabel(classes.NAMES[column] if layer is probs else "")
    return figure
