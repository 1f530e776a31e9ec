"""The inputs that the commands are timed on."""

import csv
from collections.abc import Iterable
from pathlib import Path

import cv2
import numpy as np
import tifffile

from benchmarks.common import cellpheno, read_csv
from cellpheno.arrays import Array
from cellpheno.formats.movie import Selection
from cellpheno.formats.read import open_movie
from cellpheno.formats.write import write_video
from cellpheno.screen.cohort import NAMES
from cellpheno.store.movie import reading_movie

SIX_UM, FIELD_UM = 0.3, 0.15  # a pixel, as simulated and as filmed
SCREENED, A_GENE, A_BATCH, CONTROLS = 10_000, 10, 200, 20


def link_public(data: Path, work: Path) -> None:
    names = {"movie": "embryo-movie/frames", "masks": "embryo-movie/masks", "em": "em/flyem"}
    for name, path in names.items():
        (work / name).symlink_to((data / path).resolve())
    (work / "still.tif").symlink_to(max((data / "embryo-stills").resolve().glob("*.tif")))


def eight_movies(work: Path) -> int:
    """The public movie in its eight orientations, and as a video. Returns its length."""
    frames = np.array(list(open_movie(work / "movie", Selection()).frames))
    (work / "eight").mkdir()
    for number in range(8):
        turned = np.rot90(frames if number < 4 else frames[..., ::-1], number, (1, 2))
        tifffile.imwrite(work / f"eight/{number}.tif", turned)
    write_video(work / "movie.mp4", np.stack([frames] * 3, -1), suffix=".mp4", fps=10)
    return len(frames)


def a_long_video(work: Path) -> int:
    """The eight movies in a row, twice over. Returns its length."""
    movies = [tifffile.imread(path) for path in sorted((work / "eight").iterdir())] * 2
    frames = (np.stack([frame] * 3, -1) for movie in movies for frame in movie)
    write_video(work / "long.mp4", frames, suffix=".mp4", fps=10)
    return sum(map(len, movies))


def simulated(work: Path, *options: object) -> Array:
    cellpheno("simulate", "--seed", 1, *options, "-o", work / "simulated.h5")
    with reading_movie(work / "simulated.h5") as movie:
        return np.asarray(movie["frames"])


def in_a_field(path: Path, frames: Iterable[Array], count: int, side: int) -> None:
    def placed(frame: Array) -> Array:
        margins = [((side - length) // 2, (side - length + 1) // 2) for length in frame.shape]
        return np.pad(frame, margins, constant_values=np.median(frame[::8, ::8]))

    shape = (count, side, side)
    tifffile.imwrite(path, map(placed, frames), shape=shape, dtype=np.uint8, bigtiff=True)


def six_embryos(work: Path) -> int:
    """A field of 2048² pixels with a frame a minute. Returns its length."""
    frames = simulated(work, "--neighbours", 5, "--pixel-size", SIX_UM, "--interval", 60)
    zoom = SIX_UM / FIELD_UM
    finer = (cv2.resize(f, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_CUBIC) for f in frames)
    in_a_field(work / "six.tif", finer, len(frames), 2048)
    return len(frames)


def a_screen(work: Path, embryos: Path) -> None:
    """One embryo's row many times over, with each trait scattered, and a sheet for them."""
    (row,), rng = read_csv(embryos), np.random.default_rng(0)
    traits = [name for name in NAMES if row[name]]
    values = np.array([row[name] for name in traits], float) * rng.normal(1, 0.1, (SCREENED, 1))
    values *= rng.normal(1, 0.05, values.shape)
    with (work / "screen.csv").open("w") as table, (work / "sheet.csv").open("w") as sheet:
        rows = csv.DictWriter(table, list(row))
        rows.writeheader()
        print("movie,gene,control,batch", file=sheet)
        for number, own in enumerate(values.round(3).tolist()):
            rows.writerow(row | dict(zip(traits, own, strict=True)) | {"movie": f"e{number}"})
            gene = "none,yes" if number % A_BATCH < CONTROLS else f"g{number // A_GENE},no"
            print(f"e{number},{gene},b{number // A_BATCH}", file=sheet)
