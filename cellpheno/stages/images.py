"""A file's results as label images, in the source's pixels."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from cellpheno.arrays import Array
from cellpheno.calibration import Calibration
from cellpheno.fit.result import Embryo, Part, parts_by_frame
from cellpheno.formats.roi_pixels import fill
from cellpheno.labels.decide import likeliest
from cellpheno.labels.targets import from_target
from cellpheno.measure.subject import believed_pixel_size
from cellpheno.store.movie import MovieFile

KINDS = {"cells": ("cell",), "nuclei": ("spindle", "nucleus")}


def believed_calibration(movie: MovieFile, embryos: list[Embryo]) -> Calibration:
    """Without a pixel size that makes the eggs absurd."""
    size_um = believed_pixel_size(embryos, movie.calibration) if movie.calibrated else None
    return replace(movie.calibration, pixel_size_um=size_um)


def classes_in_source(movie: MovieFile, frames: Iterable[int]) -> Iterator[Array]:
    """From /classes or, before the clean-up, the likeliest of /probs."""
    if "classes" in movie:
        labels = (movie["classes"][frame] for frame in frames)
    else:
        target, scale_um = movie.attributes("probs")["target"], movie.grid.scale_um
        decided = (likeliest(movie["probs"][frame]) for frame in frames)
        labels = (from_target(each, target, scale_um) for each in decided)
    return map(movie.grid.labels_in_source, labels)


def label_images(
    embryos: list[Embryo], kinds: tuple[str, ...], frames: Iterable[int], shape: tuple[int, int]
) -> Iterator[Array]:
    """Each object's pixels, with its label. Later kinds lie on top."""
    by_frame = parts_by_frame(parts_of(embryos, kinds))
    return (label_image(by_frame.get(frame, []), shape) for frame in frames)


def parts_of(embryos: list[Embryo], kinds: tuple[str, ...]) -> list[Part]:
    """In the order of the kinds."""
    return [p for kind in kinds for embryo in embryos for p in embryo.parts if p.kind == kind]


def label_image(parts: Iterable[Part], shape: tuple[int, ...]) -> Array:
    image = np.zeros(shape, np.uint16)
    for part in parts:
        left, top = np.maximum(part.outline.min(0), 0).astype(int)
        right, bottom = np.maximum(part.outline.max(0), 0).astype(int) + 2
        box = image[top:bottom, left:right]
        box[fill([part.outline + 0.5 - (left, top)], box.shape)] = part.label
    return image
