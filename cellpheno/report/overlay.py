"""Frames with the fit drawn on them: outlines, names, a clock and a scale bar."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from cellpheno import polygon
from cellpheno.arrays import Array
from cellpheno.calibration import Calibration
from cellpheno.fit.result import Embryo, Part, parts_by_frame
from cellpheno.grid import Grid
from cellpheno.morphology import depth, filled
from cellpheno.preprocess.contrast import for_display

PIXEL_UM = 0.1
LONGEST_SIDE = 1600
BAR_UM = 10
# From Okabe and Ito's palette, which colour-blind readers can tell apart.
COLOURS = {"cell": (240, 228, 66), "nucleus": (86, 180, 233), "spindle": (0, 200, 140)}
SHELL, WHITE, BLACK = (204, 121, 167), (255, 255, 255), (0, 0, 0)
FONT, SIZE = cv2.FONT_HERSHEY_SIMPLEX, 0.6
SUBPIXEL_BITS = 4


class Overlay:
    """Draws on working images, enlarged."""

    def __init__(
        self,
        embryos: Sequence[Embryo],
        grid: Grid,
        calibration: Calibration,
        longest_side: int = LONGEST_SIDE,
    ) -> None:
        self.embryos, self.calibration = embryos, calibration
        self.zoom = min(grid.scale_um / PIXEL_UM, longest_side / max(grid.shape))
        self.grid = replace(grid, step=grid.step / self.zoom, scale_um=grid.scale_um / self.zoom)
        self.parts = parts_by_frame(part for embryo in embryos for part in embryo.parts)

    def draw(self, frame: int, image: Array, notes: Sequence[str] = ()) -> Array:
        """An RGB picture. Any `notes` stand under the clock."""
        large = cv2.resize(image, None, fx=self.zoom, fy=self.zoom, interpolation=cv2.INTER_CUBIC)
        canvas = cv2.cvtColor(for_display(large), cv2.COLOR_GRAY2RGB)
        shown = [(n, e) for n, e in enumerate(self.embryos, start=1) if e.stages[frame]]
        for _, embryo in shown:
            self._outline(canvas, embryo.shell + embryo.drift[frame], SHELL)
        for part in (parts := self.parts.get(frame, [])):
            self._outline(canvas, part.outline, COLOURS[part.kind])
        for part in parts:
            if part.kind == "cell" or (part.kind == "nucleus" and part.name != part.parent):
                _write(canvas, part.name, self._place(part), COLOURS[part.kind], centred=True)
        for number, embryo in shown:
            tip = self.grid.from_source(embryo.poles[0] + embryo.drift[frame])
            mark = ("A" if embryo.anterior_cue else "") + (f" #{number}" * (len(self.embryos) > 1))
            _write(canvas, mark, tip, SHELL, centred=True)
        if len(shown) == 1:
            embryo = shown[0][1]
            remarks = dict.fromkeys([embryo.stages[frame], *embryo.frame_status[frame].split(";")])
            caption = ", ".join(word.replace("_", " ") for word in remarks if word != "ok")
            _write(canvas, caption, np.array([10, len(canvas) - 12]), WHITE)
        for line, text in enumerate([self._clock(frame), *notes], start=1):
            _write(canvas, text, np.array([10, 24 * line]), WHITE)
        if self.calibration.pixel_size_um is not None:
            self._bar(canvas, BAR_UM / self.calibration.pixel_size_um / self.grid.step)
        return canvas

    def _outline(self, canvas: Array, outline: Array, colour: tuple[int, int, int]) -> None:
        points = (self.grid.from_source(outline) * 2**SUBPIXEL_BITS).round().astype(np.int32)
        cv2.polylines(canvas, [points], True, colour, 2, cv2.LINE_AA, SUBPIXEL_BITS)

    def _place(self, part: Part) -> Array:
        """A nucleus is named at its centre, and a cell where it has most room."""
        if part.kind != "cell":
            return self.grid.from_source(polygon.centre(part.outline))
        shape = (self.grid.shape[0] // 4 + 1, self.grid.shape[1] // 4 + 1)

        def mask(parts: list[Part]) -> Array:
            return filled(
                [(self.grid.from_source(p.outline) / 4).astype("i4") for p in parts], shape
            )

        room = depth(mask([part]) & ~mask([p for p in self.parts[part.frame] if p.kind != "cell"]))
        return 4 * np.array(np.unravel_index(room.argmax(), shape)[::-1])

    def _clock(self, frame: int) -> str:
        if (times_s := self.calibration.times_s) is None:
            return f"frame {frame}"
        minutes, seconds = divmod(round(times_s[frame]), 60)
        return f"{minutes}:{seconds:02}  frame {frame}"

    def _bar(self, canvas: Array, length: float) -> None:
        right, bottom = canvas.shape[1] - 12, len(canvas) - 12
        canvas[bottom - 5 : bottom, right - round(length) : right] = WHITE
        _write(
            canvas, f"{BAR_UM} um", np.array([right - length / 2, bottom - 18]), WHITE, centred=True
        )


def _write(
    canvas: Array, text: str, at: Array, colour: tuple[int, int, int], *, centred: bool = False
) -> None:
    (width, height), _ = cv2.getTextSize(text, FONT, SIZE, 1)
    x, y = (at + np.array([-width / 2, height / 2]) * centred).round().astype(int).tolist()
    cv2.putText(canvas, text, (x + 1, y + 1), FONT, SIZE, BLACK, 1, cv2.LINE_AA)
    cv2.putText(canvas, text, (x, y), FONT, SIZE, colour, 1, cv2.LINE_AA)
