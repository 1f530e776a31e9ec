"""Where each dialect of TIFF keeps its pixel size and interval."""

from dataclasses import replace

from tifffile import TiffFile, TiffPage

from cellpheno.formats.calibration import Duration, Length, from_resolution

_RESOLUTION_UNITS = {2: "inch", 3: "cm", 4: "mm", 5: "um"}


def stated_pixel(tiff: TiffFile, page: TiffPage, ome: dict[str, str]) -> Length | None:
    """The pixel by the dialect's own metadata, and otherwise by the resolution tags."""
    if x := ome.get("PhysicalSizeX"):
        unit = ome.get("PhysicalSizeXUnit", "um")
        depth = float(ome.get("PhysicalSizeZ", 0)), ome.get("PhysicalSizeZUnit", "um")
        if y := ome.get("PhysicalSizeY"):
            return Length(float(x), float(y), unit, ome.get("PhysicalSizeYUnit", "um"), *depth)
        return Length(float(x), float(x), unit, unit, *depth)

    plane = (tiff.metaseries_metadata or {}).get("PlaneInfo", {})
    if plane.get("spatial-calibration-state"):
        unit = plane["spatial-calibration-units"]
        return Length(plane["spatial-calibration-x"], plane["spatial-calibration-y"], unit, unit)

    stk = tiff.stk_metadata or {}
    if stk.get("SpatialCalibration"):
        unit = stk.get("CalibrationUnits", "")
        return Length(stk["XCalibration"], stk["YCalibration"], unit, unit)

    tags = page.tags
    imagej = tiff.imagej_metadata or {}
    x_ratio = tags.valueof("XResolution", (1, 1))
    ratios = (x_ratio, tags.valueof("YResolution", x_ratio))
    across, down = (pixels / units if units else 0 for pixels, units in ratios)
    if across == down == 1 and "unit" not in imagej:
        return None
    unit = str(imagej.get("unit", _RESOLUTION_UNITS.get(page.resolutionunit, "")))
    pixel = from_resolution(across, down, unit, str(imagej.get("yunit", unit)))
    return replace(pixel, z=float(imagej.get("spacing", 0)), z_unit=str(imagej.get("zunit", unit)))


def stated_interval(tiff: TiffFile, ome: dict[str, str]) -> Duration | None:
    """The interval by OME or ImageJ. ImageJ's `fps` is a playback rate, so it is not read."""
    if increment := ome.get("TimeIncrement"):
        return Duration(float(increment), ome.get("TimeIncrementUnit", "s"))
    imagej = tiff.imagej_metadata or {}
    if "finterval" in imagej:
        return Duration(float(imagej["finterval"]), str(imagej.get("tunit", "s")))
    return None
