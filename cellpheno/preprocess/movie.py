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
DOUBT = 1.4  # an estimate within this factor of the stated pixel size says nothing against it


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


def convert_whole(
    frame: Array, truth: Array, pixel_size_um: float, preprocessing: Preprocessing
) -> tuple[Array, Array]:
    """A calibrated frame and its truth on the working grid, with nothing cropped."""
    grid = Grid.whole(frame.shape, pixel_size_um, preprocessing.scale_um)
    sheared = preprocessing.method == "shifted-difference"
    shear_deg = shear_angle([grid.resample(frame)], grid.scale_um) if sheared else 0
    return Survey(preprocessing, grid, True, shear_deg).convert(frame), grid.resample_labels(truth)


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
        guess_um = locate.estimate_pixel_size(samples)
        if guess_um and not (size_um and 1 / DOUBT < guess_um / size_um < DOUBT):
            size_um = guess_um
    if size_um is None or size_um > locate.COARSEST_UM:
        size_um = min(scale_um, locate.FIELD_UM[1] / max(shape))  # no egg, so any scale will do
    elif not locate.fits_field(shape, size_um):
        raise ContentError(
            f"at {size_um:g} µm a pixel its {shape[1]} x {shape[0]} pixels are outside the limits "
            f"of {locate.FIELD_UM[0]:g} to {locate.FIELD_UM[1]:g} µm a side; check --pixel-size"
        )
    grid = locate.crop_to_eggs(Grid.whole(shape, size_um, scale_um), samples, size_um)
    shear_deg = shear_angle([grid.resample(frame) for frame in samples[::4]], scale_um)
    return Survey(preprocessing, grid, size_um == pixel_size_um, shear_deg)
