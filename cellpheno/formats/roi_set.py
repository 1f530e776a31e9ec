"""Write ImageJ's `RoiSet.zip`."""

import re
import zipfile
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from roifile import ROI_OPTIONS, ROI_TYPE, ImagejRoi

from cellpheno.errors import ContentError
from cellpheno.formats.faults import writing
from cellpheno.formats.roi_outlines import CLOSE, LINE, MOVE
from cellpheno.formats.rois import Roi
from cellpheno.formats.write import SOFTWARE


def write_rois(path: Path, rois: Iterable[Roi]) -> None:
    """Each name gains its frame, from 0. `read_rois` gives back the same outlines, in float32."""
    taken: Counter[str] = Counter()
    with writing(path), zipfile.ZipFile(path, "w") as archive:
        archive.comment = SOFTWARE.encode()
        for roi in rois:
            # The ROI Manager shows a member's name, and other tools make a file of it.
            name = re.sub(r"[^\w.+ -]|^\.", "_", f"{roi.name}-t{roi.frame:03}")
            taken[name] += 1
            name += f"-{taken[name]}" * (taken[name] > 1)
            data = _encoded(roi, name).tobytes()
            archive.writestr(zipfile.ZipInfo(f"{name}.roi"), data, zipfile.ZIP_DEFLATED)
    if not taken:
        raise ContentError("has nothing of this kind to outline")


def _encoded(roi: Roi, name: str) -> ImagejRoi:
    points = np.concatenate(roi.outlines).astype(np.float32)
    # Given a T as well, the ROI Manager would not find the frame in a movie of one channel.
    stored = ImagejRoi.frompoints(points, name=name, position=roi.frame)
    stored.roitype = ROI_TYPE.POLYGON if roi.closed else ROI_TYPE.POLYLINE
    stored.options = ROI_OPTIONS.SUB_PIXEL_RESOLUTION
    if len(roi.outlines) > 1:
        path = []
        for ring in roi.outlines:
            steps = np.column_stack([[MOVE] + [LINE] * (len(ring) - 1), ring])
            path += [*steps.ravel(), CLOSE]
        stored.roitype, stored.options = ROI_TYPE.RECT, ROI_OPTIONS.NONE
        stored.integer_coordinates = stored.subpixel_coordinates = None
        stored.multi_coordinates = np.array(path, np.float32)
        stored.n_coordinates, stored.shape_roi_size = 0, len(path)
    return stored
