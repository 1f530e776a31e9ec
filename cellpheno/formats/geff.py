"""GEFF, the Graph Exchange File Format: a Zarr folder with a node for each object in each frame."""

from collections.abc import Sequence
from functools import reduce
from pathlib import Path

import numpy as np
from geff.core_io import write_arrays
from geff_spec import Axis, DisplayHint, GeffMetadata

from cellpheno import __version__, polygon
from cellpheno.calibration import Calibration
from cellpheno.fit.result import Embryo, with_reason
from cellpheno.formats.write import SOFTWARE
from cellpheno.measure.links import Node


def write_geff(
    folder: Path, nodes: Sequence[Node], embryos: Sequence[Embryo], calibration: Calibration
) -> None:
    """Places are in frames and source pixels. The axes' scales give seconds and µm, where known."""
    ids = {node: number for number, node in enumerate(nodes)}
    edges = [(ids[source], ids[node]) for node in nodes for source in node.sources]
    parts = [node.part for node in nodes]
    frames = np.array([part.frame for part in parts])
    x, y = np.transpose([polygon.centre(part.outline) for part in parts])
    columns = {
        "t": frames,
        "y": y,
        "x": x,
        "radius": np.sqrt([polygon.area(part.outline) / np.pi for part in parts]),
        "label": np.array([part.label for part in parts]),
        "embryo": np.array([node.embryo for node in nodes]),
        "name": np.array([part.name for part in parts]),
        "status": np.array([_status(embryos[node.embryo - 1], node.part.frame) for node in nodes]),
    }
    if calibration.times_s is not None:
        columns["time_s"] = calibration.times_s[frames].astype(float)
    even = np.array_equal(calibration.ticks, np.arange(len(calibration.ticks)))
    interval_s, size_um = calibration.interval_s if even else None, calibration.pixel_size_um
    seconds, micrometres = "second" if interval_s else None, "micrometer" if size_um else None
    metadata = GeffMetadata(
        directed=True,
        axes=[
            Axis(name="t", type="time", unit="frame", scale=interval_s, scaled_unit=seconds),
            Axis(name="y", type="space", unit="pixel", scale=size_um, scaled_unit=micrometres),
            Axis(name="x", type="space", unit="pixel", scale=size_um, scaled_unit=micrometres),
        ],
        node_props_metadata={},
        edge_props_metadata={},
        sphere="radius",
        display_hints=DisplayHint(display_horizontal="x", display_vertical="y", display_time="t"),
        extra={"software": SOFTWARE, "version": __version__},
    )
    write_arrays(
        folder,
        np.arange(len(nodes), dtype=np.uint64),
        {name: {"values": values, "missing": None} for name, values in columns.items()},
        np.array(edges, np.uint64).reshape(-1, 2),
        {},
        metadata,
        overwrite=True,  # the empty folder
    )


def _status(embryo: Embryo, frame: int) -> str:
    """The frame's reasons for doubt, and the embryo's."""
    return reduce(with_reason, embryo.flags, embryo.frame_status[frame])
