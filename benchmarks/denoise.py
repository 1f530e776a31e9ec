"""The denoisers on photographs, beside BM3D; and what denoising does for noisy movies."""

import shutil
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import h5py
import numpy as np
import skimage.data
import tifffile
import typer

from benchmarks.accuracy import MAP
from benchmarks.common import Data, cellpheno, cost_of, print_table
from benchmarks.denoise_photos import (
    Row,
    bm3d,
    denoiser,
    estimate_rows,
    photo,
    photo_rows,
    thesis_rows,
    with_noise,
)
from cellpheno.arrays import Array

app = typer.Typer()
Peer = Annotated[Path | None, typer.Option(help="A Python that has the bm3d package.")]


def movie_rows(truth: Path, events: list[object], levels: list[float]) -> Iterator[Row]:
    """Noise is in multiples of the first frame's standard deviation."""
    work = truth.parent
    noisy, denoised = work / "noisy.h5", work / "denoised.h5"

    def scores(movie: Path) -> Row:
        cellpheno("run", movie, "-o", work / "run")
        rows = cellpheno("score", work / "run" / movie.name, "--truth", truth, *events)
        value = {(row["metric"], row["of"]): float(row["value"] or "nan") for row in rows}
        errors = np.abs([v for (metric, _), v in value.items() if metric == "event_error_frames"])
        return (
            f"{value['pixel_error', 'three_classes']:.2%}",
            f"{value['iou', 'nucleus_or_spindle']:.3f}",
            f"{(errors <= 1).sum()} of {len(errors)}",
        )

    yield truth.stem, 0, "no", *scores(truth)
    for level in levels:
        shutil.copy(truth, noisy)
        with h5py.File(noisy, "r+") as h5:
            frames = h5.pop("frames")[()]
            h5["frames"] = with_noise(frames, level * frames[0].std()).astype(np.float32)
        yield truth.stem, level, "no", *scores(noisy)
        cellpheno("ebm", "denoise", noisy, "-o", denoised)
        yield truth.stem, level, "yes", *scores(denoised)


@app.command()
def photos(data: Data, peer: Peer = None) -> None:
    """PSNR, and the estimate of the noise."""
    print_table(("Claim", "Thesis", "Ours", "Data"), thesis_rows(data))
    print_table(("Image", "σ", "Ours, dB", "BM3D, dB"), photo_rows(data, peer))
    print_table(("σ", "Estimate", "Estimate, clipped to 8 bits"), estimate_rows(data))


@app.command()
def movies(data: Data, noise: list[float] | None = None) -> None:
    """The default pipeline on the public movie and a simulated one, with noise added."""
    header = ("Movie", "Noise", "Denoised", "Pixel error", "Nucleus IoU", "Events within a frame")
    movie, levels = data / "embryo-movie", noise or [1, 3]
    with tempfile.TemporaryDirectory() as folder:
        frames, real, simulated = (Path(folder, f"{x}.h5") for x in ("frames", "real", "simulated"))
        cellpheno("simulate", "--seed", 7, "-o", simulated)
        print_table(header, movie_rows(simulated, [], levels))
        cellpheno("extract", movie / "frames", "--interval", 20, "-o", frames)
        cellpheno("label", frames, "--masks", movie / "masks", "--map", MAP, "-o", real)
        print_table(header, movie_rows(real, ["--events", movie / "events.csv"], levels))


@app.command()
def speed(data: Data, peer: Peer = None) -> None:
    """Seconds for Peppers, and for 512 x 512 pixels: the call alone, and from start to end."""

    def rows(noisy: Array, work: Path) -> Iterator[Row]:
        size = " x ".join(map(str, noisy.shape))
        tifffile.imwrite(work / "noisy.tif", noisy.astype(np.float32))
        for arch in ("pooled", "ning"):
            denoise, started = denoiser(arch), time.perf_counter()
            denoise(noisy, 20)
            call = time.perf_counter() - started
            stage = f"cellpheno ebm denoise --arch {arch} --sigma 20 -o clean.h5"
            whole = cost_of(f"cellpheno extract noisy.tif | {stage}", work).seconds
            yield size, arch, f"{call:.2f}", f"{whole:.2f}"
        if peer:
            started = time.perf_counter()
            _, call = bm3d(peer, noisy, 20)
            yield size, "bm3d", f"{call:.2f}", f"{time.perf_counter() - started:.2f}"

    with tempfile.TemporaryDirectory() as folder:
        for clean in (photo(data / "photos/peppers.png"), skimage.data.camera()):
            header = ("Pixels", "Method", "The call, s", "Start to end, s")
            print_table(header, rows(with_noise(clean, 20), Path(folder)))


if __name__ == "__main__":
    app()
