"""What the values of a mask image mean. They are never guessed."""

import numpy as np

from cellpheno import classes
from cellpheno.arrays import Array
from cellpheno.errors import ContentError, UsageError
from cellpheno.labels.draw import Regions, boundary_of, draw_classes

MEANINGS = {name: index for index, name in enumerate(classes.NAMES)} | {
    "unlabelled": classes.UNLABELLED
}
OUR_VALUES = {value: value for value in MEANINGS.values()}


def parse_map(text: str) -> dict[int, int]:
    """The class of each mask value, from `0=outside,1=nucleus`."""
    mapping: dict[int, int] = {}
    for item in text.split(","):
        value, _, name = (part.strip().lower() for part in item.partition("="))
        if not value.isdecimal() or name not in MEANINGS or int(value) in mapping:
            raise UsageError(
                f"--map: cannot use {item!r}; give each value once, as VALUE=CLASS, "
                f"with CLASS among {', '.join(MEANINGS)}"
            )
        mapping[int(value)] = MEANINGS[name]
    return mapping


def from_values(mask: Array, mapping: dict[int, int], pixel_size_um: float) -> Array:
    """Classes by a map. Boundaries that it does not name are drawn inside the regions' edges."""
    given, known = np.zeros(mask.shape, np.uint8), np.zeros(mask.shape, bool)
    for value, meaning in mapping.items():
        given[own := mask == np.asarray(value)] = meaning
        known |= own
    if not known.all():
        unknown = int(mask[~known].min())
        raise ContentError(f"holds the value {unknown}, which has no class; add it to --map")
    # Unlabelled pixels count as more of the same, or their edge would be drawn as a boundary.
    cell = given != classes.OUTSIDE
    nucleus = (given == classes.MEMBRANE) | (given == classes.NUCLEUS)
    for boundary, region, within in (
        (classes.WALL, cell, classes.CYTOPLASM),
        (classes.MEMBRANE, nucleus | (given == classes.UNLABELLED), classes.NUCLEUS),
    ):
        if boundary not in mapping.values():
            given[boundary_of(region, pixel_size_um) & (given == within)] = boundary
    return given


def from_cells(mask: Array, pixel_size_um: float) -> Array:
    """Classes from an image that has a number for each cell, and 0 outside."""
    regions = Regions.empty(mask.shape)
    regions.cells = mask
    return draw_classes(regions, pixel_size_um)
