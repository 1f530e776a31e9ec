"""What kind of file a path is: by its name when searching, by its first bytes when opening."""

import os
from pathlib import Path, PurePath

from cellpheno.errors import DataError
from cellpheno.formats.faults import reading

IMAGE_SUFFIXES = {".tif", ".tiff", ".btf", ".tf8", ".stk", ".png", ".jpg", ".jpeg"}
VIDEO_SUFFIXES = {".mov", ".qt", ".mp4", ".m4v", ".avi"}
VENDOR_SUFFIXES = {".nd2", ".czi", ".lif"}

WHAT_IS_READ = (
    "a TIFF, PNG, JPEG, MOV, MP4, AVI, ND2, CZI, LIF or HDF5 file, or a folder of numbered frames"
)

# Kind: the offset of its signature, and the forms that the signature takes.
_SIGNATURES = {
    "TIFF": (0, (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")),
    "PNG": (0, (b"\x89PNG",)),
    "JPEG": (0, (b"\xff\xd8\xff",)),
    "AVI": (8, (b"AVI ",)),
    "MOV": (4, (b"ftyp", b"moov", b"mdat", b"wide", b"free", b"skip", b"pnot")),  # and MP4
    "HDF5": (0, (b"\x89HDF",)),
    "ND2": (0, (b"\xda\xce\xbe\x0a",)),
    "CZI": (0, (b"ZISRAW",)),
    "LIF": (0, (b"\x70\0\0\0",)),
}
_NOT_READ = {
    b"\0\0\0\x0cjP  ": "JPEG 2000 or the old form of ND2, which Fiji can save as TIFF",
    b"PK\x03\x04": "a ZIP archive",
    b"Iout": "an ImageJ ROI",
}


def kind_of(path: Path) -> str:
    """A key of `_SIGNATURES`. Any other file is an error that says what it is."""
    with reading(path):
        if path.exists() and not path.is_file():
            raise DataError(f"{path}: is not a regular file. Save the movie to disk first.")
        with path.open("rb") as file:
            head = file.read(12)
    for kind, (offset, signatures) in _SIGNATURES.items():
        if head.startswith(signatures, offset):
            return kind
    unknown = "of no known format" if head else "empty"
    what = next((name for start, name in _NOT_READ.items() if head.startswith(start)), unknown)
    raise DataError(f"{path}: is {what}. Give {WHAT_IS_READ}.")


def is_hidden(path: PurePath) -> bool:
    """Whether an operating system put it there, such as `.DS_Store` or `._t1.tif`."""
    return path.name.startswith(".") or path.name == "__MACOSX"


def is_folder(path: Path) -> bool:
    return os.path.isdir(path)  # noqa: PTH112 (`Path.is_dir` raises where permission is lacking)


def entries(folder: Path) -> list[Path]:
    """What a folder holds, by name, less what is hidden."""
    with reading(folder):
        return sorted(path for path in folder.iterdir() if not is_hidden(path))


def files_in(folder: Path, suffixes: set[str]) -> list[Path]:
    """The files of a folder that have one of `suffixes`, in any letter case."""
    return [p for p in entries(folder) if p.suffix.lower() in suffixes and not p.is_dir()]
