"""Other tools, installed from PyPI into an environment of their own, and timed there."""

import subprocess
import venv
from pathlib import Path

PACKAGES = ("cellpose==3.1.1.2", "scikit-learn", "scikit-image")
CONSTRAINTS = Path(__file__).parents[1] / "constraints.txt"

# The default network alone, on one tile a frame: its best case. Weights do not affect the time.
CELLPOSE = """
import time, numpy
from cellpose.models import CellposeModel
model = CellposeModel(pretrained_model=False)
def seconds(tile):
    started = time.perf_counter()
    model.eval(tile, channels=[0, 0], diameter=30, compute_masks=False)
    return time.perf_counter() - started
print(1 / numpy.median([seconds(tile) for tile in numpy.random.rand(24, 208, 208).astype("f4")]))
"""
# A small forest on filter responses, in the manner of ilastik. It prints images a second.
FOREST = """
import sys, time, numpy
from scipy.ndimage import gaussian_filter
from skimage.feature import multiscale_basic_features
from sklearn.ensemble import RandomForestClassifier
noise = numpy.random.default_rng(0).normal(size=list(map(int, sys.argv[1:]))).astype("f4")
truth = gaussian_filter(noise, 2) > 0
image = truth + numpy.random.default_rng(1).normal(size=truth.shape).astype("f4")
def features():
    return multiscale_basic_features(image, sigma_min=1, sigma_max=4).reshape(image.size, -1)
forest = RandomForestClassifier(20, max_depth=10, n_jobs=-1)
forest.fit(features()[::20], truth.ravel()[::20])
def seconds():
    started = time.perf_counter()
    forest.predict_proba(features())
    return time.perf_counter() - started
print(1 / min(seconds() for _ in range(3)))
"""


def peers_in(folder: Path) -> Path:
    """The Python of an environment that has the peers. It is made if it is not there."""
    python = folder / "bin/python"
    if not python.exists():
        venv.create(folder, with_pip=True)
    subprocess.run([python, "-m", "pip", "install", "-qc", CONSTRAINTS, *PACKAGES], check=True)
    return python


def rate(python: Path, script: str, *arguments: object) -> float:
    said = subprocess.check_output([python, "-c", script, *map(str, arguments)])
    return float(said.split()[-1])
