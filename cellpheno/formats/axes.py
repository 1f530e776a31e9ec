"""What each axis of a file means, and which of its images make the movie."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from cellpheno.arrays import Array
from cellpheno.errors import DataError, UsageError
from cellpheno.formats.movie import Selection
from cellpheno.formats.source import Source

_CHOSEN_BY = {"C": "channel", "Z": "plane"}
_LUMA = np.array([0.299, 0.587, 0.114])  # ITU-R BT.601, as ffmpeg weighs a video's colours.


@dataclass(frozen=True)
class Timeline:
    """The frames of one channel and plane of a file.

    Attributes:
        images: The number of the image that holds each frame.
        samples: Which sample of that image the frame is; None where it is the image made grey.
    """

    source: Source
    images: list[int]
    samples: list[int] | None
    notes: list[str]

    def read(self, frames: slice) -> Iterator[Array]:
        """The chosen frames, grey."""
        images = self.source.read(self.images[frames])
        if self.samples is None:
            return map(_grey, images)
        return (image[..., s] for image, s in zip(images, self.samples[frames], strict=True))


def find_timeline(source: Source, selection: Selection) -> Timeline:
    """Apply --axes, --channel and --plane. A choice that is needed and not given is an error."""
    notes: list[str] = []
    stack, sample = _meanings(source, selection, notes)
    axes, shape, samples = stack, source.stack_shape, 1
    if sample not in ("", "S"):
        samples = source.image_shape[-1 if source.image_axes.startswith("YX") else 0]
        axes, shape = stack + sample, (*shape, samples)
    elif source.image_axes == "SYX" and not stack and selection.axes is None:
        notes.append("read as one colour frame; if its colours are frames, give --axes TYX")

    lengths = dict(zip(axes, shape, strict=True))
    chosen = {letter: _choose(source, letter, lengths, selection, notes) for letter in _CHOSEN_BY}
    numbers = np.arange(math.prod(shape)).reshape(shape)
    numbers = np.ravel(numbers[tuple(chosen.get(letter, slice(None)) for letter in axes)])
    within = (numbers % samples).tolist() if samples > 1 else None
    return Timeline(source, (numbers // samples).tolist(), within, notes)


def _meanings(source: Source, selection: Selection, notes: list[str]) -> tuple[str, str]:
    """The letters of the stack's axes, and of a pixel's samples if it has several."""
    if selection.axes is not None:
        return _as_given(source, selection.axes)
    stack, sample = source.stack_axes, source.image_axes.replace("YX", "")
    option = _CHOSEN_BY.get(stack)
    if len(stack) == 1 and stack != "R" and sample != "T":
        if option is None:
            stack = "T"
        elif getattr(selection, option) is None:
            notes.append(f"read the file's {source.stack_shape[0]} {option}s as frames in time")
            stack = "T"
    if "R" in stack:
        raise DataError(
            f"{source.path}: holds {source.stack_shape[stack.index('R')]} stage positions, as R in "
            f"{source.layout}. Save each as a file of its own, or call that axis C or Z with "
            "--axes and choose with --channel or --plane."
        )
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
            f"--axes {given}: give YX and, once each, any of T (time), Z (plane), C (channel) "
            "and S (colour), in the file's order, such as TZYX."
        )
    depth, stored = len(source.stack_axes), source.image_axes
    stack, image = letters[:depth], letters[depth:]
    if len(image) == len(stored) and image.find("YX") == stored.find("YX") and "S" not in stack:
        sample = image.replace("YX", "")
        if sample != "S" or "S" in stored:
            return stack, sample
    # Colour may go unnamed, and a single frame is a movie too.
    if stored.replace("S", "") == "YX" and not after and "S" not in before:
        sample = stored.replace("YX", "")
        if len(before) == depth or (before == "T" and not depth):
            return before[:depth], sample
    raise DataError(
        f"{source.path}: --axes {given} does not fit its axes, {source.layout}. "
        "Give one letter for each, with YX in the same place."
    )


def _is_valid(letters: str) -> bool:
    return set(letters) <= set("TZCS") and len(set(letters)) == len(letters)


def _choose(
    source: Source, letter: str, lengths: dict[str, int], selection: Selection, notes: list[str]
) -> int:
    """The index along the channel or plane axis."""
    option, length = _CHOSEN_BY[letter], lengths.get(letter, 1)
    index: int | None = getattr(selection, option)
    if index is not None and index < 0:
        raise UsageError(f"--{option} {index}: {option}s count from 0.")
    if length == 1:
        if index:
            raise DataError(
                f"{source.path}: has no {option} {index}; its axes are {source.layout}. "
                f"Leave out --{option}, or say which axis is {letter} with --axes."
            )
        return 0
    if index is None or index >= length:
        raise DataError(
            f"{source.path}: has {length} {option}s; its axes are {source.layout}. "
            f"Choose one with --{option}, from 0 to {length - 1}."
        )
    notes.append(f"read {option} {index} of 0 to {length - 1}")
    return index


def _grey(image: Array) -> Array:
    """Brightness, in the image's own type. Opacity is dropped."""
    if image.ndim == 2:
        return image
    if image.shape[-1] < 3:
        return image[..., 0]
    grey: Array = np.einsum("yxs,s->yx", image[..., :3], _LUMA)
    return (grey if image.dtype.kind == "f" else grey.round()).astype(image.dtype)
