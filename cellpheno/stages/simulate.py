"""A simulated movie and its truth, into a new file."""

import numpy as np

from cellpheno import classes
from cellpheno.console import counted
from cellpheno.simulate.movie import Simulation
from cellpheno.simulate.truth import Truth
from cellpheno.store.fits import write_fit
from cellpheno.store.movie import MovieFile
from cellpheno.store.values import set_attributes, write_array


def simulate(movie: MovieFile, simulation: Simulation, name: str) -> None:
    count, blank = len(simulation.times_s), np.zeros(simulation.shape, np.uint8)
    images = movie.new_stack("frames", count, blank)
    labels = movie.new_stack("truth", count, blank, classes.UNLABELLED, target="plain")
    truths = [Truth(simulation, number) for number in range(len(simulation.embryos))]
    for index, time_s in enumerate(counted(simulation.times_s, "simulate", count)):
        frame = simulation.frame(time_s)
        images[index], labels[index] = frame.image, frame.classes
        for truth, anatomy in zip(truths, frame.anatomies, strict=True):
            truth.add(anatomy)
    for dataset in ("ticks", "truth_frames"):
        write_array(movie.h5, dataset, np.arange(count))
    write_fit(movie, [truth.embryo() for truth in truths], "truth_fit")
    calibration = {"pixel_size_um": simulation.pixel_size_um, "interval_s": simulation.interval_s}
    set_attributes(movie.h5, movie=name, axes="TYX", **calibration)
    movie.record("simulate", seed=simulation.embryos[0].plan.seed)
