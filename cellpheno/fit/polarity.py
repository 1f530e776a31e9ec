"""Which end is the anterior. Cues that do not depend on the first division come first."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from cellpheno import polygon
from cellpheno.arrays import Array, spread
from cellpheno.fit.evidence import PIXEL_UM, View
from cellpheno.fit.lineage import Lineage
from cellpheno.fit.nuclei import Sighting, Track
from cellpheno.fit.pronuclei import Pronuclei, together
from cellpheno.fit.series import BRIEF_S
from cellpheno.fit.shell import SAMPLES, Pictures, Shell
from cellpheno.morphology import centroid, erode, filled, smooth

LEAST_TRAVEL_UM = 4.0
OFF_CENTRE_UM = 3.0
UNEQUAL = 0.54  # AB's share is 0.58 ± 0.01, and 0.51 ± 0.03 where the spindle stays central
POLAR_CONTRAST = 12.0  # grey levels of the working image, in which a granule has 16
POLAR_RATIO = 2.5
POLAR_CAP = 0.75  # of the half-length: a polar body lies beyond this


@dataclass
class Ruler:
    """Places along the egg's long axis, in µm from its middle, with the drift taken out."""

    views: Sequence[View]
    shell: Shell

    def __post_init__(self) -> None:
        poles = self.shell.poles
        self.middle, self.axis = poles.mean(0), polygon.long_axis(self.shell.outline)

    def along_um(self, index: int, point: Array) -> float:
        at_rest = point + self.views[index].corner - self.shell.drift[index]
        return float((at_rest - self.middle) @ self.axis * PIXEL_UM)

    def of_nucleus(self, sighting: Sighting) -> float:
        return self.along_um(sighting.index, sighting.centre)

    def of_cells(self, lineage: Lineage, index: int, cells: list[int]) -> float:
        return self.along_um(index, centroid(np.isin(lineage.labels[index], cells)))


def by_pronuclei(pronuclei: Pronuclei, ruler: Ruler) -> tuple[float, Track | None]:
    """The side of the anterior, or 0; and the female, where her travel shows it.

    The male pronucleus forms at the posterior. The female comes to him, and then the pair moves
    to the middle.
    """
    if pronuclei.pair is None:
        return 0, None
    met = min(pronuclei.touching, default=len(ruler.views))
    # After a long step, the first touch is seen well on the way back to the middle.
    if (
        0 < met < len(ruler.views)
        and ruler.views[met].time_s - ruler.views[met - 1].time_s > BRIEF_S
    ):
        met -= 1
    paths = [[ruler.of_nucleus(s) for s in t.sightings if s.index <= met] for t in pronuclei.pair]
    if min(map(len, paths)) > 1:
        ends = np.array([[np.median(path[: 1 + 2 * (len(path) > 5)]), path[-1]] for path in paths])
        travel = ends[:, 1] - ends[:, 0]
        female = int(np.abs(travel).argmax())
        male, heading = 1 - female, np.sign(travel[female])
        if (
            abs(travel[female]) - abs(travel[male]) >= LEAST_TRAVEL_UM
            and heading * ends[male, 0] >= OFF_CENTRE_UM
        ):
            return -heading, pronuclei.pair[female]
    pair = [
        (ruler.of_nucleus(a) + ruler.of_nucleus(b)) / 2
        for a, b in together(pronuclei.pair)
        if a.index in pronuclei.touching
    ]
    if pair and abs(pair[0]) - abs(pair[-1]) >= OFF_CENTRE_UM:
        return -np.sign(pair[0]), None
    return 0, None


def by_polar_body(ruler: Ruler, pictures: Pictures) -> float:
    """The side that has a lump between the cells and the shell, if only one does; else 0."""
    views, shell = ruler.views, ruler.shell
    shape = views[0].body.shape
    points = np.moveaxis(np.indices(shape)[::-1], 0, -1) + views[0].corner
    total, count = np.zeros((2, *shape))
    for index in spread(len(views), SAMPLES):
        view, moved = views[index], shell.drift[index]
        shift = np.column_stack([np.eye(2), view.corner - views[0].corner - moved])
        clear = erode(cv2.warpAffine(view.body.view(np.uint8), shift, shape[::-1]) == 0, 1)
        total += _lumpiness(pictures.at(view.frame, points + moved)) * clear
        count += clear
    inside = filled([(shell.outline - views[0].corner).round().astype(np.int32)], shape)
    lumps = total / np.maximum(count, 1) * (inside & (count >= min(3, len(views))))
    along = (points - ruler.middle) @ ruler.axis / (polygon.extent(shell.outline, ruler.axis) / 2)
    low, high = (lumps[side * along > POLAR_CAP].max(initial=0) for side in (-1, 1))
    if max(low, high) < max(POLAR_CONTRAST, POLAR_RATIO * min(low, high)):
        return 0
    return float(np.sign(high - low))


def _lumpiness(image: Array) -> Array:
    """The lesser curvature of the image: high on a spot, and nil on a line such as the shell."""
    soft = smooth(image, 1.0)
    xx, yy, xy = (cv2.Sobel(soft, -1, *order) for order in ((2, 0), (0, 2), (1, 1)))
    lesser: Array = np.maximum(np.abs(xx + yy) - np.hypot(xx - yy, 2 * xy), 0) / 2
    return lesser


def by_larger_cell(lineage: Lineage, ruler: Ruler) -> float:
    """The side of the first division's larger daughter, if one clearly is; else 0."""
    if (split := lineage.first_division) is None:
        return 0
    families = [lineage.family(daughter) for daughter in split.daughters]
    span = range(split.start, split.end or len(lineage.labels))
    whole = [index for index in span if not ruler.views[index].cut]
    if not (sampled := [whole[index] for index in spread(len(whole), SAMPLES)]):
        return 0
    areas = np.array([[np.isin(lineage.labels[i], f).sum() for f in families] for i in sampled])
    shares = np.median(areas / areas.sum(1, keepdims=True), axis=0)
    place_um = ruler.of_cells(lineage, split.start, families[shares.argmax()])
    return np.sign(place_um) if shares.max() >= UNEQUAL and abs(place_um) >= OFF_CENTRE_UM else 0
