"""The denoisers on photographs, beside BM3D; and what denoising does for noisy movies."""

import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Annotated

import cv2
import h5py
import numpy as np
import skimage.data
import tifffile
import torch
import typer
from scipy.ndimage import gaussian_filter

from benchmarks.accuracy import MAP
from benchmarks.common import Data, cellpheno, cost_of, print_table
from cellpheno.arrays import Array
from cellpheno.budget import Budget
from cellpheno.denoise import contrastive, ning
from cellpheno.denoise.apply import Denoiser
from cellpheno.denoise.noise import estimate_sigma
from cellpheno.stages.denoise import bundled_denoiser

app = typer.Typer()
Peer = Annotated[Path | None, typer.Option(help="A Python that has the bm3d package.")]
Row = tuple[object, ...]
CPU = torch.device("cpu")
STANDARD = ("camera", "astronaut", "brick", "grass", "moon", "coins", "text", "chelsea")
BM3D = """
import sys, time, bm3d, numpy
noisy, started = numpy.load(sys.argv[1]), time.perf_counter()
numpy.save(sys.argv[2], bm3d.bm3d(noisy, float(sys.argv[3])))
print(time.perf_counter() - started)
"""


def photo(path: Path) -> Array:
    return np.asarray(cv2.imread(str(path), cv2.IMREAD_GRAYSCALE))


def bsd68(data: Path) -> list[Array]:
    return [photo(path) for path in sorted((data / "photos/BSD68").glob("*.png"))]


def with_noise(clean: Array, sigma: float, seed: int = 0) -> Array:
    """Neither rounded nor clipped, as is usual."""
    return np.asarray(clean + np.random.default_rng(seed).normal(0, sigma, clean.shape))


def psnr(clean: Array, found: Array) -> float:
    return float(10 * np.log10(255**2 / np.mean((found.astype(float) - clean) ** 2)))


@cache
def denoiser(arch: str = "pooled") -> Denoiser:
    return Denoiser(bundled_denoiser(arch), CPU)


def bm3d(python: Path, noisy: Array, sigma: float) -> tuple[Array, float]:
    """Its result, and the seconds that the call itself took."""
    with tempfile.TemporaryDirectory() as folder:
        given, found = Path(folder, "given.npy"), Path(folder, "found.npy")
        np.save(given, noisy)
        seconds = subprocess.check_output([python, "-c", BM3D, given, found, str(sigma)])
        return np.load(found), float(seconds)


def thesis_rows(data: Path) -> Iterator[tuple[str, str, str, str]]:
    """Each claim of the thesis's appendix C, its figure, ours, and the data."""
    clean, peppers = photo(data / "photos/peppers.png"), "Peppers, σ 20; not trained on"
    noisy = with_noise(clean, 20)
    blurred = max(psnr(clean, gaussian_filter(noisy, width)) for width in np.arange(0.5, 1.5, 0.05))
    yield "The noisy image", "22.40 dB", f"{psnr(clean, noisy):.2f} dB", peppers
    for arch, claim in (("ning", "Its energy denoises"), ("pooled", "The default energy")):
        found = psnr(clean, denoiser(arch)(noisy, 20))
        yield claim, "27.73 dB", f"{found:.2f} dB (the best blur: {blurred:.2f})", peppers
    model = bundled_denoiser("ning")
    accepted = f"{model.settings['acceptance']:.1%}"
    yield "Hybrid Monte Carlo's moves are accepted", "over 85%", accepted, "Train400"
    images = [image.astype(np.float32) for image in bsd68(data)]
    patches = contrastive.Training(images, Budget(), CPU, 0).patches
    noise = ning.SIGMA * torch.randn(patches.shape, generator=torch.manual_seed(0))
    kernels = torch.tensor(model.weights["kernels"])
    low, high = (ning.block_energy(each, kernels) for each in (patches, patches + 10 * noise))
    yield (
        "Clean patches have less energy than those with noise of σ 200",
        "a plot",
        f"medians {low.median():.1f} and {high.median():.1f}",
        "2,000 patches of BSD68; not trained on",
    )


def photo_rows(data: Path, peer: Path | None) -> Iterator[Row]:
    peppers, berkeley = photo(data / "photos/peppers.png"), bsd68(data)
    cases = [("Peppers", [peppers], sigma, peer) for sigma in (5, 10, 20, 50)]
    for name in STANDARD:
        image = getattr(skimage.data, name)()
        grey = image if image.ndim == 2 else cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)
        cases.append((name, [grey], 20, peer))
    cases.append(("BSD68, every 14th: 5 images", berkeley[::14], 25, peer))
    cases += [("BSD68", berkeley, sigma, None) for sigma in (15, 25, 50)]
    for name, images, sigma, python in cases:
        ours, theirs = [], []
        for seed, clean in enumerate(images):
            noisy = with_noise(clean, sigma, seed)
            ours.append(psnr(clean, denoiser()(noisy, sigma)))
            if python:
                theirs.append(psnr(clean, bm3d(python, noisy, sigma)[0]))
        yield name, sigma, f"{np.mean(ours):.2f}", f"{np.mean(theirs):.2f}" if python else ""


def estimate_rows(data: Path) -> Iterator[Row]:
    images = bsd68(data)
    for sigma in (5, 10, 25, 50):
        noisy = [with_noise(clean, sigma, seed) for seed, clean in enumerate(images)]
        cells = []
        for frames in (noisy, [each.round().clip(0, 255) for each in noisy]):
            low, middle, high = np.percentile([estimate_sigma([x]) for x in frames], (5, 50, 95))
            cells.append(f"{middle:.1f} ({low:.1f} to {high:.1f})")
        yield sigma, *cells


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
