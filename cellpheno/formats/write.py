from collections.abc import Iterable
from pathlib import Path

from numpy.typing import DTypeLike

from cellpheno.arrays import Array


def write_label_tiff(
    path: Path,
    frames: Iterable[Array],
    *,
    shape: tuple[int, int, int],
    dtype: DTypeLike,
    pixel_size_um: float | None,
    interval_s: float | None,
) -> None:
    raise NotImplementedError


def write_video(path: Path, frames: Iterable[Array], *, suffix: str, fps: float) -> None:
    raise NotImplementedError


def is_our_export(path: Path) -> bool:
    raise NotImplementedError
