"""Drawn nuclei and spindles, joined to the fit's."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import count

import numpy as np

from cellpheno import polygon
from cellpheno.arrays import Array
from cellpheno.correct.replay import Frames, Setting, enclosed
from cellpheno.fit.evidence import PIXEL_UM, PIXEL_UM2, View
from cellpheno.fit.label_series import LabelSeries
from cellpheno.fit.nuclei import LOST_S, Sighting, Track, reach_um
from cellpheno.fit.result import Part
from cellpheno.morphology import contours, nearest_label

OTHER_FRAME_UM = 2.0  # what was fitted in the same frame has the better claim


def link(drawings: Frames, setting: Setting) -> None:
    """Give each drawn nucleus and spindle the label of the one that it continues, or a new one."""
    clock_s, paths = setting.embryo.clock_s, defaultdict[tuple[str, int], dict[int, Array]](dict)
    for part in setting.embryo.parts:
        if part.kind != "cell":
            paths[part.kind, part.label][part.frame] = polygon.centre(setting.local(part))
    fresh = count(max((label for _, label in paths), default=0) + 1)
    for frame in sorted(drawings):
        drawn = [part for part in drawings[frame] if part.kind != "cell"]
        centres, pairs = [polygon.centre(setting.local(part)) for part in drawn], []
        for (kind, label), path in paths.items():
            near = min(path, key=lambda other: abs(other - frame))
            elapsed_s = abs(clock_s[near] - clock_s[frame])
            for which, part in enumerate(drawn):
                moved_um = np.hypot(*(centres[which] - path[near])) * PIXEL_UM
                recent = elapsed_s <= LOST_S or abs(near - frame) == 1
                if part.kind == kind and recent and moved_um <= reach_um(elapsed_s):
                    pairs.append((moved_um + OTHER_FRAME_UM * (near != frame), label, which))
        for _, label, which in sorted(pairs):
            if not drawn[which].label and all(part.label != label for part in drawn):
                drawn[which].label = label
        for part, centre in zip(drawn, centres, strict=True):
            part.label = part.label or next(fresh)
            paths[part.kind, part.label][frame] = centre


def sight(part: Part, setting: Setting, index: int, labels: Array) -> Sighting:
    outline = setting.local(part)
    mask, centre = enclosed(outline, setting.shape), polygon.centre(outline)
    mask[tuple(outline[0].round().astype(int)[::-1])] |= not mask.any()
    held = labels[mask] if labels[mask].all() else nearest_label(labels, labels > 0)[mask]
    cell, area_um2 = int(np.bincount(held).argmax()), polygon.area(outline) * PIXEL_UM2
    return Sighting(index, cell, contours(mask)[0], centre, area_um2, carried=False)


def tracks_of(
    views: Sequence[View], frames: Frames, labels: LabelSeries, setting: Setting
) -> dict[str, dict[int, Track]]:
    """The nuclei and the spindles, by kind and label."""
    tracks: dict[str, dict[int, Track]] = {"nucleus": {}, "spindle": {}}
    for index, view in enumerate(views):
        for part in (part for part in frames[view.frame] if part.kind in tracks):
            track = tracks[part.kind].setdefault(part.label, Track())
            track.add(sight(part, setting, index, labels[index]))
    return tracks
