"""One embryo's movie, small enough to travel in a page."""

import base64
from collections.abc import Callable
from typing import Any

import cv2
import numpy as np

from cellpheno import polygon
from cellpheno.arrays import Array, spread, window
from cellpheno.fit.result import Embryo
from cellpheno.grid import Grid
from cellpheno.preprocess.contrast import GREY, for_display

MOST_FRAMES = 150
MARGIN_UM = 4.0
QUALITY = 60
PARTS_OF_A_PIXEL = 4  # outlines travel as whole numbers
Player = dict[str, Any]


def player(embryo: Embryo, grid: Grid, picture: Callable[[int], Array]) -> Player:
    """Pictures that follow the egg, with the outlines and the nuclei's paths in their pixels."""
    shell, margin = grid.from_source(embryo.shell), MARGIN_UM / grid.scale_um
    home = np.floor(shell.min(0) - margin).astype(int)
    width, height = np.ceil(shell.max(0) + margin - home).astype(int).tolist()
    corners = home + (embryo.drift / grid.step).round().astype(int)
    marked = {event.frame for event in embryo.events if event.frame is not None}
    frames = sorted({*spread(len(embryo.stages), MOST_FRAMES), *marked})

    def local(points: Array, frame: int) -> list[int]:
        in_window = grid.from_source(points) - corners[frame] + 0.5
        return (in_window * PARTS_OF_A_PIXEL).round().astype(int).ravel().tolist()  # type: ignore[no-any-return]

    parts: dict[int, list[Any]] = {frame: [] for frame in frames}
    for part in (part for part in embryo.parts if part.frame in parts):
        centre = local(polygon.centre(part.outline), part.frame)
        parts[part.frame].append(
            [part.kind, part.name, centre, local(part.outline[::2], part.frame)]
        )
    return {
        "size": [width, height],
        "unit": PARTS_OF_A_PIXEL,
        "scale_um": grid.scale_um,
        "shell": local(embryo.shell, 0),
        "anterior": local(embryo.poles[0], 0) if embryo.anterior_cue else None,
        "frames": [
            {
                "frame": frame,
                "time_s": float(embryo.clock_s[frame]),
                "stage": embryo.stages[frame],
                "status": embryo.frame_status[frame],
                "parts": parts[frame],
                "jpeg": _jpeg(window(picture(frame), corners[frame], (height, width), GREY)),
            }
            for frame in frames
        ],
    }


def _jpeg(image: Array) -> str:
    coded = cv2.imencode(".jpg", for_display(image), [cv2.IMWRITE_JPEG_QUALITY, QUALITY])[1]
    return base64.b64encode(coded.tobytes()).decode()
