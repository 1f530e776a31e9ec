"""The copy of a result that `run` keeps: at most half the size of the raw movie."""

import zlib

import cv2
import numpy as np

from cellpheno.arrays import Array, each_frame, spread
from cellpheno.store.edits import frames_digest
from cellpheno.store.movie import MovieFile
from cellpheno.store.values import set_attributes, write_array

SHARE = 0.5
RESERVE = 0.1  # of the raw size, for the classes, the fit and the tables
PREVIEW_QUALITY = 60


def copy_slim(source: MovieFile, kept: MovieFile) -> None:
    """Leave out /frames and, if need be, /probs and then /image, for which /preview stands in."""
    room = (SHARE - RESERVE) * source["frames"].nbytes - source["image"].nbytes
    sampled = [source["probs"][frame] for frame in spread(source.frame_count, 3)]
    probs_bytes = np.mean([len(zlib.compress(probs, 1)) for probs in sampled]) * source.frame_count
    fits = {"image": room >= 0, "probs": room >= probs_bytes, "classes": True}
    kept.copy_from(source, ["frames", *fits])
    set_attributes(kept.h5, frames_digest=frames_digest(source))
    for name in filter(fits.get, fits):
        attributes = {k: v for k, v in source.attributes(name).items() if k != "axes"}
        kept.write_stack(name, each_frame(source[name]), **attributes)
    if not fits["image"]:
        _write_preview(source, kept)


def _write_preview(source: MovieFile, kept: MovieFile) -> None:
    """The working images as JPEG, one after another, and no finer than the source.

    Labelled frames are kept whole, as PNG, since a network will learn from them.
    """
    group, zoom, ends = kept.h5.create_group("preview"), min(source.grid.step, 1), [0]
    stream = group.create_dataset(
        "jpeg", (0,), "u1", maxshape=(None,), chunks=2**14, fletcher32=True
    )
    whole = source["truth_frames"][()] if "truth" in source else np.zeros(0, int)
    if len(whole):
        write_array(group, "whole", whole)
    for frame, image in enumerate(each_frame(source["image"])):
        small = cv2.resize(image, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
        coded = cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, PREVIEW_QUALITY])[1]
        if frame in whole:
            coded = cv2.imencode(".png", image)[1]
        ends.append(ends[-1] + len(coded))
        stream.resize(ends[-1], 0)
        stream[ends[-2] :] = coded
    group.create_dataset("offsets", data=ends, fletcher32=True)


def whole_frames(movie: MovieFile) -> list[int]:
    """Those of /preview that have lost nothing."""
    return list(movie["preview/whole"]) if "preview/whole" in movie else []


def picture(movie: MovieFile, frame: int) -> Array:
    """A frame's working image, to look at but not to measure."""
    if "preview" not in movie:
        return np.asarray(movie["image"][frame])
    start, end = movie["preview/offsets"][frame : frame + 2]
    small = np.asarray(cv2.imdecode(movie["preview/jpeg"][start:end], cv2.IMREAD_GRAYSCALE))
    return cv2.resize(small, movie.grid.shape[::-1], interpolation=cv2.INTER_CUBIC)
