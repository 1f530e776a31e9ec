"""The limits on what is read, and the one place where a library's failure becomes a message."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from cellpheno.errors import DataError, UsageError, WriteError

# These libraries log each oddity of a header, once a file. Those that matter are raised or noted.
for _library in ("tifffile", "roifile", "imagecodecs", "liffile"):
    logging.getLogger(_library).setLevel(logging.CRITICAL)

MAX_SIDE = 8192  # Of a square frame. Larger than any microscope camera, and it fits in memory.
MAX_IMAGES = 1_000_000  # A day at ten frames a second.


def check_size(path: Path, height: int, width: int, images: int = 1) -> None:
    """Refuse what a header claims, before any memory is set aside for it."""
    if not 0 < height * width <= MAX_SIDE**2:
        raise DataError(
            f"{path}: its header claims frames of {width} x {height} pixels; the limit is the "
            f"area of {MAX_SIDE} x {MAX_SIDE}. Crop it, or copy it again if it is damaged."
        )
    if images > MAX_IMAGES:
        raise DataError(
            f"{path}: its header claims {images:,} images; the limit is {MAX_IMAGES:,}. "
            "Split it, or copy it again if it is damaged."
        )


def damaged(path: Path, cause: str) -> DataError:
    """The error for a file that is of a known kind but does not hold together."""
    return DataError(f"{path}: truncated or damaged ({cause}). Copy or export it again.")


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Blame `path` for any failure inside. On bad bytes, decoders raise errors of every type."""
    try:
        yield
    except (DataError, UsageError):
        raise
    except Exception as error:
        if isinstance(error, OSError) and error.strerror:
            raise DataError(
                f"{path}: cannot be read ({error.strerror}). Check the path and its permissions."
            ) from error
        raise damaged(path, str(error).partition("\n")[0] or type(error).__name__) from error


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Blame `path` for a failure of the disk inside."""
    try:
        yield
    except OSError as error:
        raise WriteError(
            f"{path}: cannot be written ({error.strerror or error}). "
            "Check the free space and the folder's permissions."
        ) from error
