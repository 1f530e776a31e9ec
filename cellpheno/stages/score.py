"""A result against truth."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from cellpheno import classes, polygon
from cellpheno.arrays import Array
from cellpheno.classes import GROUPS
from cellpheno.errors import ContentError
from cellpheno.fit.result import Embryo, parts_by_frame
from cellpheno.labels.objects import MADE_OF, ObjectScore, objects_of
from cellpheno.labels.score import Agreement, confusion_of
from cellpheno.labels.targets import from_target
from cellpheno.stages.images import classes_in_source, label_image, parts_of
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


def check_shape(truth: MovieFile, shape: tuple[int, ...]) -> None:
    if truth["truth"].shape != shape:
        known, found = (" x ".join(map(str, each)) for each in (truth["truth"].shape, shape))
        kind = truth.attributes()["kind"]
        raise ContentError(f"the truth is {known} and the result {found}; give one {kind}")


def score(
    result: MovieFile, truth: MovieFile, events: dict[tuple[str, str], Span] | None
) -> Iterator[Figure]:
    """Every figure that the two files allow."""
    if "truth" in truth or events is None:
        shape = (result.frame_count, *result.grid.source_shape)
        check_shape(truth, shape)
        yield from _frames(result, truth)
    if events is not None:
        embryos = read_fit(result)
        if len(embryos) > 1:
            raise ContentError(f"has {len(embryos)} embryos, and --events describes one")
        yield from _events(embryos[0] if embryos else None, events)
    elif "truth_fit" in truth and "fit" in result:
        embryos = read_fit(result)
        for true in read_fit(truth, "truth_fit"):
            spans = {key: (frame, frame) for key, frame in _first_frames(true).items()}
            yield from _events(_counterpart(true, embryos), spans)


def _frames(result: MovieFile, truth: MovieFile) -> Iterator[Figure]:
    """Pixels and objects, in one pass over the labelled frames."""
    frames, stack, grid = truth["truth_frames"][()].tolist(), truth["truth"], result.grid
    target, size_um = truth.attributes("truth")["target"], grid.pixel_size_um
    ours = _Objects(read_fit(result) if "fit" in result else None, size_um)
    theirs = _Objects(read_fit(truth, "truth_fit") if "truth_fit" in truth else None, size_um)
    scores = {kind: ObjectScore(names=(ours.names(kind), theirs.names(kind))) for kind in MADE_OF}
    # With no walls, the truth's cells would count as one.
    kinds = ["nucleus"] if target == "m2" and theirs.embryos is None else list(MADE_OF)
    pixels = Agreement(np.zeros((classes.COUNT, classes.COUNT), int))
    for frame, given in zip(frames, classes_in_source(result, frames), strict=True):
        true = from_target(stack[frame], target, size_um)
        pixels.confusion += confusion_of(given, true)
        for kind in kinds:
            found, known = ours.image(kind, frame, given), theirs.image(kind, frame, true)
            scores[kind].add(found, known, true != classes.UNLABELLED)
    yield from _pixel_figures(pixels)
    for kind, total in scores.items():
        yield Figure("object_f1", kind, total.f1, total.true)
        yield Figure("matched_iou", kind, _mean(total.ious), len(total.ious))
        yield Figure("right_count", kind, _mean(total.right_counts), len(total.right_counts))
        if total.named_ious:
            yield Figure("named_iou", kind, _mean(total.named_ious), len(total.named_ious))


class _Objects:
    """A file's cells and nuclei: those of its fit, or with none, the pieces of its classes."""

    def __init__(self, embryos: list[Embryo] | None, pixel_size_um: float) -> None:
        self.embryos, self.pixel_size_um = embryos, pixel_size_um
        self.parts = {kind: parts_by_frame(parts_of(embryos or [], (kind,))) for kind in MADE_OF}

    def names(self, kind: str) -> dict[int, str]:
        return {part.label: part.name for parts in self.parts[kind].values() for part in parts}

    def image(self, kind: str, frame: int, labels: Array) -> Array:
        if self.embryos is None:
            return objects_of(labels, kind, self.pixel_size_um)
        return label_image(self.parts[kind].get(frame, []), labels.shape)


def _pixel_figures(fine: Agreement) -> Iterator[Figure]:
    coarse, count = fine.grouped(), int(fine.confusion.sum())
    yield Figure("pixel_error", "six_classes", fine.error, count)
    yield Figure("pixel_error", "three_classes", coarse.error, count)
    for each, names in ((fine, classes.NAMES), (coarse, tuple(GROUPS))):
        for index, name in enumerate(names):
            if each is fine or len(GROUPS[name]) > 1:
                yield Figure("iou", name, each.iou(index), int(each.confusion[index].sum()))
    yield Figure("iou", "embryo", fine.embryo_iou, int(fine.confusion[1:].sum()))


def _counterpart(true: Embryo, embryos: list[Embryo]) -> Embryo | None:
    """The found embryo whose middle lies within the true one."""
    middle, radius = true.poles.mean(0), np.sqrt(polygon.area(true.shell) / np.pi)
    return next((e for e in embryos if np.hypot(*(e.poles.mean(0) - middle)) < radius / 2), None)


def _events(embryo: Embryo | None, spans: dict[tuple[str, str], Span]) -> Iterator[Figure]:
    """Frames late, or early if negative, beyond what the truth allows."""
    seen = _first_frames(embryo) if embryo else {}
    for key, (earliest, latest) in spans.items():
        frame = seen.get(key)
        error = np.nan if frame is None else frame - min(max(frame, earliest), latest)
        yield Figure("event_error_frames", " ".join(key), error, int(frame is not None))


def _first_frames(embryo: Embryo) -> dict[tuple[str, str], int]:
    """Of each event that was seen. After a failed division, P0 has some twice."""
    frames: dict[tuple[str, str], int] = {}
    for event in embryo.events:
        if event.frame is not None:
            frames.setdefault((event.event, event.cell), event.frame)
    return frames


def _mean(values: list[float] | list[bool]) -> float:
    return float(np.mean(values)) if values else np.nan
