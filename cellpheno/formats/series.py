"""The order of a folder's frames, from the numbers in their names."""

import math
import re
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from cellpheno.errors import DataError
from cellpheno.formats.kinds import IMAGE_SUFFIXES, files_in

_GAPS_NAMED = 5


@dataclass(frozen=True)
class Series:
    """Files whose names differ in one number, and those numbers, going up."""

    files: list[Path]
    numbers: list[int]

    @property
    def step(self) -> int:
        """What the numbers go up by, where none is missing."""
        return math.gcd(*(after - before for before, after in pairwise(self.numbers))) or 1

    @property
    def ticks(self) -> list[int]:
        """Each file's distance from the first, in steps."""
        step = self.step
        return [(number - self.numbers[0]) // step for number in self.numbers]

    def describe_gaps(self) -> str:
        """The missing numbers, as `5, 8 to 10`; empty if there are none."""
        step = self.step
        gaps = [
            str(before + step)
            if after - before == 2 * step
            else f"{before + step} to {after - step}"
            for before, after in pairwise(self.numbers)
            if after - before > step
        ]
        more = f" and {len(gaps) - _GAPS_NAMED} more gaps" if len(gaps) > _GAPS_NAMED else ""
        return ", ".join(gaps[:_GAPS_NAMED]) + more


def find_series(folder: Path) -> Series:
    """The images of a folder in numeric order. Anything but one series is an error."""
    files = files_in(folder, IMAGE_SUFFIXES)
    if not files:
        raise DataError(
            f"{folder}: holds no TIFF, PNG or JPEG image. Give the folder that holds the frames, "
            "or a single file."
        )
    if len(files) == 1:
        return Series(files, [0])

    def refuse(one: Path, other: Path, cause: str) -> DataError:
        return DataError(
            f"{folder}: is not one numbered series: {one.name} and {other.name} {cause}. "
            "Give each movie, channel and plane a folder of its own."
        )

    # Split at numbers, the text of a name lands at the even places and the numbers at the odd.
    names = [re.split(r"([0-9]+)", file.stem.casefold()) for file in files]
    counters: dict[int, Path] = {}
    for file, name in zip(files, names, strict=True):
        if name[::2] != names[0][::2]:
            raise refuse(files[0], file, "differ in more than a number")
        for place in range(1, len(name), 2):
            if int(name[place]) != int(names[0][place]):
                counters[place] = file
    if len(counters) > 1:
        raise refuse(files[0], max(counters.values()), "are counted by more than one number")
    numbers = [sum(int(name[place]) for place in counters) for name in names]
    ordered = sorted(zip(numbers, files, strict=True))
    for (number, file), (following, other) in pairwise(ordered):
        if number == following:
            raise refuse(file, other, "have the same number")
    return Series([file for _, file in ordered], sorted(numbers))
