"""Which images a TIFF really holds, and along which axes they are stacked."""

import math
import struct
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tifffile import TiffFile, TiffFrame, TiffPage

from cellpheno.formats.choices import choose_series
from cellpheno.formats.faults import damaged

Page = TiffPage | TiffFrame

_PADDING_BYTES = 16  # Writers align what follows an image to at most this.


@dataclass(frozen=True)
class Layout:
    """The stack that a header claims, and the images that are there.

    Attributes:
        axes: Letters and lengths, outermost first, of the stack and then of one image.
        pages: One an image; or the first alone, where the others follow it with no header.
        count: The number of images that are there.
        series: Which of the file's series this is, if it has several.
    """

    axes: list[tuple[str, int]]
    pages: Sequence[Page | None]
    count: int
    series: int | None = None


def find_layout(path: Path, tiff: TiffFile, position: int | None, notes: list[str]) -> Layout:
    """The stack of a TIFF, or the one at `position`. A file that was cut short is an error."""
    _check_last_page(path, tiff)
    if _belies_imagej_header(tiff):
        return _page_by_page(path, tiff)
    series = [one for one in tiff.series if not one.keyframe.is_reduced] or tiff.series
    first = series[0]
    # A writer that appends frame by frame leaves a series for each.
    appended = len(series) > 1 and all(
        one.kind == "shaped" and one.size == one.keyframe.size for one in series
    )
    if appended or first.kind in ("generic", "uniform"):
        return _page_by_page(path, tiff)
    names = [f"{one.name or 'unnamed'} {one.shape}" for one in series]
    chosen = series[choose_series(path, position, names, notes)]
    number = tiff.series.index(chosen) if len(series) > 1 else None
    axes = list(zip(chosen.axes, chosen.shape, strict=True))
    if chosen.is_truncated or (chosen.kind == "imagej" and chosen.dataoffset is not None):
        return Layout(axes, [chosen.keyframe], chosen.size // chosen.keyframe.size, number)
    pages = list(chosen)
    while pages[-1] is None:  # An acquisition that was stopped early.
        pages.pop()
    return Layout(axes, pages, len(pages), number)


def _check_last_page(path: Path, tiff: TiffFile) -> None:
    """A whole file's last page points nowhere. Where it points on, tifffile just stops."""
    position = tiff.pages.next_page_offset
    assert position is not None
    tiff.filehandle.seek(position)
    if struct.unpack(tiff.tiff.offsetformat, tiff.filehandle.read(tiff.tiff.offsetsize))[0]:
        raise damaged(path, f"it breaks off after page {len(tiff.pages)}")


def _imagej_axes(tiff: TiffFile) -> list[tuple[str, int]]:
    """The stack that an ImageJ header claims; one image if there is no such header."""
    imagej = tiff.imagej_metadata or {}
    keys = {"T": "frames", "Z": "slices", "C": "channels"}
    named = [(letter, imagej[key]) for letter, key in keys.items() if imagej.get(key, 1) > 1]
    return named or [("I", imagej.get("images", 1))]


def _belies_imagej_header(tiff: TiffFile) -> bool:
    """Whether the pages are not those claimed. tifffile would drop the rest, or fail."""
    if not tiff.is_imagej or tiff.is_ome or tiff.is_mmstack:
        return False
    claimed = dict(_imagej_axes(tiff))
    if len(tiff.pages) == 1 and tiff.pages.first.is_final and "I" not in claimed:
        return False  # tifffile finds the images that run on from a lone page, if an axis is named.
    return math.prod(claimed.values()) != len(tiff.pages)


def _page_by_page(path: Path, tiff: TiffFile) -> Layout:
    """The pages in file order, for a file with no description or one that it does not live up to.

    tifffile would group pages by their encoding, and would forget that the pages of an ImageJ
    file which is shorter than it claims still alternate between channels.
    """
    tiff.pages.useframes = False
    first = tiff.pages.first
    others = (page.aspage() for page in tiff.pages[1:])
    pages = [first, *(page for page in others if not page.is_reduced)]
    image = list(zip(first.axes, first.shape, strict=True))
    claimed = _imagej_axes(tiff)
    total = math.prod(length for _, length in claimed)
    if total <= len(pages) and len(claimed) == 1 and claimed[0][0] != "C":
        return Layout([("I", len(pages)), *image], pages, len(pages))
    if total < len(pages):  # Read as time, these pages would alternate between channels or planes.
        raise damaged(path, f"the header claims {total} images; {len(pages)} are there")
    count = len(pages) if len(pages) > 1 else _count_without_headers(path, first)
    return Layout([*claimed, *image] if count > 1 else image, pages, count)


def _count_without_headers(path: Path, page: TiffPage) -> int:
    """How many images run on from a lone page, as they do in an ImageJ stack of over 4 GB."""
    start = page.dataoffsets[0]
    if not page.is_final or any(tag.valueoffset > start for tag in page.tags.values()):
        return 1
    count, rest = divmod(page.parent.filehandle.size - start, page.nbytes)
    if rest > _PADDING_BYTES or not count:
        raise damaged(path, f"it breaks off in image {count}")
    return count
