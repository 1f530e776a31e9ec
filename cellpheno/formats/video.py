"""MOV, MP4 and AVI files: each stored frame once. Their playback rate is never the clock."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import IO

import numpy as np

from cellpheno.arrays import Array
from cellpheno.formats.calibration import check_square
from cellpheno.formats.faults import check_size, damaged, reading
from cellpheno.formats.ffmpeg import file_url, running
from cellpheno.formats.source import Source

# Naming the demuxer keeps ffmpeg from playlists. An edit list would hide or repeat stored frames.
_DEMUXERS = {"AVI": ("-f", "avi"), "MOV": ("-f", "mov", "-ignore_editlist", "1")}
# Made grey directly, a palette loses levels. Offered these, ffmpeg takes it through RGB instead.
_ON_THE_WAY = "format=gray|gray16be|rgb24|rgb48be|yuv420p|yuv422p|yuv444p|yuvj420p|yuvj422p"
_UNEVEN = 1.5  # A frame shown this many times as long as most may stand for a dropped one.


def open_video(path: Path, kind: str) -> Source:
    """Count a video's frames, without decoding them."""
    source = (
        *("-xerror", "-protocol_whitelist", "file", "-noautorotate", *_DEMUXERS[kind]),
        *("-i", file_url(path), "-map", "0:V:0"),
    )
    with reading(path):
        _check_whole(path, kind)
        height, width, times = _list_frames(path, source)
    durations = np.diff(times)
    notes = []
    if len(durations) and durations.max() > _UNEVEN * np.median(durations):
        notes.append("the frames play for uneven times; they are taken as one interval apart")

    def read(numbers: Sequence[int]) -> Iterator[Array]:
        wanted = set(numbers)
        # ffmpeg would rescale a frame of another size in silence. A crop to no width stops it.
        same_size = f"crop=w='iw*eq(iw,{width})*eq(ih,{height})':exact=1"
        filters = f"{same_size},{_ON_THE_WAY},scale"
        output = ("-vf", filters, "-fps_mode", "passthrough", "-c:v", "pgm", "-f", "image2pipe")
        with reading(path), running(*source, *output, "pipe:") as ffmpeg:
            for number in range(numbers[-1] + 1):
                frame = _next_pgm(ffmpeg.stdout)
                if frame is None:
                    cause = ffmpeg.failure() or f"only {number} of {len(times)} frames decode"
                    resized = "non positive size" in cause
                    raise damaged(path, "its frames change size" if resized else cause)
                if number in wanted:
                    yield frame

    return Source(path, "T", (len(times),), "YX", (height, width), read, notes=notes)


def _check_whole(path: Path, kind: str) -> None:
    """Refuse a file that is shorter than its outermost chunks say. ffmpeg reads what there is."""
    size = path.stat().st_size
    position = 0
    with path.open("rb") as file:
        while position + 8 <= size:
            file.seek(position)
            head = file.read(16)
            if kind == "AVI":
                name, length = head[:4], 8 + int.from_bytes(head[4:8], "little")
            else:
                name, length = head[4:8], int.from_bytes(head[:4])
                length = int.from_bytes(head[8:]) if length == 1 else length
            if length < 8 or not name.isalnum():  # It runs to the end, or the rest is padding.
                return
            position += length
    if position > size:
        raise damaged(path, f"it has {size:,} of at least {position:,} bytes")


def _list_frames(path: Path, source: Sequence[str]) -> tuple[int, int, list[int]]:
    """The height and width, and the decoding time of each stored frame."""
    with running(*source, "-c", "copy", "-f", "framecrc", "pipe:") as ffmpeg:
        listing = ffmpeg.stdout.read().decode()
        if cause := ffmpeg.failure():
            raise damaged(path, "it has no video" if "matches no streams" in cause else cause)
    times = [int(time) for time in re.findall(r"^0, *(-?\d+),", listing, re.MULTILINE)]
    size = re.search(r"#dimensions 0: (\d+)x(\d+)\s+#sar 0: (\d+)/(\d+)", listing)
    if size is None or not times:
        raise damaged(path, "it has no frame")
    width, height, pixel_width, pixel_height = map(int, size.groups())
    check_size(path, height, width, len(times))
    if pixel_width:
        check_square(path, pixel_width, pixel_height)
    return height, width, times


def _next_pgm(stream: IO[bytes]) -> Array | None:
    """One grey image, of 8 or 16 bits as the video is; None if the stream ends first."""
    header = b"".join(stream.readline() for _ in range(3)).split()
    if len(header) < 4:
        return None
    width, height, white = map(int, header[1:])
    dtype = np.dtype("u1" if white < 256 else ">u2")
    size = width * height * dtype.itemsize
    data = stream.read(size)
    return np.frombuffer(data, dtype).reshape(height, width) if len(data) == size else None
