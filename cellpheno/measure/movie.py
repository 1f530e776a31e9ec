"""The `measure` stage: the rows of one movie."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from cellpheno import polygon
from cellpheno.calibration import Calibration
from cellpheno.fit.result import Embryo, Part
from cellpheno.measure.subject import Subject
from cellpheno.measure.table import COLUMNS, Row, Table
from cellpheno.measure.traits import traits

UNDETERMINED = {"verdict": "undetermined"}


def measure_movie(
    name: str, embryos: Sequence[Embryo], calibration: Calibration, *, scale_holds: bool = True
) -> dict[str, Table]:
    """The three tables. `scale_holds` is false where the stated pixel size shows no egg."""
    tables = {table: Table(table) for table in COLUMNS}
    movie = {"movie": name, "frames": len(calibration.ticks), "interval_s": calibration.interval_s}
    if not embryos:
        row = movie | {"pixel_size_um": calibration.pixel_size_um, "status": "no_embryo"}
        tables["embryos"].rows.append(row | UNDETERMINED)
    stated = calibration.pixel_size_um is not None
    for number, embryo in enumerate(embryos, start=1):
        subject = Subject(
            embryo, calibration if scale_holds else replace(calibration, pixel_size_um=None)
        )
        key = {"movie": name, "embryo": number}
        tables["embryos"].rows.append(movie | key | _embryo_row(subject, stated))
        tables["events"].rows += [
            key | vars(event) | {"time_s": subject.time_s(event.frame)} for event in embryo.events
        ]
        rows = sorted(_object_rows(subject), key=lambda row: row["frame"])
        tables["objects"].rows += [key | row for row in rows]
    return tables


def unreadable(name: str) -> dict[str, Table]:
    tables = {table: Table(table) for table in COLUMNS}
    tables["embryos"].rows.append({"movie": name, "status": "unreadable"} | UNDETERMINED)
    return tables


def _embryo_row(subject: Subject, stated: bool) -> Row:
    embryo, row = subject.embryo, traits(subject)
    sized, timed = subject.pixel_size_um is not None, subject.calibration.interval_s is not None
    # With a ruler and a clock of any kind, what is still empty was not seen.
    ticks = subject.calibration.ticks
    nominal = Subject(
        embryo, Calibration(50 / subject.length_px, subject.calibration.interval_s or 10, ticks)
    )
    reasons = dict.fromkeys(embryo.flags, True) | {
        "uncalibrated": not (sized and timed),
        "implausible_pixel_size": stated and not sized,
        "unknown_polarity": not embryo.anterior_cue,
        "not_observed": subject.whole
        and None in (row if sized and timed else traits(nominal)).values(),
    }
    if any(event.status == "low_confidence" for event in embryo.events):
        reasons["low_confidence"] = True
    status = ";".join(reason for reason, holds in reasons.items() if holds) or "ok"
    known = {"pixel_size_um": subject.pixel_size_um, "anterior_cue": embryo.anterior_cue}
    return row | known | {"status": status} | UNDETERMINED


def _object_rows(subject: Subject) -> Iterator[Row]:
    embryo = subject.embryo
    for parts in subject.tracks.values():
        for before, part in zip([None, *parts], parts, strict=False):
            x, y = polygon.centre(part.outline).tolist()
            status = embryo.frame_status[part.frame]
            cut = part.kind == "cell" and "cut_by_edge" in status
            yield {
                **{key: getattr(part, key) for key in ("frame", "kind", "name", "label", "parent")},
                "time_s": subject.time_s(part.frame),
                "stage": embryo.stages[part.frame],
                "x_px": x,
                "y_px": y,
                "position_pct": subject.percent(subject.at_rest(part)),
                "area_um2": None if cut else subject.in_um(polygon.area(part.outline), 2),
                "speed_um_per_min": _speed(subject, before, part),
                "status": status,
            }


def _speed(subject: Subject, before: Part | None, part: Part) -> float | None:
    """Since the frame before, less the drift."""
    if before is None or before.frame != part.frame - 1:
        return None
    start_s, end_s = subject.time_s(before.frame), subject.time_s(part.frame)
    if start_s is None or end_s is None:
        return None
    moved_px = float(np.hypot(*(subject.at_rest(part) - subject.at_rest(before))))
    return subject.in_um(moved_px * 60 / (end_s - start_s))
