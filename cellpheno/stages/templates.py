"""/classes and /probs to /fit, by the thesis's methods."""

import hashlib
import math
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from cellpheno.errors import UsageError
from cellpheno.stages.fit_input import check_anterior, evidence_of
from cellpheno.store.fits import write_fit
from cellpheno.store.movie import MovieFile
from cellpheno.store.output import spool
from cellpheno.store.scratch import Scratch
from cellpheno.templates.elastic import ROUNDS, STIFFNESS, fit_elastic
from cellpheno.templates.library import MetaTemplate, load_templates
from cellpheno.templates.movie import Start, fit_by_templates, five_classes
from cellpheno.templates.search import Fitter
from cellpheno.templates.som import fit_som


class TemplateFit:
    """The options are checked, and the templates read, before there is a movie."""

    def __init__(
        self,
        method: str,
        files: Sequence[Path],
        start: str | None,
        stiffness: float | None,
        rounds: int | None,
        seed: int,
    ) -> None:
        self.templates = load_templates(files)
        self.start = None if start is None else _start_of(start, self.templates)
        self.fitter: Fitter
        own: dict[str, Any]
        if method == "som":
            self.fitter, own = partial(fit_som, random=np.random.default_rng(seed)), {"seed": seed}
        else:
            own = {"stiffness": stiffness or STIFFNESS, "rounds": rounds or ROUNDS}
            self.fitter = partial(fit_elastic, **own)
        added = {path.stem: hashlib.sha256(path.read_bytes()).hexdigest() for path in files}
        self.settings = {"method": method, "templates": added, "start": start, **own}

    def __call__(self, movie: MovieFile, anterior_px: tuple[float, float] | None) -> None:
        with spool() as file:
            embryos = fit_by_templates(
                Scratch(file, map(five_classes, evidence_of(movie))),
                movie.h5.get("image"),
                movie.grid,
                movie.calibration,
                anterior_px,
                templates=list(self.templates.values()),
                fitter=self.fitter,
                start=self.start,
            )
        check_anterior(embryos, anterior_px)
        write_fit(movie, embryos)
        movie.record("fit", anterior_px=anterior_px, **self.settings)


def _start_of(text: str, templates: dict[str, MetaTemplate]) -> Start:
    name, *fields = (field.strip() for field in text.split(","))
    mirrored = fields[-1:] == ["mirrored"]
    try:
        x, y, angle_deg, length = map(float, fields[:-1] if mirrored else fields)
    except ValueError:
        x = y = angle_deg = length = math.nan
    if not (math.isfinite(angle_deg) and abs(x) + abs(y) + abs(length) < 1e9 and length > 0):
        raise UsageError(
            f"--start {text}: give NAME,X,Y,ANGLE,LENGTH, such as two_cells,300,290,-35,510"
        )
    if name not in templates:
        raise UsageError(f"--start {text}: no such template; give one of {', '.join(templates)}")
    return Start(templates[name], (x, y), angle_deg, length, mirrored)
