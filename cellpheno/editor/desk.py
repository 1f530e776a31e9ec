"""What the editor needs of a file."""

from collections.abc import Mapping
from typing import Any, Protocol

from cellpheno.arrays import Array
from cellpheno.calibration import Calibration
from cellpheno.correct.edits import Edits
from cellpheno.fit.result import Embryo
from cellpheno.grid import Grid
from cellpheno.table import Row


class Desk(Protocol):
    name: str
    output: str
    frame_count: int
    calibration: Calibration
    grid: Grid
    box: tuple[int, int, int, int]  # the source's pixels that a picture shows: x, y, width, height

    def values(self) -> dict[str, Any]:
        """The edits that stand, by key."""

    def save(self, changes: Mapping[str, Any]) -> None:
        """They are on the disk when it returns. None takes an edit back."""

    def picture(self, frame: int) -> bytes:
        """As JPEG."""

    def evidence(self, frame: int) -> tuple[Array, Grid]:
        """Class probabilities to fit a template to, and their grid."""

    def refit(self, edits: Edits) -> tuple[list[Embryo], list[Row], list[str]]:
        """The corrected embryos, their rows of the table, and the edits that none can take."""

    def finish(self) -> None:
        """Bring all of the file up to the edits."""
