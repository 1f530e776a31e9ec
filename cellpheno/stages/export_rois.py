"""A fit's outlines, or those of a stack of classes, as ImageJ ROIs."""

from collections.abc import Iterator
from pathlib import Path

from cellpheno.console import counted
from cellpheno.errors import ContentError
from cellpheno.fit.result import Part
from cellpheno.formats.roi_set import write_rois
from cellpheno.formats.rois import Roi
from cellpheno.labels.outlines import kind_by_name
from cellpheno.labels.targets import from_target
from cellpheno.labels.trace import trace_classes
from cellpheno.stages.drawn import pixel_size_of
from cellpheno.stages.images import KINDS, classes_in_source
from cellpheno.store.container import checked
from cellpheno.store.fits import read_fit
from cellpheno.store.movie import MovieFile

TO_CORNER = 0.5  # ImageJ's whole coordinates are the corners of pixels


def export_rois(movie: MovieFile, what: str, path: Path) -> None:
    """In the source's frames. With no fit, cells and nuclei are those of /truth."""
    kinds = KINDS.get(what)
    if what == "classes":
        rois = _traced(movie, "classes" if "classes" in movie else "probs", kinds)
    elif what == "truth" or ("truth" in movie and "fit" not in movie):
        rois = _traced(movie, "truth", kinds)
    else:
        rois = _fitted(movie, kinds)
    write_rois(path, rois)


def _fitted(movie: MovieFile, kinds: tuple[str, ...] | None) -> Iterator[Roi]:
    embryos, frames = read_fit(movie), movie.source_frames
    parts = [(part, number) for number, each in enumerate(embryos, start=1) for part in each.parts]
    for part, number in sorted(parts, key=lambda pair: pair[0].frame):
        if kinds is None or part.kind in kinds:
            name = _telling_name(part) + f"-embryo{number}" * (len(embryos) > 1)
            yield Roi(name, frames[part.frame], True, [part.outline + TO_CORNER])


def _telling_name(part: Part) -> str:
    """One from which `label` knows the kind: AB is a cell, and AB-nucleus is not."""
    return part.name if kind_by_name(part.name) == part.kind else f"{part.name}-{part.kind}"


def _traced(movie: MovieFile, name: str, kinds: tuple[str, ...] | None) -> Iterator[Roi]:
    target, size_um = movie.attributes(name)["target"], pixel_size_of(movie)
    if target == "m2":
        raise ContentError(f"its /{name} has m2 targets, which have no walls to tell cells apart")
    if name == "truth":
        frames = movie["truth_frames"][()].tolist()
        images = checked(from_target(movie["truth"][frame], target, size_um) for frame in frames)
    else:
        frames = list(range(movie.frame_count))
        images = checked(classes_in_source(movie, frames))
    for frame, image in zip(counted(frames, "export", len(frames)), images, strict=True):
        for kind, called, outlines in trace_classes(image, size_um):
            if kinds is None or kind in kinds:
                closed = kind != "furrow"
                placed = [outline + TO_CORNER * closed for outline in outlines]
                yield Roi(called, movie.source_frames[frame], closed, placed)
