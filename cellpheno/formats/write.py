"""Videos and pictures, and telling any of our exports from files that are not ours to replace."""

import os
import zipfile
from collections.abc import Iterable
from contextlib import suppress
from itertools import chain
from pathlib import Path

import numpy as np
import tifffile
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from cellpheno.arrays import Array
from cellpheno.errors import DataError, UsageError
from cellpheno.formats.faults import reading, writing
from cellpheno.formats.ffmpeg import file_url, running
from cellpheno.formats.kinds import kind_of

SOFTWARE = "cellpheno"
_PNG_LEVEL = 3  # The usual 6 takes over twice as long, to save a fourteenth.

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


def write_png(path: Path, picture: Array) -> None:
    text = PngInfo()
    text.add_text("Software", SOFTWARE)
    with writing(path):
        Image.fromarray(picture).save(path, "PNG", pnginfo=text, compress_level=_PNG_LEVEL)


def is_our_export(path: Path) -> bool:
    """Whether a writer here made the file. ImageJ leaves out the software tag when it saves."""
    with suppress(DataError), reading(path):
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                return archive.comment == SOFTWARE.encode()
        kind = kind_of(path)
        if kind == "PNG":
            with Image.open(path) as image:
                return image.info.get("Software") == SOFTWARE
        if kind == "TIFF":
            with tifffile.TiffFile(path) as tiff:
                return tiff.pages.first.software == SOFTWARE
        if trailer := _TRAILERS.get(kind):
            with path.open("rb") as file:
                file.seek(-len(trailer), os.SEEK_END)
                return file.read() == trailer
    return False
