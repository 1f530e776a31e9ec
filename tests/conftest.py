import os
import shutil
import sys
from pathlib import Path

import pytest

from tests.helpers import cellpheno

# Examples and pipes call the command by name; and the tests themselves run two at a time.
os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
os.environ["OMP_WAIT_POLICY"] = "passive"
# Where there is no core to spare, the libraries' threads would only wait for each other.
if (worker := os.environ.get("PYTEST_XDIST_WORKER")) and hasattr(os, "sched_setaffinity"):
    allowed = sorted(os.sched_getaffinity(0))
    os.sched_setaffinity(0, allowed[int(worker[2:]) % 2 :: 2] or allowed)
QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--disable-gpu",
]


@pytest.fixture(scope="session")
def data():
    """The folder of public data, which is not part of the repository."""
    default = Path(__file__).parents[2] / "shared" / "data"
    folder = Path(os.environ.get("CELLPHENO_DATA", default))
    if not folder.is_dir():
        pytest.skip("no public data: set CELLPHENO_DATA to its folder")
    return folder


@pytest.fixture(scope="session")
def staged(tmp_path_factory):
    """A folder with a simulated wild type after each stage, and as a TIFF. Do not change them."""
    folder = tmp_path_factory.mktemp("staged")
    cellpheno("simulate", "--seed", 3, "--pixel-size", 0.25, "-o", folder / "frames.h5").ok()
    stages = {"image": "preprocess", "probs": "convnet apply", "classes": "ebm clean", "fit": "fit"}
    for before, (after, stage) in zip(["frames", *stages], stages.items(), strict=False):
        cellpheno(*stage.split(), folder / f"{before}.h5", "-o", folder / f"{after}.h5").ok()
    cellpheno("export", folder / "frames.h5", "--what", "frames", "-o", folder / "movie.tif").ok()
    return folder


@pytest.fixture(scope="session")
def short(staged):
    """Six frames of that movie, at two cells, as a TIFF."""
    cellpheno("extract", staged / "movie.tif", "--frames", "62:68", "-o", staged / "short.h5").ok()
    cellpheno("export", staged / "short.h5", "--what", "frames", "-o", staged / "short.tif").ok()
    return staged / "short.tif"


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("no chromium on PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium, args=QUIET)
