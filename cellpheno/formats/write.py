"""Exports for other tools, and telling them from files that are not ours to replace."""

import os
from collections.abc import Iterable
from contextlib import suppress
from itertools import chain
from pathlib import Path

import numpy as np
import tifffile
from numpy.typing import DTypeLike

from cellpheno.arrays import Array
from cellpheno.errors import DataError, UsageError
from cellpheno.formats.faults import reading, writing
from cellpheno.formats.ffmpeg import file_url, running
from cellpheno.formats.kinds import kind_of

SOFTWARE = "cellpheno"

# A video ends in a chunk that players skip. Editors drop it, whereas they would copy a tag.
_MARK = f"made by {SOFTWARE}.".encode()  # Of even length, as AVI's chunks are.
_TRAILERS = {
    "MOV": (8 + len(_MARK)).to_bytes(4, "big") + b"free" + _MARK,
    "AVI": b"JUNK" + len(_MARK).to_bytes(4, "little") + _MARK,
}
# QuickTime and browsers play only 4:2:0, and would guess its colours from the frame's size.
_H264 = (
    *("-c:v", "libx264", "-crf", "18", "-preset", "veryfast", "-pix_fmt", "yuv420p"),
    *("-colorspace", "smpte170m", "-movflags", "+faststart"),
)
_ENCODERS = {
    ".mp4": (*_H264, "-f", "mp4"),
    ".mov": (*_H264, "-f", "mov"),
    ".avi": ("-c:v", "mjpeg", "-q:v", "2", "-pix_fmt", "yuvj420p", "-f", "avi"),  # For ImageJ.
}


def write_label_tiff(
    path: Path,
    frames: Iterable[Array],
    *,
    shape: tuple[int, int, int],
    dtype: DTypeLike,
    pixel_size_um: float | None,
    interval_s: float | None,
    axes: str = "TYX",
    voxel_depth_um: float | None = None,
) -> None:
    """Stream frames to a calibrated ImageJ stack of `shape`, as uint8, uint16 or float32."""
    metadata: dict[str, str | float] = {"axes": axes}
    if pixel_size_um is not None:
        metadata["unit"] = "um"
        if voxel_depth_um is not None:
            metadata["spacing"] = voxel_depth_um
    if interval_s is not None:
        metadata["finterval"] = interval_s
    remaining = iter(frames)
    with writing(path):
        tifffile.imwrite(
            path,
            (_as_page(next(remaining, None), shape, dtype) for _ in range(shape[0])),
            shape=shape,
            dtype=dtype,
            imagej=True,
            compression="zlib",
            resolution=None if pixel_size_um is None else (1 / pixel_size_um,) * 2,
            metadata=metadata,
            software=SOFTWARE,
        )
    if next(remaining, None) is not None:
        raise ValueError(f"there are more frames than the shape {shape} holds")


def _as_page(frame: Array | None, shape: tuple[int, int, int], dtype: DTypeLike) -> Array:
    """A frame as `dtype`. Unchecked, label 257 would be written as label 1."""
    if frame is None or frame.shape != shape[1:]:
        raise ValueError(f"the frames do not make up the shape {shape}")
    page = frame.astype(dtype, copy=False)
    if not np.array_equal(page, frame):
        raise ValueError(f"labels from {frame.min()} to {frame.max()} do not fit in {page.dtype}")
    return page


def write_video(path: Path, frames: Iterable[Array], *, suffix: str, fps: float) -> None:
    """Stream RGB uint8 frames (Y, X, 3) to a video of the format that `suffix` names.

    An odd width or height gains a black column or row at the right or bottom.
    """
    encoder = _ENCODERS.get(suffix.lower())
    if encoder is None:
        raise UsageError(f"Videos are not written as {suffix}. Use {', '.join(_ENCODERS)}.")
    remaining = iter(frames)
    first = next(remaining, None)
    if first is None:
        raise DataError(f"{path}: there is no frame to write. Check the input.")
    height, width = first.shape[:2]
    padding = ((0, height % 2), (0, width % 2), (0, 0))
    arguments = (
        *("-f", "rawvideo", "-pix_fmt", "rgb24", "-framerate", str(fps)),
        *("-video_size", f"{width + width % 2}x{height + height % 2}", "-i", "pipe:"),
        *(*encoder, "-metadata", f"comment=made by {SOFTWARE}", "-xerror", "-y", file_url(path)),
    )
    with writing(path), running(*arguments) as ffmpeg:
        with suppress(BrokenPipeError):  # ffmpeg has stopped, and says why below.
            for frame in chain([first], remaining):
                if frame.shape != (height, width, 3) or frame.dtype != np.uint8:
                    raise ValueError("frames must be RGB uint8, all of one size")
                ffmpeg.stdin.write(np.pad(frame, padding).tobytes())
        if cause := ffmpeg.failure():
            raise OSError(cause)
        with path.open("ab") as file:
            file.write(_TRAILERS["AVI" if suffix.lower() == ".avi" else "MOV"])


def is_our_export(path: Path) -> bool:
    """Whether a writer here made the file. ImageJ leaves out the software tag when it saves."""
    with suppress(DataError), reading(path):
        kind = kind_of(path)
        if kind == "TIFF":
            with tifffile.TiffFile(path) as tiff:
                return tiff.pages.first.software == SOFTWARE
        if trailer := _TRAILERS.get(kind):
            with path.open("rb") as file:
                file.seek(-len(trailer), os.SEEK_END)
                return file.read() == trailer
    return False
