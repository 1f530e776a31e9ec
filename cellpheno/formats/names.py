"""A name for each movie of a batch that no other has."""

import os
import unicodedata
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from cellpheno.formats import kinds


@dataclass
class _Naming:
    """A movie's name so far, and the parts of its path that are left to lengthen it with."""

    movie: Path
    name: str
    parents: tuple[str, ...]
    extension: str


def stem_of(movie: Path) -> str:
    """A movie's name where no other has it."""
    full = Path(os.path.normpath(movie.absolute()))
    return full.name if kinds.is_folder(movie) else full.stem


def by_name(movies: list[Path]) -> dict[str, Path]:
    namings = []
    for movie in movies:
        full = Path(os.path.normpath(movie.absolute()))
        extension = "" if kinds.is_folder(movie) else full.suffix[1:]
        namings.append(_Naming(movie, stem_of(movie), full.parent.parts[1:], extension))
    while True:
        groups = defaultdict(list)
        for naming in namings:
            # Some file systems tell apart neither letter case nor two encodings of an accent.
            groups[unicodedata.normalize("NFC", naming.name).casefold()].append(naming)
        if len(groups) == len(namings):
            return {naming.name: naming.movie for naming in namings}
        for group in groups.values():
            if len(group) > 1:
                _tell_apart(group)


def _tell_apart(group: list[_Naming]) -> None:
    """Lengthen equal names: by a folder if those differ, or else the extension, or a number."""
    by_folder = len({naming.parents for naming in group}) > 1
    by_extension = len({naming.extension.lower() for naming in group}) > 1
    for number, naming in enumerate(sorted(group, key=lambda naming: naming.movie), start=1):
        if by_folder:
            naming.name = "_".join([*naming.parents[-1:], naming.name])
            naming.parents = naming.parents[:-1]
        elif by_extension:
            naming.name += f"_{naming.extension}" if naming.extension else ""
            naming.extension = ""
        else:
            naming.name += f"_{number}"
