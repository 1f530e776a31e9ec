"""Wall time and peak memory of the commands, as whole processes. Run it on an idle machine."""

import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import numpy as np
import tifffile
import typer

from benchmarks.common import Cost, Data, cellpheno, cost_of, print_table
from cellpheno.formats.movie import Selection
from cellpheno.formats.read import open_movie

PIPE = (
    "cellpheno extract movie --interval 20 | cellpheno preprocess | cellpheno convnet apply | "
    "cellpheno ebm clean | cellpheno fit | cellpheno measure"
)
STAGES = {"frames": "extract", "image": "preprocess", "probs": "convnet apply"}
STAGES |= {"classes": "ebm clean", "fit": "fit", "tables": "measure"}
# Cellpose's default network alone, on one tile a frame. Its weights do not affect the time.
CELLPOSE = """
import time, numpy
from cellpose.models import CellposeModel
model = CellposeModel(pretrained_model=False)
tiles = list(numpy.random.rand(24, 208, 208).astype("f4"))
def seconds(tile):
    started = time.perf_counter()
    model.eval(tile, channels=[0, 0], diameter=30, compute_masks=False)
    return time.perf_counter() - started
print(1 / numpy.median([seconds(tile) for tile in tiles]))
"""
LONG_SIDE = 1024


def _best(script: str, work: Path, repeats: int) -> Cost:
    def once() -> Cost:
        shutil.rmtree(work / "out", ignore_errors=True)
        return cost_of(script, work)

    return min(once() for _ in range(repeats))


def _commands(data: Path, work: Path) -> Iterator[tuple[str, str, int]]:
    """A title, a script and its frames."""
    (work / "movie").symlink_to((data / "embryo-movie/frames").resolve())
    (work / "still.tif").symlink_to(max((data / "embryo-stills").resolve().glob("*.tif")))
    frames = np.array(list(open_movie(work / "movie", Selection()).frames))
    (work / "eight").mkdir()
    for number in range(8):
        turned = np.rot90(frames if number < 4 else frames[..., ::-1], number, (1, 2))
        tifffile.imwrite(work / f"eight/{number}.tif", turned)
    count = len(frames)
    yield (
        "`run`, eight movies",
        "cellpheno run eight --pixel-size 0.1017 --interval 20 -o out",
        8 * count,
    )
    yield "`run`, one movie", "cellpheno run movie --interval 20 -o out", count
    yield "The six-stage pipe", PIPE, count
    for source, (name, stage) in zip(
        ["movie --interval 20", *(f"{n}.h5" for n in STAGES)], STAGES.items(), strict=False
    ):
        yield f"`{stage}`", f"cellpheno {stage} {source} -o {name}.h5", count
    yield "`export`, overlay", "cellpheno export fit.h5 -o overlay.mp4", count
    yield "`run`, one still", "cellpheno run still.tif -o out", 0
    yield "`info`", "cellpheno info fit.h5", 0
    yield "`--help`", "cellpheno --help", 0


def _long_movies(work: Path) -> Iterator[tuple[str, str, int]]:
    """One simulated embryo in a wide field, with its frames repeated to a finer interval."""
    cellpheno("simulate", "--seed", 1, "--pixel-size", 0.16, "--interval", 7.5, "-o", work / "s.h5")
    cellpheno("export", work / "s.h5", "--what", "frames", "-o", work / "s.tif")
    frames = tifffile.imread(work / "s.tif")
    margins = [(300, LONG_SIDE - 300 - side) for side in frames.shape[1:]]
    for count in (300, 3000):
        chosen = (frames[index * len(frames) // count] for index in range(count))
        padded = (np.pad(frame, margins, constant_values=np.median(frame)) for frame in chosen)
        shape = (count, LONG_SIDE, LONG_SIDE)
        tifffile.imwrite(work / "long.tif", padded, shape=shape, dtype=np.uint8, bigtiff=True)
        options = f"--pixel-size 0.16 --interval {7.5 * len(frames) / count}"
        yield f"`run`, {count} frames of 1024²", f"cellpheno run long.tif {options} -o out", count


def main(
    data: Data,
    cellpose: Annotated[
        Path | None, typer.Option(help="The python of an environment that has Cellpose 3.1.")
    ] = None,
    long: Annotated[
        bool, typer.Option(help="Also run long movies, which need 7 GB of disk.")
    ] = False,
) -> None:
    if cellpose:
        said = subprocess.run([cellpose, "-c", CELLPOSE], check=True, stdout=subprocess.PIPE).stdout
        print(f"Cellpose's network: {float(said.split()[-1]):.1f} frames a second\n")

    def rows(work: Path) -> Iterator[tuple[str, ...]]:
        for commands, repeats in (
            (_commands(data, work), 3),
            (_long_movies(work) if long else (), 1),
        ):
            for title, script, frames in commands:
                cost = _best(script, work, repeats)
                rate = f"{frames / cost.seconds:.0f}" if frames else ""
                yield title, f"{cost.seconds:.2f}", rate, f"{cost.megabytes:.0f}"

    with tempfile.TemporaryDirectory() as folder:
        print_table(("Command", "Seconds", "Frames a second", "Peak MB"), rows(Path(folder)))


if __name__ == "__main__":
    typer.run(main)
