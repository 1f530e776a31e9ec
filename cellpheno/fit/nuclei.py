"""Find the nuclei of each frame, keep touching ones apart, and join them into tracks."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field

import cv2
import numpy as np

from cellpheno import classes
from cellpheno.arrays import Array
from cellpheno.fit.evidence import PIXEL_UM, PIXEL_UM2, View
from cellpheno.fit.label_series import LabelSeries
from cellpheno.morphology import contours, depth, filled

LEAST_AREA_UM2 = 5.0
LEAST_CORE_UM2 = 1.5
# Two nuclei pressed together keep their centres 1.5 radii apart; one oval nucleus has no such pair.
SECOND_DISC = (1.2, 0.7)  # its least distance and radius, in radii of the first
SLACK_UM = 4.0
FASTEST_UM_PER_S = 0.4  # the female pronucleus, just before the meeting
FURTHEST_UM = 18.0
LOST_S = 130.0  # how long a nucleus may stay out of focus
LEAST_LIFE_S = 100.0  # an aster passes for a nucleus for about a minute


@dataclass
class Sighting:
    """A nucleus in one view. Points are in that view's window."""

    index: int
    cell: int
    contour: Array
    centre: Array
    area_um2: float
    carried: bool  # whether only the view before set it apart from another

    @property
    def radius_um(self) -> float:
        return float(np.sqrt(self.area_um2 / np.pi))


@dataclass(eq=False)
class Track:
    sightings: list[Sighting] = field(default_factory=list)
    own: int = 0  # how many of them stand by themselves

    def add(self, sighting: Sighting) -> "Track":
        self.sightings.append(sighting)
        self.own += not sighting.carried
        return self

    @property
    def cell(self) -> int:
        """The cell that it spends most views in."""
        return int(np.bincount([each.cell for each in self.sightings]).argmax())


def track_nuclei(
    views: Sequence[View],
    labels: LabelSeries,
    dissolved: Sequence[set[int]],
    sight: Callable[[View, int, Array, list[Sighting]], Iterable[Sighting]] | None = None,
) -> list[Track]:
    """The lasting nuclei. `dissolved` has, for each view, the cells that can have none."""
    sight = sight or _sight
    tracks: list[Track] = []
    live: list[Track] = []
    for index, view in enumerate(views):
        cells = labels[index]
        live = [
            track
            for track in live
            if cells[tuple(track.sightings[-1].centre.round().astype(int)[::-1])]
            not in dissolved[index]
            and (
                track.sightings[-1].index == index - 1
                or view.time_s - views[track.sightings[-1].index].time_s <= LOST_S
            )
        ]
        before = [
            t.sightings[-1] for t in live if t.sightings[-1].index == index - 1 and _lasts(t, views)
        ]
        found = [s for s in sight(view, index, cells, before) if s.cell not in dissolved[index]]
        new = [Track().add(sighting) for sighting in _extend(live, found, views)]
        live += new
        tracks += new
    return [track for track in tracks if _lasts(track, views)]


def _sight(view: View, index: int, labels: Array, before: list[Sighting]) -> Iterator[Sighting]:
    nuclear = (view.p(classes.MEMBRANE, classes.NUCLEUS) > 0.5) & view.body
    for contour in contours(nuclear):
        x, y, width, height = cv2.boundingRect(contour)
        corner, box = np.array([x - 1, y - 1]), np.s_[y - 1 : y + height + 1, x - 1 : x + width + 1]
        blob = filled([contour - corner], (height + 2, width + 2))
        if blob.sum() * PIXEL_UM2 < LEAST_AREA_UM2:
            continue
        cores = blob & (view.probs[classes.NUCLEUS][box] >= classes.HALF)
        carried, discs = False, _discs(blob, cores)
        held = [s for s in before if cv2.pointPolygonTest(contour, s.centre.tolist(), False) > 0]
        if len(held) > len(discs) and blob.sum() * PIXEL_UM2 > 0.75 * sum(s.area_um2 for s in held):
            carried, centres = True, np.array([sighting.centre for sighting in held])
            centres += np.argwhere(blob).mean(0)[::-1] - centres.mean(0)
            discs = [
                (x, y, s.radius_um / PIXEL_UM) for (x, y), s in zip(centres, held, strict=True)
            ]
        rows, columns = np.indices(blob.shape)
        depths = [radius - np.hypot(columns - cx, rows - cy) for cx, cy, radius in discs]
        for number in range(len(discs)):
            own = blob & (np.argmax(depths, axis=0) == number)
            if (area_um2 := float(own.sum() * PIXEL_UM2)) >= LEAST_AREA_UM2:
                cell = int(np.bincount(labels[box][own]).argmax())
                centre = np.argwhere(own).mean(0)[::-1] + corner
                yield Sighting(index, cell, contours(own)[0] + corner, centre, area_um2, carried)


def _discs(blob: Array, cores: Array) -> list[tuple[float, float, float]]:
    """x, y and radius of a disc for each core that a membrane, or a waist, sets apart."""
    discs: list[tuple[float, float, float]] = []
    rows, columns = np.indices(blob.shape)
    for contour in contours(cores):
        core = filled([contour], blob.shape)
        if core.sum() * PIXEL_UM2 < LEAST_CORE_UM2:
            continue
        inside = depth(core)
        first = float(inside.max())
        while inside.max() >= SECOND_DISC[1] * first:
            y, x = np.argwhere(inside == inside.max())[0]
            discs.append((float(x), float(y), float(inside[y, x])))
            inside[np.hypot(columns - x, rows - y) < SECOND_DISC[0] * (first + 1)] = 0
    return discs


def reach_um(elapsed_s: float) -> float:
    """How far a nucleus may have moved."""
    return min(SLACK_UM + FASTEST_UM_PER_S * elapsed_s, FURTHEST_UM)


def _extend(live: list[Track], found: list[Sighting], views: Sequence[View]) -> list[Sighting]:
    """Add sightings to tracks, the likeliest pair first, and return those left over."""
    pairs = []
    for number, track in enumerate(live):
        last = track.sightings[-1]
        for which, sighting in enumerate(found):
            elapsed_s = views[sighting.index].time_s - views[last.index].time_s
            moved_um = np.hypot(*(sighting.centre - last.centre)) * PIXEL_UM
            if moved_um <= reach_um(elapsed_s) / (1 if sighting.cell == last.cell else 2):
                unlike_um = abs(sighting.radius_um - last.radius_um)
                pairs.append((moved_um + unlike_um + 1 / len(track.sightings), number, which))
    extended, taken = set(), set()
    for _, number, which in sorted(pairs):
        if number not in extended and which not in taken:
            live[number].add(found[which])
            extended.add(number)
            taken.add(which)
    return [sighting for which, sighting in enumerate(found) if which not in taken]


def _lasts(track: Track, views: Sequence[View]) -> bool:
    """Whether it is seen for long enough, or for as long as the movie allows."""
    first, last = track.sightings[0].index, track.sightings[-1].index
    if len(views) == 1:
        return True
    step_s = (views[-1].time_s - views[0].time_s) / (len(views) - 1)
    at_an_end = first == 0 or last == len(views) - 1
    needed_s = min(LEAST_LIFE_S / (2.5 if at_an_end else 1), len(views) * step_s)
    return track.own >= max(needed_s / step_s - 0.01, 2)
