"""What every method of fitting reads and checks."""

from collections.abc import Iterable
from itertools import repeat
from typing import Any

from cellpheno.arrays import Array, each_frame
from cellpheno.console import counted
from cellpheno.errors import ContentError
from cellpheno.fit.evidence import combine
from cellpheno.fit.result import Embryo
from cellpheno.store.movie import MovieFile


def evidence_of(movie: MovieFile) -> Iterable[Array]:
    target = _labelling(movie)["target"]
    if target == "m2":
        raise ContentError("its network learned m2 targets, which have no walls to fit cells to")
    if target == "m1" and "classes" not in movie:
        raise ContentError("its network learned m1 targets; `cellpheno ebm clean` narrows them")
    probs = each_frame(movie["probs"]) if "probs" in movie and target == "plain" else repeat(None)
    labels = each_frame(movie["classes"]) if "classes" in movie else repeat(None)
    evidence = map(combine, probs, labels, repeat(movie.grid.scale_um))
    return counted(evidence, "fit", movie.frame_count)


def knows_spindles(movie: MovieFile) -> bool:
    """Whether the network that labelled a file can tell a spindle from a nucleus."""
    return bool(_labelling(movie).get("spindles", True))


def _labelling(movie: MovieFile) -> dict[str, Any]:
    return movie.attributes("classes" if "classes" in movie else "probs")


def check_anterior(embryos: list[Embryo], anterior_px: tuple[float, float] | None) -> None:
    if anterior_px and not any(embryo.anterior_cue == "given" for embryo in embryos):
        raise ContentError("--anterior is near no embryo's tip; give source pixels, x first")
