"""Choosing one of a file's channels, planes or stage positions."""

from collections.abc import Sequence
from pathlib import Path

from cellpheno.errors import DataError, UsageError

_LISTED = 12


def listed(choices: Sequence[str]) -> str:
    """The first few of what may be thousands, on one line."""
    more = f" and {len(choices) - _LISTED} more" if len(choices) > _LISTED else ""
    return " ".join(", ".join(choices[:_LISTED]).split()) + more


def named(index: int, names: Sequence[str]) -> str:
    """A choice as a note gives it: `1 of 0 to 2 (DIC)`."""
    return f"{index} of 0 to {len(names) - 1}" + (f" ({names[index]})" if names[index] else "")


def choose(
    path: Path, option: str, index: int | None, names: Sequence[str], notes: list[str], about: str
) -> int:
    """The index that an option gives. If one is needed and missing, the error lists `names`."""
    if index is not None and index < 0:
        raise UsageError(f"--{option} {index}: {option}s count from 0.")
    if len(names) == 1:
        if index:
            raise DataError(f"{path}: has no {option} {index}; {about}. Leave out --{option}.")
        return 0
    if index is None or index >= len(names):
        choices = listed([f"{number} = {name}" for number, name in enumerate(names) if name])
        raise DataError(
            f"{path}: has {len(names)} {option}s; {about}. Choose one with --{option}, "
            f"from 0 to {len(names) - 1}{choices and ': '}{choices}."
        )
    notes.append(f"read {option} {named(index, names)}")
    return index


def choose_series(path: Path, position: int | None, names: Sequence[str], notes: list[str]) -> int:
    """Apply --position to a file whose stacks each have a header of their own."""
    if len(names) == 1:
        return 0  # The option is left for an axis of positions.
    return choose(path, "position", position, names, notes, "each is a series of its own")
