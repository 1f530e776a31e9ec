"""One sitting at the editor: its edits, and the way back through them."""

import threading
from dataclasses import replace
from typing import Any

from cellpheno.correct.edits import Edits
from cellpheno.editor.actions import Actions, Changes
from cellpheno.editor.board import Board, Fitted
from cellpheno.editor.desk import Desk
from cellpheno.editor.fitting import sketches
from cellpheno.errors import ContentError

Step = tuple[Changes, Any]  # and the frame to show with them


class Session:
    """Requests come on several threads. They read a board, which is replaced and never changed."""

    def __init__(self, desk: Desk) -> None:
        edits = Edits.of(desk.values())
        self.desk, self.revision, self.finished = desk, 0, False
        self.board = Board(Fitted(*desk.refit(edits), edits), edits, desk.frame_count)
        self._steps: dict[str, list[Step]] = {"undo": [], "redo": []}
        self._editing, self._refitting = threading.Lock(), threading.Lock()

    def state(self) -> dict[str, Any]:
        desk, times_s = self.desk, self.desk.calibration.times_s
        with self._editing:
            board, revision = self.board, self.revision
        return board.summary | {
            "revision": revision,
            "undo": bool(self._steps["undo"]),
            "redo": bool(self._steps["redo"]),
            "name": desk.name,
            "output": desk.output,
            "frames": desk.frame_count,
            "box": desk.box,
            "pixel_um": desk.grid.pixel_size_um,
            "times_s": None if times_s is None else times_s.tolist(),
            "templates": sketches(),
        }

    def act(self, action: str, /, revision: int | None = None, **details: Any) -> dict[str, Any]:
        """Do what the page asks, and tell it the new revision and which frame was changed."""
        if action == "refit":
            return self._refit()
        if action == "finish":
            self.finish()
            return {}
        with self._editing:
            if self.finished:
                raise ContentError("the editor has finished; start it again")
            if revision != self.revision:
                raise ContentError("another tab has changed this movie; look, and try again")
            if action in self._steps:
                if not self._steps[action]:
                    raise ContentError(f"there is nothing to {action}")
                changes, frame = self._steps[action][-1]
                self._steps["redo" if action == "undo" else "undo"].append(
                    self._save(changes, frame)
                )
                self._steps[action].pop()
            else:
                changes = Actions(self.desk, self.board).by_name()[action](**details)
                frame = details.get("to", details["frame"])
                self._steps = {
                    "undo": [*self._steps["undo"], self._save(changes, frame)],
                    "redo": [],
                }
            return {"revision": self.revision, "frame": frame}

    def _save(self, changes: Changes, frame: Any) -> Step:
        """Returns the step that takes these changes back."""
        before = self.desk.values()
        self.desk.save(changes)
        self.board = replace(self.board, edits=Edits.of(self.desk.values()))
        self.revision += 1
        return {key: before.get(key) for key in changes}, frame

    def _refit(self) -> dict[str, Any]:
        """It takes a moment, in which the person goes on drawing."""
        with self._refitting:
            edits = self.board.edits
            if edits is not self.board.fitted.edits and not self.finished:
                fitted = Fitted(*self.desk.refit(edits), edits)
                with self._editing:
                    self.board = replace(self.board, fitted=fitted)
        return {}

    def finish(self) -> None:
        with self._refitting, self._editing:
            if not self.finished:
                self.desk.finish()
                self.finished = True
