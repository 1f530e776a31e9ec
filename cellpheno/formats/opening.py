"""From a file to the reader of its format."""

from pathlib import Path

from cellpheno.formats.kinds import kind_of
from cellpheno.formats.source import Source


def open_source(path: Path, *, palette_indices: bool = False) -> Source:
    """Read a file's header. Only the libraries of its own format are imported."""
    match kind := kind_of(path):
        case "TIFF":
            from cellpheno.formats.tiff import open_tiff

            return open_tiff(path)
        case "PNG" | "JPEG":
            from cellpheno.formats.still import open_still

            return open_still(path, kind, palette_indices=palette_indices)
        case _:
            from cellpheno.formats.video import open_video

            return open_video(path, kind)
