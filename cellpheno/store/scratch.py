"""Frames that are needed again and again, kept on disk so that memory does not grow."""

from collections.abc import Iterable
from typing import IO

import numpy as np

from cellpheno.arrays import Array


class Scratch:
    """A stack of frames of one shape and type, in a file that nothing else uses."""

    def __init__(self, file: IO[bytes], frames: Iterable[Array]) -> None:
        self.file, self.count = file, 0
        for frame in frames:
            file.write(frame.tobytes())
            self.count, self.like = self.count + 1, frame

    def __len__(self) -> int:
        return self.count

    def __getitem__(self, index: int) -> Array:
        self.file.seek(index * self.like.nbytes)
        return np.frombuffer(self.file.read(self.like.nbytes), self.like.dtype).reshape(
            self.like.shape
        )
