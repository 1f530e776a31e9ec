import subprocess

import imageio_ffmpeg
import numpy as np
import pytest

from cellpheno.formats.movie import Selection
from cellpheno.formats.read import open_movie


@pytest.fixture
def load():
    """Open a movie and read it all: its frames as one array, and the `Movie`."""

    def load(path, **selection):
        movie = open_movie(path, Selection(**selection))
        return np.stack(list(movie.frames)), movie

    return load


@pytest.fixture
def noise():
    """Random values, so that no frame, plane or channel can pass for another."""

    def noise(*shape, dtype="u1"):
        return np.random.default_rng(0).integers(0, 256, shape).astype(dtype)

    return noise


@pytest.fixture
def encode():
    """Write grey frames as a video that plays at 15 fps, with ffmpeg's own options."""

    def encode(path, frames, options):
        pixels = "gray" if frames.dtype == np.uint8 else "gray16le"
        size = f"{frames.shape[2]}x{frames.shape[1]}"
        arguments = f"-v error -f rawvideo -pix_fmt {pixels} -s {size} -r 15 -i pipe: {options}"
        command = [imageio_ffmpeg.get_ffmpeg_exe(), *arguments.split(), f"file:{path}"]
        subprocess.run(command, input=frames.tobytes(), check=True)
        return path

    return encode
