"""The `measure` stage: the rows of one movie."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import isnan, nan

import numpy as np

from cellpheno import polygon
from cellpheno.arrays import Array
from cellpheno.calibration import Calibration
from cellpheno.fit.result import CORRECTED, Embryo, Event, with_reason
from cellpheno.measure.subject import Subject
from cellpheno.measure.tables import CORE_TRAITS, SCHEMAS, Tables
from cellpheno.measure.traits import TRAITS
from cellpheno.measure.verdict import judge
from cellpheno.table import Row

UNDETERMINED = {"verdict": "undetermined"}


def measure_movie(
    name: str, embryos: Sequence[Embryo], calibration: Calibration, *, scale_holds: bool = True
) -> Tables:
    """The three tables. `scale_holds` is false where the stated pixel size shows no egg."""
    tables: Tables = {table: [] for table in SCHEMAS}
    movie = {"movie": name, "frames": len(calibration.ticks), "interval_s": calibration.interval_s}
    if not embryos:
        tables["embryos"].append(movie | {"status": "no_embryo"} | UNDETERMINED)
    believed = calibration if scale_holds else replace(calibration, pixel_size_um=None)
    for number, embryo in enumerate(embryos, start=1):
        subject, key = Subject(embryo, believed), {"movie": name, "embryo": number}
        row = movie | key | {"confidence": np.median(embryo.confidence)}
        if "low_confidence" in embryo.flags:
            status = _marked(";".join(embryo.flags), bool(embryo.corrections))
            tables["embryos"].append(row | {"status": status} | UNDETERMINED)
            continue
        tables["embryos"].append(row | _embryo_row(subject, calibration))
        tables["events"] += [key | _event_row(subject, event) for event in embryo.events]
        tables["objects"] += [
            key | r for r in sorted(_object_rows(subject), key=lambda r: r["frame"])
        ]
    return tables


def failed(name: str, status: str) -> Tables:
    """The tables of a movie that could not be analysed."""
    return {table: [] for table in SCHEMAS} | {
        "embryos": [{"movie": name, "status": status} | UNDETERMINED]
    }


def _embryo_row(subject: Subject, stated: Calibration) -> Row:
    embryo, timed = subject.embryo, stated.interval_s is not None
    traits = {name: trait.measure(subject) for name, trait in TRAITS.items()}
    # Given a ruler and a clock of any kind, what is still empty was not seen.
    rough_interval_s = subject.rough_s[-1] / max(stated.ticks[-1], 1) or 1
    rough = Subject(embryo, Calibration(subject.rough_um, rough_interval_s, stated.ticks))
    reasons = dict.fromkeys(embryo.flags, True) | {
        "uncalibrated": isnan(subject.um) or not timed,
        "implausible_pixel_size": stated.pixel_size_um is not None and isnan(subject.um),
        "unknown_polarity": not embryo.anterior_cue,
        "doubtful_event": any("low_confidence" in event.status for event in embryo.events),
        "not_observed": subject.whole == 1
        and any(isnan(TRAITS[n].measure(rough)) for n in CORE_TRAITS),
        CORRECTED: bool(embryo.corrections),
    }
    x, y = embryo.poles[0] * (subject.whole if embryo.anterior_cue else nan)
    return {
        "status": ";".join(reason for reason, holds in reasons.items() if holds) or "ok",
        "pixel_size_um": subject.um,
        "anterior_x_px": x,
        "anterior_y_px": y,
        "anterior_cue": embryo.anterior_cue,
        **traits,
        **judge(subject, traits),
    }


def _marked(status: str, corrected: bool) -> str:
    return with_reason(status, CORRECTED) if corrected else status


def _event_row(subject: Subject, event: Event) -> Row:
    """Which of P0's daughters had an event rests on the anterior."""
    named = "anterior" in subject.embryo.corrections and event.cell != "P0"
    status = _marked(event.status, named and event.frame is not None)
    return vars(event) | {"time_s": subject.time_s(event.frame), "status": status}


def _object_rows(subject: Subject) -> Iterator[Row]:
    embryo = subject.embryo
    for parts in subject.tracks.values():
        clipped = [subject.is_clipped(part) for part in parts]
        places = np.array([subject.at_rest(part) for part in parts])
        places[clipped] = nan
        speeds = _speeds(subject, [part.frame for part in parts], places)
        for part, cut, place, speed in zip(parts, clipped, places, speeds, strict=True):
            x, y = polygon.centre(part.outline).tolist()
            yield {
                **{key: getattr(part, key) for key in ("frame", "kind", "name", "label", "parent")},
                "time_s": subject.time_s(part.frame),
                "stage": embryo.stages[part.frame],
                "x_px": x,
                "y_px": y,
                "position_pct": subject.percent(place),
                "area_um2": nan if cut else polygon.area(part.outline) * subject.um**2,
                "speed_um_per_min": speed,
                "status": _marked(
                    embryo.frame_status[part.frame], "anterior" in embryo.corrections
                ),
                "confidence": embryo.confidence[part.frame],
            }


def _speeds(subject: Subject, frames: list[int], places: Array) -> list[float]:
    """Since the frame before, if that shows the object too."""
    steps_s = np.diff([subject.time_s(frame) for frame in frames])
    speeds = np.hypot(*np.diff(places, axis=0).T) * subject.um * 60 / steps_s
    return [nan, *np.where(np.diff(frames) == 1, speeds, nan).tolist()]
