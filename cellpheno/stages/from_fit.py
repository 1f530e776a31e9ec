"""The fit's outlines as truth, for another round of training (thesis, section 5.3.3)."""

from collections.abc import Iterator, Sequence

import numpy as np

from cellpheno import classes
from cellpheno.arrays import Array
from cellpheno.console import say
from cellpheno.errors import ContentError
from cellpheno.fit.result import CORRECTED, parts_by_frame
from cellpheno.labels.outlines import RIM_UM, without_furrows
from cellpheno.morphology import dilate
from cellpheno.stages.drawn import truth_of
from cellpheno.stages.images import classes_in_source
from cellpheno.store.fits import read_fit
from cellpheno.store.movie import MovieFile


def fitted_classes(movie: MovieFile, at: Sequence[int] | None) -> Iterator[tuple[int, Array]]:
    """Each frame in which the fit is sure of an embryo, or each such among those `at`."""
    movie.check_frames(at or ())
    sure = parts_by_frame(
        part
        for embryo in read_fit(movie)
        if "low_confidence" not in embryo.flags
        for part in embryo.parts
        if embryo.frame_status[part.frame] in ("ok", CORRECTED)
    )
    if not (frames := sorted(sure.keys() & (at or sure))):
        raise ContentError("its fit is sure of none of these frames; draw some with --edit")
    if doubted := sorted(set(at or ()) - sure.keys()):
        say(f"{movie.name}: left out, as the fit is in doubt: {', '.join(map(str, doubted))}")
    grid = movie.grid
    for frame, seen in zip(frames, classes_in_source(movie, frames), strict=True):
        truth = truth_of(sure[frame], grid.source_shape, grid.pixel_size_um)
        # Such as a neighbour that the fit has not outlined, or is not sure of.
        other = ~dilate(truth != classes.OUTSIDE, RIM_UM / grid.pixel_size_um)
        other &= dilate(other & (seen != classes.OUTSIDE), RIM_UM / grid.pixel_size_um)
        truth = np.where(other, np.uint8(classes.UNLABELLED), truth)
        yield frame, without_furrows(truth, seen, grid.pixel_size_um)
