"""Every stage, on one movie, in one process."""

from dataclasses import dataclass
from pathlib import Path

import torch

from cellpheno.measure.tables import Tables
from cellpheno.model import Model
from cellpheno.stages.extract import Reading, extract
from cellpheno.stages.fit import fit
from cellpheno.stages.infer import Apply, Clean
from cellpheno.stages.measure import measure_and_store
from cellpheno.store.container import blaming
from cellpheno.store.movie import new_movie
from cellpheno.store.output import Output, spool
from cellpheno.store.slim import copy_slim


@dataclass(frozen=True)
class Job:
    name: str
    source: Path
    output: Output
    reading: Reading
    anterior_px: tuple[float, float] | None


class Pipeline:
    """Holds the models, so that a batch loads them once."""

    def __init__(self, network: Model, ebm: Model, device: torch.device) -> None:
        self.apply, self.clean = Apply(network, device), Clean(ebm, device)

    def analyse(self, job: Job) -> Tables:
        with spool() as file, new_movie(file, compress=False) as movie, blaming(str(job.source)):
            extract(movie, job.source, job.name, job.reading)
            self.apply(movie)
            self.clean(movie)
            fit(movie, job.anterior_px)
            tables = measure_and_store(movie)
            with job.output.open() as final, new_movie(final) as kept:
                copy_slim(movie, kept)
        return tables
