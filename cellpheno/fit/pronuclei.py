"""The two pronuclei: when they appear and meet, and which of them travels."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from cellpheno.arrays import Array
from cellpheno.fit.evidence import PIXEL_UM
from cellpheno.fit.nuclei import LEAST_LIFE_S, Sighting, Track
from cellpheno.fit.series import between

TOUCH_UM = 1.0  # two envelopes closer than this cannot be told from touching
STAY_S = 60.0


@dataclass
class Pronuclei:
    """Times are view indices."""

    tracks: list[Track]  # all the nuclei of the one cell, before its first mitosis
    pair: tuple[Track, Track] | None  # the two that meet or, failing that, the two most seen
    touching: set[int]
    meeting: int | None  # None unless they were seen apart first
    appear: int | None


def find_pronuclei(tracks: Sequence[Track], zygote: range, times_s: Array) -> Pronuclei:
    """From all the tracks, and the views before the first mitosis."""
    early = [track for track in tracks if track.sightings[0].index in zygote]
    early.sort(key=lambda track: -sum(sighting.area_um2 for sighting in track.sightings))
    spans = [(track.sightings[0].index, track.sightings[-1].index) for track in early]
    appear = (
        min((a for a, b in spans if times_s[b] - times_s[a] >= LEAST_LIFE_S), default=0) or None
    )
    for pair in combinations(early, 2):
        touches = {
            a.index: _gap_um(a, b) <= TOUCH_UM for a, b in together(pair) if a.index in zygote
        }
        for index in (index for index, touch in touches.items() if touch):
            soon = between(times_s, index, 0, STAY_S)
            if np.mean([touches[i] for i in range(index, soon.stop) if i in touches]) > 0.5:
                recent = between(times_s, index, STAY_S, 0)
                seen_apart = any(i in touches for i in range(min(recent.start, index - 1), index))
                touching = {i for i, touch in touches.items() if touch and i >= index}
                return Pronuclei(early, pair, touching, index if seen_apart else None, appear)
    apart = next((pair for pair in combinations(early, 2) if together(pair)), None)
    return Pronuclei(early, apart, set(), None, appear)


def together(pair: tuple[Track, Track]) -> list[tuple[Sighting, Sighting]]:
    """The sightings of two nuclei in the views that show both."""
    second = {sighting.index: sighting for sighting in pair[1].sightings}
    return [(first, second[first.index]) for first in pair[0].sightings if first.index in second]


def _gap_um(first: Sighting, second: Sighting) -> float:
    apart = first.contour[:, None] - second.contour
    return (float(np.hypot(apart[..., 0], apart[..., 1]).min()) - 1) * PIXEL_UM
