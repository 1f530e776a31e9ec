"""The Cell Tracking Challenge's result folder: a mask a frame, and `res_track.txt`.

A track is a line `label first last parent`. It has no gap and one parent at most, so an object
that comes back, or that two others have joined to make, starts a new track.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import numpy as np

from cellpheno.arrays import Array
from cellpheno.errors import ContentError
from cellpheno.formats.tiff_write import write_label_tiff
from cellpheno.measure.links import Node
from cellpheno.overlap import numbers_in

MOST_LABEL = 2**16 - 1


@dataclass
class _Track:
    label: int
    first: int
    last: int
    parent: int


def write_ctc(
    folder: Path,
    images: Iterable[Array],
    nodes: Sequence[Node],
    *,
    frame_count: int,
    pixel_size_um: float | None,
) -> None:
    """From the nodes' label images. An object's first track keeps its label."""
    by_frame = defaultdict(list)
    for node in nodes:
        by_frame[node.part.frame].append(node)
    spare = count(max(node.part.label for node in nodes) + 1)
    tracks: dict[int, _Track] = {}
    track_of: dict[Node, _Track | None] = {}  # of a node with no pixel, its source's
    digits = max(len(str(frame_count - 1)), 3)
    for frame, image in enumerate(images):
        shown, values = numbers_in(image), {}
        for node in by_frame[frame]:
            own, source = node.part.label, node.sources[0] if len(node.sources) == 1 else None
            track = track_of[node] = track_of[source] if source else None
            if own not in shown:
                continue
            if not (track and source and source.part.label == own and track.last == frame - 1):
                label = next(spare) if own in tracks else own
                if label > MOST_LABEL:
                    raise ContentError("has more tracks than 16 bits can number; export a .geff")
                track = _Track(label, frame, frame, track.label if track else 0)
                tracks[label] = track_of[node] = track
            track.last, values[own] = frame, track.label
        table = np.zeros(MOST_LABEL + 1, np.uint16)
        table[list(values)] = list(values.values())
        write_label_tiff(
            folder / f"mask{frame:0{digits}}.tif",
            [table.take(image)],
            shape=(1, image.shape[0], image.shape[1]),
            dtype=np.uint16,
            pixel_size_um=pixel_size_um,
            interval_s=None,
        )
    lines = (f"{t.label} {t.first} {t.last} {t.parent}\n" for _, t in sorted(tracks.items()))
    (folder / "res_track.txt").write_text("".join(lines), "ascii")
