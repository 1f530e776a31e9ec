"""Every stage, on one movie, in one process."""

from pathlib import Path

from cellpheno.compute import use_device
from cellpheno.errors import UsageError
from cellpheno.measure.tables import Tables
from cellpheno.stages.clean import Clean
from cellpheno.stages.extract import extract
from cellpheno.stages.fit import fit
from cellpheno.stages.infer import Apply, kinds_of
from cellpheno.stages.job import Engine, Job, edits_for
from cellpheno.stages.measure import measure_and_store
from cellpheno.stages.on_device import label_on_device, suits
from cellpheno.store.container import blaming
from cellpheno.store.journal import Entries
from cellpheno.store.models import read_model
from cellpheno.store.movie import MOVIE, new_movie
from cellpheno.store.output import spool
from cellpheno.store.slim import copy_slim
from cellpheno.store.values import set_attributes


class Pipeline:
    """Holds the models, so that a batch loads them once."""

    def __init__(self, engine: Engine) -> None:
        network, ebm = read_model(engine.network, "convnet"), read_model(engine.ebm, "ebm")
        if (network.digest, ebm.digest) != engine.digests:
            raise UsageError(
                "a worker has other models than this command; install one version on all"
            )
        if kinds_of(network) != MOVIE:
            raise UsageError(f"{engine.network}: is a network for volumes, and `run` is for movies")
        device = use_device(engine.device, engine.threads)
        self.apply, self.clean = Apply(network, device, float32=engine.float32), Clean(ebm, device)

    def analyse(self, job: Job, fingerprint: str, logs: dict[Path, Entries]) -> Tables:
        with spool() as file, new_movie(file, compress=False) as movie, blaming(str(job.source)):
            extract(movie, job.source, job.name, job.reading)
            movie.write_entries(edits_for(movie, job, logs))
            if self.apply.labeller.device.type != "cpu" and suits(self.apply, self.clean):
                label_on_device(movie, self.apply, self.clean)
            else:
                self.apply(movie)
                self.clean(movie)
            fit(movie, job.anterior_px)
            tables = measure_and_store(movie)
            with job.output.open() as final, new_movie(final) as kept:
                copy_slim(movie, kept)
                set_attributes(kept.h5, fingerprint=fingerprint)
        return tables
