"""One embryo's course, read anew from its outlines, of which some may be drawn."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from cellpheno.arrays import Stack
from cellpheno.correct.descent import move_division, trace_exactly
from cellpheno.correct.events import Key, obey_drawings
from cellpheno.correct.replay import Frames, Setting, enclosed, of_kind, show
from cellpheno.correct.tracks import sight, tracks_of
from cellpheno.correct.walls import Walls, without_gaps
from cellpheno.fit.course import assemble
from cellpheno.fit.cycles import find_cycles
from cellpheno.fit.label_series import LabelSeries
from cellpheno.fit.names import name_mothers, name_nuclei
from cellpheno.fit.nuclei import Track
from cellpheno.fit.outlines import outline_cells
from cellpheno.fit.partition import on_body
from cellpheno.fit.polarity import Ruler
from cellpheno.fit.result import Part
from cellpheno.fit.shell import Shell

COVERED = 0.3  # of a fitted cell; with less of it drawn over, it was left out and not redrawn


class Draft:
    """`fitted` and `drawings` are parts by frame. An empty drawing leaves its frame out."""

    def __init__(self, setting: Setting, evidence: Stack, fitted: Frames, drawings: Frames) -> None:
        self.setting, self.fitted, self.drawings = setting, fitted, drawings
        # A cell that a drawing leaves out has not died, so the lineage still needs it.
        self.frames = {**fitted, **{f: self._completed(f) for f in drawings}}
        self.views = views = setting.views(evidence, fitted, self.frames, drawings)
        partitions, drawn = LabelSeries(), {}
        for index, view in enumerate(views):
            labels = show(view, setting.partition(self.frames[view.frame]))
            if view.frame in drawings:
                near = min(fitted, key=lambda frame: abs(frame - view.frame))
                drawn[index] = labels
                labels = without_gaps(on_body(setting.partition(fitted[near]), labels > 0))
            partitions.append(labels)
        self.walls = Walls(views, partitions)
        self.walls.draw(drawn)
        embryo, grid = setting.embryo, setting.grid
        drift = embryo.drift[[view.frame for view in views]] / grid.step
        self.ruler = Ruler(views, Shell(grid.from_source(embryo.shell), drift))
        self._read()

    def _completed(self, frame: int) -> list[Part]:
        if not (drawn := list(self.drawings[frame])):
            return []
        covered = self.setting.partition(drawn) > 0
        return drawn + [
            cell
            for cell in of_kind(self.fitted.get(frame, ()), "cell")
            if covered[enclosed(self.setting.local(cell), covered.shape)].mean() < COVERED
        ]

    def _read(self) -> None:
        views, walls, status = self.views, self.walls, self.setting.embryo.frame_status
        lineage, self.cells = trace_exactly(walls.partitions)
        faint, doubted = (
            {index for index, view in enumerate(views) if fault in status[view.frame]} - walls.drawn
            for fault in ("faint_wall", "low_confidence")
        )
        lineage.guessed = (faint - walls.changed) | walls.guessed
        self.tracks = tracks_of(views, self.frames, lineage.labels, self.setting)
        self.course = assemble(
            views, lineage, find_cycles(views, lineage), list(self.tracks["nucleus"].values())
        )
        self.course.doubted = frozenset(doubted)
        holders = {
            views[index].frame: [
                sight(part, self.setting, index, lineage.labels[index]).cell
                for part in self.drawings[views[index].frame]
            ]
            for index in walls.drawn
        }
        obey_drawings(self.course, {f: self.drawings[f] for f in holders}, holders)

    def index_of(self, frame: int | None) -> int | None:
        """The first view from a frame on."""
        frames = [view.frame for view in self.views]
        return None if frame is None else min(int(np.searchsorted(frames, frame)), len(frames) - 1)

    def move_division(self, key: Key, frame: int | None, names: Mapping[int, str]) -> None:
        """The cells follow where the fit has a wall to move."""
        _, cell, repeat = key
        lineage, index = self.course.lineage, self.index_of(frame)
        own = [each for each in self.course.mitoses if names[each.cell] == cell][repeat:]
        start = (own[0].division if own else 0) if own or not repeat else None
        for split in lineage.splits:
            if (names[split.mother], split.start) == (cell, start) and index != start:
                move_division(self.walls, lineage, split, index)
                self._read()

    def parts(self, names: dict[int, str], female: Track | None) -> list[Part]:
        """Named. A cell's label is its number in the lineage."""
        course, parts = self.course, []
        mothers = name_mothers(course.lineage, names)
        nuclei = name_nuclei(course.tracks, course.pronuclei, female, names)
        for index, view in enumerate(self.views):
            shown = self.drawings.get(view.frame, self.frames[view.frame])
            cells = self._reshaped(index) if index in self.walls.changed else of_kind(shown, "cell")
            for part, cell in zip(cells, self.cells[index][1:].tolist(), strict=False):
                parts.append(
                    replace(part, name=names[cell], label=cell, parent=mothers.get(cell, ""))
                )
            for part in (part for part in shown if part.kind != "cell"):
                track = self.tracks[part.kind][part.label]
                holder = next(each.cell for each in track.sightings if each.index == index)
                name = nuclei[track] if part.kind == "nucleus" else names[track.cell]
                ended = part.kind == "spindle" and holder != track.cell  # by a wall that was moved
                if not (ended and index in self.walls.changed):
                    parts.append(replace(part, name=name, parent=names[holder]))
        return parts

    def _reshaped(self, index: int) -> Sequence[Part]:
        """The cells of a view whose walls were changed. Those that are as they were are kept."""
        view, labels = self.views[index], self.walls.partitions[index]
        old = of_kind(self.fitted[view.frame], "cell")
        before, pieces = on_body(self.setting.partition(old), view.body), range(1, labels.max() + 1)
        cells = []
        for piece, points in zip(pieces, outline_cells(view, labels, list(pieces)), strict=True):
            was = before[labels == piece][0]
            outline = self.setting.grid.to_source(points + view.corner).astype(np.float32)
            same = np.array_equal(before == was, labels == piece)
            cells.append(old[was - 1] if same else replace(old[was - 1], outline=outline))
        return cells
