"""The working grid, and the map between it and the source's pixels."""

from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np

from cellpheno.arrays import Array

CACHED_PIXELS = 2**19


@dataclass(frozen=True)
class Grid:
    """A box of the source, resampled. Pixel centres are at whole numbers in both."""

    source_height: int
    source_width: int
    left: int
    top: int
    right: int  # exclusive, as is `bottom`
    bottom: int
    step: float  # source pixels in one working pixel
    scale_um: float  # the size of a working pixel; an estimate if the source is uncalibrated

    @classmethod
    def whole(cls, shape: tuple[int, ...], pixel_size_um: float, scale_um: float) -> "Grid":
        height, width = shape
        return cls(height, width, 0, 0, width, height, scale_um / pixel_size_um, scale_um)

    @property
    def shape(self) -> tuple[int, int]:
        height, width = self.bottom - self.top, self.right - self.left
        return round(height * (1 / self.step)), round(width * (1 / self.step))

    @property
    def pixel_size_um(self) -> float:
        """The size of a source pixel, stated or estimated."""
        return self.scale_um / self.step

    @property
    def source_shape(self) -> tuple[int, int]:
        return self.source_height, self.source_width

    def to_source(self, points: Array) -> Array:
        """Source coordinates of working x, y points."""
        return (points + 0.5) * self.step - 0.5 + (self.left, self.top)

    def from_source(self, points: Array) -> Array:
        return (points - (self.left, self.top) + 0.5) / self.step - 0.5

    @property
    def method(self) -> int:
        return cv2.INTER_AREA if self.step >= 1 else cv2.INTER_CUBIC

    def crop(self, frame: Array) -> Array:
        """A source frame's box, in float32."""
        box = frame[self.top : self.bottom, self.left : self.right].astype(np.float32)
        if frame.dtype.kind == "f":
            box[~np.isfinite(box)] = 0
        return box

    def resample(self, frame: Array) -> Array:
        """A source frame on this grid, in float32."""
        box, zoom = self.crop(frame), 1 / self.step
        if self.step > 1 and box.size <= CACHED_PIXELS:  # where it is thrice as fast as OpenCV
            return cv2.transpose(self._averaged(cv2.transpose(self._averaged(box))))
        return cv2.resize(box, None, fx=zoom, fy=zoom, interpolation=self.method)

    def _averaged(self, image: Array) -> Array:
        """The mean of each `step` rows."""
        rows, shares = _overlaps(len(image), self.step)
        means: Array = shares[:, None] @ image[rows]
        return means[:, 0]

    def resample_labels(self, labels: Array) -> Array:
        """Source labels on this grid: each pixel takes the label that covers most of it."""
        present = np.flatnonzero(np.bincount(labels.ravel())).astype(labels.dtype)
        votes = [self.resample(labels == label) for label in present]
        chosen: Array = present[np.argmax(votes, axis=0)]
        return chosen

    def labels_in_source(self, labels: Array) -> Array:
        """Working labels in the source's pixels, with smooth edges; 0 beyond the box."""
        size = (self.right - self.left, self.bottom - self.top)
        offset = 0.5 / self.step - 0.5
        to_working = np.array([[1 / self.step, 0, offset], [0, 1 / self.step, offset]])
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        source = np.zeros(self.source_shape, labels.dtype)
        box, best = source[self.top : self.bottom, self.left : self.right], np.zeros(size[::-1])
        for label in np.unique(labels):
            mask = (labels == label).astype(np.float32)
            vote = cv2.warpAffine(mask, to_working, size, None, flags, cv2.BORDER_REPLICATE)
            box[vote > best] = label
            np.maximum(best, vote, out=best)
        return source


@lru_cache(maxsize=8)
def _overlaps(length: int, step: float) -> tuple[Array, Array]:
    """For each new row, the old rows that it covers, and their shares in it."""
    starts = np.arange(round(length * (1 / step)))[:, None] * step
    rows = starts.astype(int) + np.arange(int(step) + 2)
    stops = np.minimum(starts + step, length)
    covered = (np.minimum(rows + 1, stops) - np.maximum(rows, starts)).clip(0)
    return rows.clip(max=length - 1), (covered / (stops - starts)).astype(np.float32)
