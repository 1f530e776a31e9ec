"""What all our HDF5 files share: the format's name and version, and the checks."""

import errno
import traceback
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO

import h5py

from cellpheno.arrays import Array
from cellpheno.errors import ContentError, DataError
from cellpheno.formats.faults import damaged, reading
from cellpheno.store import journal
from cellpheno.store.input import name_of, seekable
from cellpheno.store.output import STANDARD_STREAM, Output, claim
from cellpheno.store.values import attributes, set_attributes

FORMAT = "cellpheno"
VERSION = 1
SIGNATURE = b"\x89HDF\r\n\x1a\n"
# HDF5 1.10 is the first to checksum all its own structures, and is what Fiji reads.
LIBRARY_VERSIONS = ("v110", "v110")
KINDS = {
    "movie": "a movie",
    "volume": "a volume",
    "convnet": "a network model",
    "ebm": "an EBM model",
    "mrf": "an MRF model",
    "denoiser": "a denoising model",
}
IMAGES = ("movie", "volume")  # the kinds that are not models
_REMEDIES = {
    ("movie", "volume"): "; a volume comes from `cellpheno extract --axes ZYX`",
    ("volume", "movie"): "; volumes take `convnet train --arch unet3d`, its model, `segment`",
}
WRITE_FAULTS = {errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EPIPE, errno.EROFS}


@contextmanager
def creating(file: IO[bytes], kind: str) -> Iterator[h5py.File]:
    """A new file of ours. Going through a file object, HDF5 takes no lock."""
    with h5py.File(file, "w", libver=LIBRARY_VERSIONS, rdcc_nbytes=0) as h5:
        set_attributes(h5, format=FORMAT, format_version=VERSION, kind=kind)
        yield h5


@contextmanager
def opening(path: Path, *kinds: str) -> Iterator[h5py.File]:
    """A file of ours, or standard input, to read: of one of these kinds, if any is named.

    Faults inside the block are laid at its door.
    """
    name = name_of(path)
    with ExitStack() as stack:
        file = seekable(path, stack)
        with reading(Path(name)):
            head = file.read(len(SIGNATURE))
            if not head and path == STANDARD_STREAM:
                raise DataError(f"{name}: is empty; the stage before this one may have failed")
            if head != SIGNATURE:
                what = "not an HDF5 file" if head else "empty"
                raise DataError(
                    f"{name}: is {what}; a movie goes through `cellpheno extract` first"
                )
            h5 = stack.enter_context(h5py.File(file, "r"))
            _check(h5, name, kinds)
        with blaming(name):
            yield h5


@contextmanager
def blaming(name: str) -> Iterator[None]:
    """Name a file in what methods raise about its content, and HDF5 about its bytes."""
    try:
        yield
    except ContentError as error:
        raise DataError(f"{name}: {error}") from error
    except Exception as error:
        if not _is_damage(error):
            raise
        raise damaged(Path(name), str(error)) from error


def checked(frames: Iterable[Array]) -> Iterator[Array]:
    """Frames for a writer, which would take a failure to read them for its own."""
    try:
        yield from frames
    except OSError as error:
        raise ContentError(f"truncated or damaged ({error}). Copy it again.") from error


def _is_damage(error: Exception) -> bool:
    """h5py reports bad bytes with errors of several types, so they are known by their source."""
    *_, (frame, _) = traceback.walk_tb(error.__traceback__)
    from_h5py = frame.f_globals.get("__name__", "").startswith("h5py")
    return from_h5py and getattr(error, "errno", None) not in WRITE_FAULTS


def is_hdf5(path: Path) -> bool:
    with reading(path), path.open("rb") as file:
        return file.read(len(SIGNATURE)) == SIGNATURE


def claim_file(path: Path, inputs: Iterable[Path | None], kind: str, *, force: bool) -> Output:
    """An output that may replace an earlier file of its kind, unless a person has edited that."""

    def may_go(found: Path) -> bool:
        with ExitStack() as stack:
            try:
                h5 = stack.enter_context(opening(found, *_alike(kind)))
            except DataError:
                return False
            if journal.values(journal.read_entries(h5)):
                raise DataError(
                    f"{path}: holds a person's edits; use another name, or --force to replace it"
                )
            return True

    return claim(path, inputs, may_go, force=force)


def _alike(kind: str) -> tuple[str, ...]:
    return IMAGES if kind in IMAGES else (kind,)


def is_ours(path: Path, kind: str) -> bool:
    with suppress(DataError), opening(path, *_alike(kind)):
        return True
    return False


def _check(h5: h5py.File, name: str, kinds: tuple[str, ...]) -> None:
    found = attributes(h5)
    if found.get("format") != FORMAT:
        raise DataError(
            f"{name}: is another tool's HDF5 file; it goes through `cellpheno extract` first"
        )
    if found["format_version"] > VERSION or found["kind"] not in KINDS:
        raise DataError(
            f"{name}: has format version {found['format_version']}, and this cellpheno reads up "
            f"to {VERSION}; upgrade cellpheno"
        )
    if kinds and found["kind"] not in kinds:
        remedy = _REMEDIES.get((found["kind"], kinds[0]), "")
        raise DataError(
            f"{name}: is {KINDS[found['kind']]}, where {KINDS[kinds[0]]} is needed{remedy}"
        )

    def leads_out(path: bytes, link: h5py.h5l.LinkInfo) -> bytes | None:
        """In h5py's low-level terms, which are faster over a hundred columns."""
        if link.type != h5py.h5l.TYPE_HARD:
            return path
        if not isinstance(item := h5py.h5o.open(h5.id, path), h5py.h5d.DatasetID):
            return None
        made = item.get_create_plist()
        return path if made.get_external_count() or made.get_layout() == h5py.h5d.VIRTUAL else None

    if path := h5.id.links.visit(leads_out, info=True):
        shown = path.decode(errors="replace")
        raise DataError(f"{name}: /{shown} links to data elsewhere, which is never followed")
