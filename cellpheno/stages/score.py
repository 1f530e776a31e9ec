"""A result against truth."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from cellpheno import classes, polygon
from cellpheno.classes import GROUPS
from cellpheno.errors import ContentError
from cellpheno.fit.result import Embryo
from cellpheno.labels.objects import MADE_OF, ObjectScore, iou_table, objects_of
from cellpheno.labels.score import PixelScore
from cellpheno.labels.targets import from_target
from cellpheno.stages.images import classes_in_source, label_images
from cellpheno.store.fits import read_fit
from cellpheno.store.movie import MovieFile
from cellpheno.table import TEXT, WHOLE, Schema

SCHEMA = Schema({"movie": TEXT, "metric": TEXT, "of": TEXT, "value": ".4f", "n": WHOLE})
Span = tuple[int, int]  # the earliest and the latest frame that the truth allows


class Figure(NamedTuple):
    metric: str
    of: str
    value: float  # NaN where there is nothing to compare
    n: int  # the pixels, objects or frames behind it


def score(
    result: MovieFile, truth: MovieFile, events: dict[tuple[str, str], Span] | None
) -> Iterator[Figure]:
    """Every figure that the two files allow."""
    if "truth" in truth or events is None:
        shape = (result.frame_count, *result.grid.source_shape)
        if truth["truth"].shape != shape:
            sizes = [" x ".join(map(str, each)) for each in (truth["truth"].shape, shape)]
            raise ContentError(f"the truth is {sizes[0]} and the result {sizes[1]}; give one movie")
        frames = truth["truth_frames"][()].tolist()
        yield from _pixels(result, truth, frames)
        yield from _objects(result, truth, frames)
    if events is not None:
        embryos = read_fit(result)
        if len(embryos) > 1:
            raise ContentError(f"has {len(embryos)} embryos, and --events describes one")
        yield from _events(embryos[0] if embryos else None, events)
    elif "truth_fit" in truth and "fit" in result:
        for true in read_fit(truth, "truth_fit"):
            spans = {(e.event, e.cell): (e.frame or 0,) * 2 for e in reversed(true.events)}
            yield from _events(_counterpart(true, read_fit(result)), dict(reversed(spans.items())))


def _pixels(result: MovieFile, truth: MovieFile, frames: list[int]) -> Iterator[Figure]:
    target, size_um = truth.attributes("truth")["target"], result.grid.pixel_size_um
    truths = (from_target(truth["truth"][frame], target, size_um) for frame in frames)
    fine = PixelScore.of(zip(classes_in_source(result, frames), truths, strict=True))
    coarse, count = fine.grouped(), int(fine.confusion.sum())
    yield Figure("pixel_error", "six_classes", fine.error, count)
    yield Figure("pixel_error", "three_classes", coarse.error, count)
    for each, names in ((fine, classes.NAMES), (coarse, tuple(GROUPS))):
        for index, name in enumerate(names):
            if each is fine or len(GROUPS[name]) > 1:
                yield Figure("iou", name, each.iou(index), int(each.confusion[index].sum()))
    yield Figure("iou", "embryo", fine.embryo_iou, int(fine.confusion[1:].sum()))


def _objects(result: MovieFile, truth: MovieFile, frames: list[int]) -> Iterator[Figure]:
    shape, size_um = result.grid.source_shape, result.grid.pixel_size_um
    found_fit = read_fit(result) if "fit" in result else None
    true_fit = read_fit(truth, "truth_fit") if "truth_fit" in truth else None
    for kind in MADE_OF:
        if found_fit is None:
            found = (objects_of(each, kind, size_um) for each in classes_in_source(result, frames))
        else:
            found = label_images(found_fit, (kind,), frames, shape)  # type: ignore[assignment]
        if true_fit is None:
            true = (objects_of(truth["truth"][frame], kind, size_um) for frame in frames)
        else:
            true = label_images(true_fit, (kind,), frames, shape)  # type: ignore[assignment]
        names = [_names(fit or [], kind) for fit in (found_fit, true_fit)]
        total, by_name = ObjectScore(), []
        for frame, ours, theirs in zip(frames, found, true, strict=True):
            # An object that lies mostly where nothing is labelled is neither right nor wrong.
            labelled = truth["truth"][frame] != classes.UNLABELLED
            judged = 2 * np.bincount(ours.ravel(), labelled.ravel()) > np.bincount(ours.ravel())
            total.add(ours * (judged[ours] & labelled), theirs)
            if all(names):
                table = iou_table(ours, theirs).items()
                same = {
                    b: iou
                    for (a, b), iou in sorted(table, key=lambda item: item[1])
                    if names[0][a] == names[1][b]
                }
                by_name += [same.get(b, 0.0) for b in np.unique(theirs[theirs > 0]).tolist()]
        yield Figure("object_f1", kind, total.f1, total.true)
        yield Figure("matched_iou", kind, _mean(total.ious), len(total.ious))
        yield Figure("right_count", kind, _mean(total.right_counts), len(frames))
        if by_name:
            yield Figure("named_iou", kind, _mean(by_name), len(by_name))


def _names(embryos: list[Embryo], kind: str) -> dict[int, str]:
    return {p.label: p.name for embryo in embryos for p in embryo.parts if p.kind == kind}


def _counterpart(true: Embryo, embryos: list[Embryo]) -> Embryo | None:
    """The found embryo whose middle lies within the true one."""
    middle, radius = true.poles.mean(0), np.sqrt(polygon.area(true.shell) / np.pi)
    return next((e for e in embryos if np.hypot(*(e.poles.mean(0) - middle)) < radius / 2), None)


def _events(embryo: Embryo | None, spans: dict[tuple[str, str], Span]) -> Iterator[Figure]:
    """Frames late, or early if negative, beyond what the truth allows."""
    seen = [event for event in embryo.events if event.frame is not None] if embryo else []
    for key, (earliest, latest) in spans.items():
        frame = next((e.frame for e in seen if (e.event, e.cell) == key), None)
        error = np.nan if frame is None else frame - min(max(frame, earliest), latest)
        yield Figure("event_error_frames", " ".join(key), error, int(frame is not None))


def _mean(values: list[float] | list[bool]) -> float:
    return float(np.mean(values)) if values else np.nan
