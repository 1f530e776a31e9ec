"""Which of a file's images make the movie."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from cellpheno.arrays import Array
from cellpheno.formats.axes import meanings
from cellpheno.formats.channels import transmitted_by_name, transmitted_by_pixels
from cellpheno.formats.choices import choose, named
from cellpheno.formats.movie import Selection
from cellpheno.formats.source import Source

_LUMA = np.array([0.299, 0.587, 0.114])  # ITU-R BT.601, as ffmpeg weighs a video's colours.


@dataclass(frozen=True)
class Timeline:
    """The grey pictures of one position and channel of a file.

    Attributes:
        pictures: Their numbers, as (T, Z). Z has one entry unless the plane is yet to be found.
        samples: How many pictures an image holds; 1 where it is made grey as a whole.
        channel: The channel that was given or found; None if there is only one.
    """

    source: Source
    pictures: Array
    samples: int
    channel: int | None
    notes: list[str]

    def read(self, pictures: Array) -> Iterator[Array]:
        """Pictures, in the order given."""
        return _read(self.source, self.samples, pictures)

    def stamps_s(self, pictures: Array) -> list[float]:
        """When pictures were taken. Stamps in a form that is not known count as none."""
        with suppress(Exception):
            if self.source.stamps:
                return self.source.stamps((pictures // self.samples).tolist())
        return []


def find_timeline(source: Source, selection: Selection, *, in_series: bool = False) -> Timeline:
    """Apply a selection but for its frames. A choice that is needed and not plain is an error.

    `in_series` says that the file is one time point of several.
    """
    notes: list[str] = []
    stack, sample = meanings(source, selection, notes)
    if selection.is_volume and not in_series:  # Its slices are read as a movie's frames are.
        stack, sample = stack.replace("Z", "T"), sample.replace("Z", "T")
    axes, shape, samples = stack, source.stack_shape, 1
    if sample not in ("", "S"):
        samples = source.image_shape[-1 if source.image_axes.startswith("YX") else 0]
        axes, shape = stack + sample, (*shape, samples)
    elif source.image_axes == "SYX" and not stack and selection.axes is None:
        notes.append("read as one colour frame; if its colours are frames, give --axes TYX")
    absent = "".join(letter for letter in "RCTZ" if letter not in axes)
    pictures = np.arange(math.prod(shape)).reshape(*shape, *(1 for _ in absent))
    pictures = pictures.transpose([(axes + absent).index(letter) for letter in "RCTZ"])

    def pick(option: str, index: int | None, names: list[str]) -> int:
        about = f"its axes are {source.layout}, unless --axes says otherwise"
        return choose(source.path, option, index, names, notes, about)

    position = None if source.is_series else selection.position
    pictures = pictures[pick("position", position, [""] * len(pictures))]

    names = list(source.channel_names)
    if len(names) != len(pictures) or stack.find("C") != source.stack_axes.find("C"):
        names = [""] * len(pictures)
    channel = None
    if selection.channel is None and len(names) > 1:
        channel = _find_channel(source, samples, pictures, names, notes)
    if channel is None:
        channel = pick("channel", selection.channel, names)
    pictures = pictures[channel]

    times, planes = pictures.shape
    if selection.plane is not None or not (times > 1 or in_series):
        pictures = pictures[:, [pick("plane", selection.plane, [""] * planes)]]
    return Timeline(source, pictures, samples, channel if len(names) > 1 else None, notes)


def _find_channel(
    source: Source, samples: int, pictures: Array, names: list[str], notes: list[str]
) -> int | None:
    """The transmitted light among pictures (C, T, Z), judged in the middle of the movie."""
    channel, cue = transmitted_by_name(names), "name"
    if channel is None:
        middle = pictures[:, pictures.shape[1] // 2, pictures.shape[2] // 2]
        channel, cue = transmitted_by_pixels(_read(source, samples, middle)), "bright background"
    if channel is not None:
        notes.append(
            f"read channel {named(channel, names)}, the transmitted light by its {cue}; "
            "--channel chooses another"
        )
    return channel


def _read(source: Source, samples: int, pictures: Array) -> Iterator[Array]:
    # A source is read forwards, so it starts again wherever the numbers go down.
    for run in np.split(pictures, np.flatnonzero(np.diff(pictures // samples) < 0) + 1):
        for picture, image in zip(run, source.read((run // samples).tolist()), strict=True):
            yield image[..., picture % samples] if samples > 1 else _grey(image)


def _grey(image: Array) -> Array:
    """Brightness, in the image's own type. Opacity is dropped."""
    if image.ndim == 2:
        return image
    if image.shape[-1] < 3:
        return image[..., 0]
    grey: Array = np.einsum("yxs,s->yx", image[..., :3], _LUMA)
    return (grey if image.dtype.kind == "f" else grey.round()).astype(image.dtype)
