"""ImageJ's regions of interest, each placed in a frame."""

import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

import numpy as np
from roifile import ROI_SUBTYPE, ROI_TYPE, ImagejRoi

from cellpheno.arrays import Array
from cellpheno.errors import DataError
from cellpheno.formats.faults import damaged, reading
from cellpheno.formats.kinds import files_in, is_hidden
from cellpheno.formats.roi_outlines import outlines_of
from cellpheno.formats.roi_pixels import fill, trace

_AREAS = {ROI_TYPE.POLYGON, ROI_TYPE.RECT, ROI_TYPE.OVAL, ROI_TYPE.FREEHAND, ROI_TYPE.TRACED}
_LINES = {ROI_TYPE.LINE, ROI_TYPE.POLYLINE, ROI_TYPE.FREELINE}
_ANNOTATIONS = {ROI_SUBTYPE.TEXT, ROI_SUBTYPE.ARROW, ROI_SUBTYPE.IMAGE}
_MAX_BYTES = 2**24  # A ROI of a million points is smaller.
_MAX_COORDINATE = 2**17  # ImageJ's own bounds have 16 bits.
_NAMED = 5


@dataclass(frozen=True)
class Roi:
    """An area (`closed`) or a line, in one frame, counted from 0."""

    name: str
    frame: int
    closed: bool
    outlines: list[Array] = field(repr=False, compare=False)

    def mask(self, shape: tuple[int, int]) -> Array:
        """ImageJ's own pixels of an area, or a line one pixel wide, in a frame of (Y, X)."""
        return (fill if self.closed else trace)(self.outlines, shape)


def read_rois(path: Path, frame_count: int) -> list[Roi]:
    """The ROIs of a `.roi` file, a `RoiSet.zip` or a folder, for a movie of `frame_count`."""
    with reading(path):
        stored = [_decode(path, stem, data) for stem, data in _contents(path)]
    if not stored:
        raise DataError(f"{path}: holds no ROI. Save them from ImageJ's ROI Manager.")

    def refuse(culprits: list[ImagejRoi], fault: str, remedy: str) -> None:
        if culprits:
            names = ", ".join(roi.name for roi in culprits[:_NAMED])
            more = f" and {len(culprits) - _NAMED} more" if len(culprits) > _NAMED else ""
            raise DataError(f"{path}: {fault}: {names}{more}. {remedy}")

    refuse(
        [r for r in stored if r.roitype not in _AREAS | _LINES or r.subtype in _ANNOTATIONS],
        "points, angles, arrows and text outline nothing",
        "Delete them in the ROI Manager.",
    )
    if frame_count > 1:
        refuse(
            [roi for roi in stored if _position(roi) < 1],
            "these ROIs are in no frame",
            "Give each a position under Properties in the ROI Manager.",
        )
        # A movie saved as the slices of a hyperstack would have all its ROIs put in frame 0.
        if {roi.t_position for roi in stored} == {1} and len({r.z_position for r in stored}) > 1:
            refuse(
                stored,
                "these ROIs are in different slices of the first frame",
                "If the slices are time, set their T positions in the ROI Manager.",
            )
    refuse(
        [roi for roi in stored if _position(roi) > frame_count],
        f"these ROIs lie past the end of the movie's {frame_count} frames",
        "Use the movie that they were drawn on.",
    )
    with reading(path):
        return [_placed(path, roi) for roi in stored]


def _contents(path: Path) -> Iterator[tuple[str, bytes]]:
    """The stem and bytes of each ROI file."""
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            for member in archive.infolist():  # Not by name, which two members may share.
                name = PurePosixPath(member.filename)
                if name.suffix.lower() == ".roi" and not is_hidden(name):
                    with archive.open(member) as packed:
                        yield name.stem, packed.read(_MAX_BYTES)
    else:
        for file in files_in(path, {".roi"}) if path.is_dir() else [path]:
            with file.open("rb") as plain:
                yield file.stem, plain.read(_MAX_BYTES)


def _decode(path: Path, stem: str, data: bytes) -> ImagejRoi:
    if not data.startswith(b"Iout"):
        raise DataError(
            f"{path}: {stem} is not an ImageJ ROI. "
            "Give a .roi file, a folder of them or a whole RoiSet.zip."
        )
    roi = ImagejRoi.frombytes(data)
    roi.name = roi.name or stem
    return roi


def _position(roi: ImagejRoi) -> int:
    """ImageJ's frame, from 1; 0 if there is none. A plain stack calls its frames slices."""
    return roi.t_position or roi.position or roi.z_position


def _placed(path: Path, roi: ImagejRoi) -> Roi:
    closed = roi.roitype in _AREAS
    outlines = outlines_of(roi, closed=closed)
    if not all(len(line) and (np.abs(line) < _MAX_COORDINATE).all() for line in outlines):
        raise damaged(path, f"{roi.name} has no usable outline")
    return Roi(roi.name, max(_position(roi) - 1, 0), closed, outlines)
