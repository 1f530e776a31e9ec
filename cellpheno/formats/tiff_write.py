"""Write a stack as ImageJ's TIFF, or as OME-TIFF."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import tifffile
from numpy.typing import DTypeLike

from cellpheno.arrays import Array
from cellpheno.formats.faults import writing
from cellpheno.formats.write import SOFTWARE

_PLAIN_TIFF_BYTES = 2**32 - 2**28  # Less room for the headers.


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
    palette: Array | None = None,
    ome: bool = False,
    times_s: Array | None = None,
) -> None:
    """Stream frames to a calibrated stack of `shape`: ImageJ's, or with `ome` an OME-TIFF.

    ImageJ's holds uint8, uint16 or float32, and has no room for each frame's own time.
    """
    metadata: dict[str, Any] = {"axes": axes}
    if ome:
        metadata |= _ome_fields(pixel_size_um, voxel_depth_um, interval_s, times_s)
    else:
        metadata |= _imagej_fields(pixel_size_um, voxel_depth_um, interval_s)
    if np.dtype(dtype) != np.uint8 and (ome or np.dtype(dtype) != np.uint16):
        palette = None  # TIFF would need 65,536 colours on every page; ImageJ stretches 256
    elif palette is not None and not ome:
        metadata |= {"min": 0, "max": palette.shape[1] - 1}
    remaining, unit_um = iter(frames), 1e4 if ome else 1
    with writing(path):
        tifffile.imwrite(
            path,
            (_as_page(next(remaining, None), shape, dtype) for _ in range(shape[0])),
            shape=shape,
            dtype=dtype,
            imagej=not ome,
            ome=ome,
            bigtiff=ome and int(np.prod(shape)) * np.dtype(dtype).itemsize > _PLAIN_TIFF_BYTES,
            photometric="palette" if palette is not None and ome else "minisblack" if ome else None,
            colormap=palette,
            compression="zlib",
            resolution=(unit_um / pixel_size_um,) * 2 if pixel_size_um else None,
            resolutionunit="centimeter" if ome and pixel_size_um else None,
            metadata=metadata,
            software=SOFTWARE,
        )
    if next(remaining, None) is not None:
        raise ValueError(f"there are more frames than the shape {shape} holds")


def _imagej_fields(
    pixel_size_um: float | None, depth_um: float | None, interval_s: float | None
) -> dict[str, Any]:
    fields = {"unit": "um", "spacing": depth_um} if pixel_size_um else {}
    return _known(fields | {"finterval": interval_s})


def _ome_fields(
    pixel_size_um: float | None,
    depth_um: float | None,
    interval_s: float | None,
    times_s: Array | None,
) -> dict[str, Any]:
    """OME's default units are µm and seconds."""
    sizes = {
        "PhysicalSizeX": pixel_size_um,
        "PhysicalSizeY": pixel_size_um,
        "PhysicalSizeZ": depth_um,
    }
    planes = None if times_s is None else {"DeltaT": times_s.tolist()}
    return _known(sizes | {"TimeIncrement": interval_s, "Plane": planes, "Creator": SOFTWARE})


def _known(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}


def _as_page(frame: Array | None, shape: tuple[int, int, int], dtype: DTypeLike) -> Array:
    """A frame as `dtype`. Unchecked, label 257 would be written as label 1."""
    if frame is None or frame.shape != shape[1:]:
        raise ValueError(f"the frames do not make up the shape {shape}")
    page = frame.astype(dtype, copy=False)
    if not np.array_equal(page, frame, equal_nan=page.dtype.kind == "f"):
        raise ValueError(f"labels from {frame.min()} to {frame.max()} do not fit in {page.dtype}")
    return page
