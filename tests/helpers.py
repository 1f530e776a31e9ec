"""Ways to run the product, for all the tests."""

import csv
import io
import os
import subprocess
import tempfile
from contextlib import redirect_stderr
from dataclasses import dataclass
from functools import cache

import numpy as np

from cellpheno import classes
from cellpheno.calibration import Calibration
from cellpheno.cli.main import execute
from cellpheno.fit.evidence import combine
from cellpheno.fit.movie import fit_movie
from cellpheno.grid import Grid
from cellpheno.labels.draw import draw_classes
from cellpheno.measure.movie import measure_movie
from cellpheno.simulate.movie import Simulation
from cellpheno.simulate.scenarios import plan_of


@dataclass
class Ran:
    status: int
    out: bytes
    err: str

    def ok(self):
        assert self.status == 0, self.err
        return self

    @property
    def rows(self):
        return list(csv.DictReader(io.StringIO(self.ok().out.decode())))

    def refused(self, status, *words):
        assert self.status == status, self.err
        assert self.out == b""
        assert 1 <= len(self.err.splitlines()) <= 2, self.err
        assert "CELLPHENO_TRACEBACK" not in self.err, self.err
        for word in words:
            assert str(word) in self.err


def cellpheno(*arguments):
    """A command, in this process."""
    with tempfile.TemporaryFile() as out, redirect_stderr(io.StringIO()) as err:
        saved = os.dup(1)
        os.dup2(out.fileno(), 1)
        try:
            status = execute([str(argument) for argument in arguments])
        finally:
            os.dup2(saved, 1)
            os.close(saved)
        out.seek(0)
        return Ran(status, out.read(), err.getvalue())


def shell(script, *arguments, cwd=None):
    """A script, in bash. Its arguments are $1 and so on."""
    command = ["bash", "-o", "pipefail", "-c", script, "bash", *map(str, arguments)]
    done = subprocess.run(command, cwd=cwd, capture_output=True, stdin=subprocess.DEVNULL)
    return Ran(done.returncode, done.stdout, done.stderr.decode())


def read_csv(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def seen(events):
    """The frame of each event that was seen, from rows of the events table."""
    return {
        (row["event"], row["cell"]): int(row["frame"])
        for row in reversed(events)
        if row["frame"] not in ("", None)
    }


@cache
def true_classes(scenario="wild_type", seed=3, severity=1.0, interval_s=20):
    """A simulation, and what a perfect network would say of its frames."""
    simulation = Simulation(
        plan_of(scenario, seed, severity), pixel_size_um=0.25, interval_s=interval_s
    )
    xy, frames = simulation.microscope.xy, []
    for time_s in simulation.times_s.tolist():
        x, y = simulation.in_pixels(0, time_s)
        field = (xy[..., 0] - x + 1j * (xy[..., 1] - y)) * 0.25
        frames.append(
            draw_classes(simulation.embryos[0].anatomy(time_s, field, 0.25).regions, 0.25)
        )
    return simulation, np.array(frames)


def fit_classes(frames, interval_s=20, **options):
    """The embryos and tables of class images at 0.25 µm a pixel."""
    assert frames.max() < classes.COUNT
    calibration = Calibration(0.25, interval_s, np.arange(len(frames)))
    evidence = [combine(None, frame, 0.25) for frame in frames]
    embryos = fit_movie(
        evidence, None, Grid.whole(frames.shape[1:], 0.25, 0.25), calibration, **options
    )
    return embryos, measure_movie("movie", embryos, calibration)
