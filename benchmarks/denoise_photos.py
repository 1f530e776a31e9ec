"""The denoisers and the estimate of the noise, on photographs and beside BM3D."""

import subprocess
import tempfile
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import cv2
import numpy as np
import skimage.data
import torch
from scipy.ndimage import gaussian_filter

from cellpheno.arrays import Array
from cellpheno.budget import Budget
from cellpheno.denoise import contrastive, ning
from cellpheno.denoise.apply import Denoiser
from cellpheno.denoise.noise import estimate_sigma
from cellpheno.stages.denoise import bundled_denoiser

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
