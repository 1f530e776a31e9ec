"""/frames to /image."""

from dataclasses import asdict

from cellpheno.arrays import each_frame
from cellpheno.console import counted, say
from cellpheno.errors import ContentError
from cellpheno.preprocess.method import Preprocessing
from cellpheno.preprocess.movie import Survey, survey
from cellpheno.preprocess.volume import estimate_anisotropy, standardise
from cellpheno.store.movie import MovieFile


def lay_grid(movie: MovieFile, preprocessing: Preprocessing) -> Survey:
    stated_um = movie.calibration.pixel_size_um
    found = survey(movie["frames"], stated_um, preprocessing)
    if stated_um is not None and not found.calibrated:
        say(
            f"{movie.name}: at {stated_um:g} µm a pixel nothing is of an egg's size, so no figure "
            "in µm is given; check --pixel-size"
        )
    movie.write_grid(
        found.grid,
        method=preprocessing.method,
        calibrated=found.calibrated,
        shear_deg=found.shear_deg,
    )
    return found


def preprocess(movie: MovieFile, preprocessing: Preprocessing) -> None:
    images = map(lay_grid(movie, preprocessing).convert, each_frame(movie["frames"]))
    movie.write_stack("image", counted(images, "preprocess", movie.frame_count))
    movie.record("preprocess", **asdict(preprocessing))


def preprocess_volume(volume: MovieFile) -> None:
    """A volume's image keeps the source's grid."""
    slices = counted(standardise(volume["frames"]), "preprocess", volume.frame_count)
    volume.write_stack("image", slices, anisotropy=find_anisotropy(volume))
    volume.record("preprocess")


def find_anisotropy(volume: MovieFile) -> float:
    """A voxel's depth over its width: as stated, or else as the slices suggest."""
    found = volume.attributes()
    if "voxel_depth_um" in found and "pixel_size_um" in found:
        return round(float(found["voxel_depth_um"] / found["pixel_size_um"]), 2)
    return estimate_anisotropy(volume["frames"])


def ensure_preprocessed(movie: MovieFile, wanted: Preprocessing) -> None:
    """Preprocess a file that has not been, and refuse one that has been in another way."""
    if "grid" not in movie:
        preprocess(movie, wanted)
    elif movie.preprocessing != wanted:
        raise ContentError(
            f"was preprocessed with {movie.preprocessing}, and the model needs {wanted}; "
            "run `cellpheno preprocess` again with those"
        )
