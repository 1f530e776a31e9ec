"""From a file to the reader of its format."""

from pathlib import Path

from cellpheno.errors import DataError
from cellpheno.formats.kinds import kind_of
from cellpheno.formats.movie import Selection
from cellpheno.formats.source import Source


def open_source(
    path: Path, selection: Selection | None = None, *, palette_indices: bool = False
) -> Source:
    """Read a file's header. Only the libraries of its own format are imported."""
    kind, selection = kind_of(path), selection or Selection()
    if selection.dataset is not None and kind != "HDF5":
        raise DataError(f"{path}: is {kind}, not HDF5. Leave out --dataset.")
    match kind:
        case "TIFF":
            from cellpheno.formats.tiff import open_tiff

            return open_tiff(path, selection.position)
        case "PNG" | "JPEG":
            from cellpheno.formats.still import open_still

            return open_still(path, kind, palette_indices=palette_indices)
        case "HDF5":
            from cellpheno.formats.hdf5 import open_hdf5

            return open_hdf5(path, selection)
        case "AVI" | "MOV":
            from cellpheno.formats.video import open_video

            return open_video(path, kind)
        case _:
            return _open_vendors(path, kind, selection.position)


def _open_vendors(path: Path, kind: str, position: int | None) -> Source:
    try:
        if kind == "ND2":
            from cellpheno.formats.nikon import open_nd2

            return open_nd2(path)
        if kind == "CZI":
            from cellpheno.formats.zeiss import open_czi

            return open_czi(path, position)
        from cellpheno.formats.leica import open_lif

        return open_lif(path, position)
    except ImportError as error:  # Not a UsageError, which would stop the rest of a batch.
        raise DataError(
            f"{path}: {kind} files need the vendor extra: pip install 'cellpheno[vendor]'"
        ) from error
