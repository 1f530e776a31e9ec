"""The stages as functions on arrays. Usage: python api.py MOVIE"""

import sys
from pathlib import Path

from cellpheno.calibration import Calibration
from cellpheno.compute import use_device
from cellpheno.convnet.apply import Labeller
from cellpheno.ebm.clean import Cleaner
from cellpheno.fit.evidence import combine
from cellpheno.fit.movie import fit_movie
from cellpheno.formats.movie import Selection
from cellpheno.formats.read import open_movie
from cellpheno.measure.movie import measure_movie
from cellpheno.preprocess.method import Preprocessing
from cellpheno.preprocess.movie import survey
from cellpheno.store.models import read_model

movie = open_movie(Path(sys.argv[1]), Selection())
frames = list(movie.frames)
calibration = Calibration(movie.pixel_size_um, movie.interval_s, movie.ticks(len(frames)))

found = survey(frames, calibration.pixel_size_um, Preprocessing())
images = [found.convert(frame) for frame in frames]
device = use_device("auto")
probs = list(Labeller(read_model(None, "convnet"), device).apply(images))
labels = Cleaner(read_model(None, "ebm"), device).clean(probs)
evidence = [combine(*pair, found.grid.scale_um) for pair in zip(probs, labels, strict=True)]
embryos = fit_movie(evidence, images, found.grid, calibration)

tables = measure_movie("movie", embryos, calibration, scale_holds=found.calibrated)
for row in tables["events"]:
    print(row["embryo"], row["event"], row["cell"], row["frame"])
