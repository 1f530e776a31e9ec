import numpy as np
import pytest

from cellpheno.store.fits import write_fit
from cellpheno.store.movie import extending
from cellpheno.store.output import Output
from tests.helpers import cellpheno


@pytest.fixture(scope="session")
def movies(tmp_path_factory):
    """A folder with a simulated wild type at 100 s a frame, and its fit. Do not change them."""
    folder = tmp_path_factory.mktemp("movies")
    options = ("--seed", 3, "--pixel-size", 0.25, "--interval", 100)
    cellpheno("simulate", *options, "-o", folder / "frames.h5").ok()
    cellpheno("convnet", "apply", folder / "frames.h5", "-o", folder / "probs.h5").ok()
    cellpheno("fit", folder / "probs.h5", "-o", folder / "fit.h5").ok()
    return folder


@pytest.fixture
def refitted(movies, tmp_path):
    """Makes a copy of that file with other embryos, or another clock."""

    def make(embryos, ticks=None):
        with extending(movies / "fit.h5", Output(tmp_path / "other.h5"), "fit") as movie:
            write_fit(movie, embryos)
            if ticks is not None:
                movie.h5["ticks"][:] = np.array(ticks)
        return tmp_path / "other.h5"

    return make
