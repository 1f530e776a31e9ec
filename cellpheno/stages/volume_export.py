"""A volume's stacks, as TIFF in the source's grid."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from cellpheno.arrays import Array, each_frame
from cellpheno.console import counted
from cellpheno.errors import ContentError
from cellpheno.formats.tiff_write import write_label_tiff
from cellpheno.store.container import checked
from cellpheno.store.movie import MovieFile
from cellpheno.store.volume import Restored

EXACT_IN_FLOAT32 = 2**24


def export_volume(volume: MovieFile, what: str, path: Path, *, ome: bool = False) -> None:
    """A ZYX stack. Objects are 16-bit or, as ImageJ has no wider integers, 32-bit float."""
    slices: Iterator[Array]
    if what == "classes":
        slices, dtype = map(Restored.of(volume).source_slice, range(volume.frame_count)), "u1"
    elif what in ("objects", "cells"):
        slices, count = each_frame(volume["objects"]), volume.attributes("objects")["last_label"]
        dtype = "u2" if count < 2**16 else "f4"
        if count > EXACT_IN_FLOAT32:
            raise ContentError("has more objects than ImageJ's TIFF can hold; read /objects itself")
    elif what in ("frames", "truth"):
        slices, dtype = each_frame(volume[what]), volume[what].dtype
        if dtype not in (np.uint8, np.uint16, np.float32):
            raise ContentError(f"its slices are {dtype}, which ImageJ's TIFF cannot hold")
    else:
        raise ContentError(f"is a volume, which has no {what}; give --what classes or objects")
    found = volume.attributes()
    write_label_tiff(
        path,
        counted(checked(slices), "export", volume.frame_count),
        shape=volume["frames"].shape,
        dtype=dtype,
        pixel_size_um=found.get("pixel_size_um"),
        interval_s=None,
        axes="ZYX",
        ome=ome,
        voxel_depth_um=found.get("voxel_depth_um"),
    )
