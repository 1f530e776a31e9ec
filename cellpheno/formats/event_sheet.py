"""A sheet of true events."""

from pathlib import Path

from cellpheno.formats.sheet import read_sheet
from cellpheno.lineage import EVENTS, NAMES

COLUMNS = {name: (name,) for name in ("event", "cell", "frame", "earliest", "latest")}


def read_events(path: Path) -> dict[tuple[str, str], tuple[int, int]]:
    """For each event and cell, the earliest and the latest frame. A row with no frame is left."""
    spans, cells = {}, {name.lower(): name for name in NAMES}
    for line in read_sheet(path, COLUMNS, ("event", "cell")):
        event = line.text("event").lower().replace(" ", "_")
        if event not in EVENTS:
            raise line.error(f"{line.text('event')!r} is none of {', '.join(EVENTS)}")
        key = (event, cells.get(line.text("cell").lower(), line.text("cell")))
        frames = [
            f for name in ("frame", "earliest", "latest") if (f := line.value(name)) is not None
        ]
        if any(frame < 0 or frame % 1 for frame in frames):
            raise line.error("frames are whole numbers, from 0")
        if frames and key in spans:
            raise line.error(f"{' '.join(key)} is given twice; keep the first")
        if frames:
            spans[key] = (int(min(frames)), int(max(frames)))
    return spans
