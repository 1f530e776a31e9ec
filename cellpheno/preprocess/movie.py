"""The `preprocess` stage: survey a few frames, then convert each."""

from dataclasses import dataclass

from cellpheno.arrays import Array, Stack, spread
from cellpheno.errors import ContentError
from cellpheno.grid import Grid
from cellpheno.preprocess import locate
from cellpheno.preprocess.contrast import normalise
from cellpheno.preprocess.method import Preprocessing
from cellpheno.preprocess.shear import shear_angle, shifted_difference

SURVEYED_FRAMES = 12
SMALLEST_SIDE = 8  # pixels


@dataclass(frozen=True)
class Survey:
    """How one movie is converted."""

    preprocessing: Preprocessing
    grid: Grid
    calibrated: bool  # whether the scale rests on the stated pixel size
    shear_deg: float

    def convert(self, frame: Array) -> Array:
        """The 8-bit working image of a source frame."""
        image = self.grid.resample(frame)
        if self.preprocessing.method == "shifted-difference":
            image = shifted_difference(image, self.shear_deg, self.grid.scale_um)
        return normalise(image, self.grid.scale_um)


def survey(frames: Stack, pixel_size_um: float | None, preprocessing: Preprocessing) -> Survey:
    """Find a movie's scale, the box of its embryos, and its shear.

    A stated pixel size is set aside only if it shows nothing of an egg's size while another does.
    """
    samples = [frames[index] for index in spread(len(frames), SURVEYED_FRAMES)]
    shape, scale_um = samples[0].shape, preprocessing.scale_um
    if min(shape) < SMALLEST_SIDE:
        raise ContentError(f"frames of {shape[1]} x {shape[0]} pixels cannot show an embryo")
    size_um = pixel_size_um
    if size_um is None or not locate.shows_eggs(samples, size_um):
        size_um = locate.estimate_pixel_size(samples) or size_um
    if size_um is None:
        size_um = min(scale_um, locate.FIELD_UM[1] / max(shape))  # no egg, so any scale will do
    elif not locate.fits_field(shape, size_um):
        raise ContentError(
            f"at {size_um:g} µm a pixel the field is {shape[1] * size_um:g} x {shape[0] * size_um:g}"
            f" µm, outside the limits of {locate.FIELD_UM[0]:g} to {locate.FIELD_UM[1]:g} µm;"
            " check --pixel-size"
        )
    grid = locate.crop_to_eggs(Grid.whole(shape, size_um, scale_um), samples, size_um)
    shear_deg = shear_angle([grid.resample(frame) for frame in samples[::4]], scale_um)
    return Survey(preprocessing, grid, size_um == pixel_size_um, shear_deg)
