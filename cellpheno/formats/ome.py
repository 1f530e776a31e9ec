"""OME-TIFF's description of its images, which may span several files."""

import glob
import math
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from tifffile import TiffFile

from cellpheno.errors import DataError


def described_in(path: Path, tiff: TiffFile) -> Path | None:
    """The file that holds a TIFF's description, if the TIFF holds only pixels."""
    xml = tiff.ome_metadata or ""
    part = ElementTree.fromstring(xml).find("{*}BinaryOnly") if "BinaryOnly" in xml else None
    return None if part is None else path.with_name(Path(part.attrib["MetadataFile"]).name)


def is_companion(path: Path) -> bool:
    """Whether a description is in a file of XML alone."""
    return path.suffix.lower() in (".ome", ".xml")


def open_whole(path: Path, notes: list[str]) -> TiffFile:
    """A TIFF together with its description, without which its pages might be planes or channels."""
    with TiffFile(path) as tiff:
        holder = None if tiff.is_mmstack else described_in(path, tiff)
        lone = holder is not None and len(tiff.pages) == 1
    if holder is None:
        return TiffFile(path)
    if is_companion(holder) and holder.is_file():
        return TiffFile(path, omexml=holder.read_text("utf-8"))
    if lone:
        notes.append(f"is one image of the movie that {holder.name} describes")
        return TiffFile(path)
    if not holder.is_file():
        raise DataError(f"{path}: is a part of {holder.name}, which is missing. Put it beside it.")
    notes.append(f"is a part of {holder.name}; read the whole")
    return TiffFile(holder)


def whole_and_parts(path: Path) -> tuple[Path, set[Path]]:
    """The file by which to open a TIFF's movie, and the others that hold its images."""
    with TiffFile(path) as tiff:
        xml, holder, micro_manager = tiff.ome_metadata, described_in(path, tiff), tiff.is_mmstack
    prefix, marked, _ = path.name.partition("_MMStack")
    if micro_manager and marked:
        return path, set(path.parent.glob(f"{glob.escape(prefix)}_MMStack*.tif"))
    if holder is not None and holder.is_file():
        if is_companion(holder):
            xml = holder.read_text("utf-8")
        else:
            with TiffFile(holder) as tiff:
                path, xml = holder, tiff.ome_metadata
    elif holder is not None:
        return holder, set()  # Its parts come to one row, which says that it is missing.
    uuids = ElementTree.fromstring(xml).iterfind(".//{*}TiffData/{*}UUID") if xml else ()
    names = {uuid.get("FileName", path.name) for uuid in uuids}
    # A file that names only itself may have been renamed, and another given its old name.
    return path, {path.parent / name for name in names} if len(names) > 1 else set()


def most_images(tiff: TiffFile) -> int:
    """The most images that the description claims for a series."""
    every = ElementTree.fromstring(tiff.ome_metadata or "<OME/>").iterfind("{*}Image/{*}Pixels")
    return max((math.prod(int(p.get(f"Size{a}", 1)) for a in "TZC") for p in every), default=1)


def pixels_of(tiff: TiffFile, series: int = 0) -> Element:
    """The `Pixels` element of a series; an empty one if the file is not OME."""
    xml = tiff.ome_metadata
    images = ElementTree.fromstring(xml).findall("{*}Image") if xml else []
    if len(images) > 1 and tiff.series[0].kind == "ome" and len(images) != len(tiff.series):
        # tifffile leaves out the images that it finds no pixels for.
        images, series = [i for i in images if i.get("Name") == tiff.series[series].name], 0
        images = images if len(images) == 1 else []
    pixels = images[series].find("{*}Pixels") if series < len(images) else None
    return Element("Pixels") if pixels is None else pixels


def channel_names(pixels: Element) -> list[str]:
    """Each channel's name and kind of contrast."""
    keys = ("Name", "ContrastMethod", "IlluminationType")
    return [
        " ".join(dict.fromkeys(channel.attrib[key] for key in keys if key in channel.attrib))
        for channel in pixels.iterfind("{*}Channel")
    ]
