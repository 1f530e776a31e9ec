"""What each axis of a file means."""

from cellpheno.errors import DataError, UsageError
from cellpheno.formats.movie import Selection
from cellpheno.formats.source import Source

_CHOSEN_BY = {"C": "channel", "Z": "plane"}


def meanings(source: Source, selection: Selection, notes: list[str]) -> tuple[str, str]:
    """The letters of the stack's axes, and of a pixel's samples if it has several."""
    if selection.axes is not None:
        return _as_given(source, selection.axes)
    stack, sample = source.stack_axes, source.image_axes.replace("YX", "")
    option = _CHOSEN_BY.get(stack)
    true_channels = stack == "C" and any(source.channel_names)
    if len(stack) == 1 and stack != "R" and sample != "T" and not true_channels:
        if option is None:
            stack = "T"
        elif getattr(selection, option) is None:
            notes.append(f"read the file's {source.stack_shape[0]} {option}s as frames in time")
            stack = "T"
    if not _is_valid(stack + sample):
        raise DataError(
            f"{source.path}: does not say what its axes are: {source.layout}. "
            "Name them with --axes, such as TZYX or TCYX."
        )
    return stack, sample


def _as_given(source: Source, given: str) -> tuple[str, str]:
    letters = given.upper()
    before, found, after = letters.partition("YX")
    if not found or not _is_valid(before + after):
        raise UsageError(
            f"--axes {given}: give YX and, once each, any of T (time), Z (plane), C (channel), "
            "R (stage position) and S (colour), in the file's order, such as TZYX."
        )
    depth, stored = len(source.stack_axes), source.image_axes
    stack, image = letters[:depth], letters[depth:]
    if len(image) == len(stored) and image.find("YX") == stored.find("YX") and "S" not in stack:
        sample = image.replace("YX", "")
        if sample != "S" or "S" in stored:
            return stack, sample
    # Colour may go unnamed, and a single frame is a movie or a volume too.
    if stored.replace("S", "") == "YX" and not after and "S" not in before:
        sample = stored.replace("YX", "")
        if len(before) == depth or (before in ("T", "Z") and not depth):
            return before[:depth], sample
    raise DataError(
        f"{source.path}: --axes {given} does not fit its axes, {source.layout}. "
        "Give one letter for each, with YX in the same place."
    )


def _is_valid(letters: str) -> bool:
    return set(letters) <= set("TZCRS") and len(set(letters)) == len(letters)
