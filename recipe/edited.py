"""Real frames, edited to show what the one real embryo never does."""

import cv2
import numpy as np

from cellpheno import classes
from cellpheno.arrays import Array
from cellpheno.morphology import centroid, depth, dilate, erode, pieces, smooth
from cellpheno.preprocess.contrast import GREY
from cellpheno.preprocess.method import Preprocessing

UM = 1 / Preprocessing().scale_um  # working pixels
PATCH = 20  # pixels


class Editor:
    """Fades walls, opens them, erases nuclei, and pastes some where no wall divides them."""

    def __init__(self, pairs: list[tuple[Array, Array]], rng: np.random.Generator) -> None:
        self.pairs, self.rng = pairs, rng
        self.patches: list[Array] = []
        for image, truth in pairs[::3]:
            rows, columns = np.nonzero(erode(truth == classes.CYTOPLASM, 0.9 * PATCH))
            for index in rng.permutation(len(rows))[:12]:
                y, x = rows[index] - PATCH // 2, columns[index] - PATCH // 2
                patch = image[y : y + PATCH, x : x + PATCH].astype(np.float32)
                self.patches.append(patch - patch.mean())

    def edit(self, pair: tuple[Array, Array]) -> tuple[Array, Array]:
        image, truth = pair[0].astype(np.float32) - GREY, pair[1].copy()
        inside = depth(truth != classes.OUTSIDE)
        walls = (truth == classes.WALL) & (inside > 1.2 * UM)
        cell_count = (
            np.bincount(pieces(inside * ~dilate(walls, 1) > 2 * UM).ravel()) > 500
        ).sum() - 1
        nuclear = np.isin(truth, (classes.MEMBRANE, classes.NUCLEUS, classes.SPINDLE))
        yolk = (inside > 1.5 * UM) & ~dilate(nuclear, 1)
        if cell_count == 2 and self.rng.random() < 0.4:
            # A deep pseudocleavage, or a furrow that has retreated.
            stub = self.rng.uniform(2, 11) * UM + 2 * UM * self._field(image.shape, 12)
            gone = dilate(walls, 2.5 * UM) & (inside > stub) & yolk
            image = self._overlay(image, smooth(gone, 2))
            truth[gone] = classes.CYTOPLASM
        else:
            fade = np.clip(self.rng.uniform(0.2, 0.7) + 0.3 * self._field(image.shape, 8), 0, 0.85)
            image = self._overlay(image, fade * smooth(dilate(walls, 2 * UM) & yolk, 2))
        # The same patches go where nothing is hidden, so that they say nothing about walls.
        decoy = (self._field(image.shape, 5) > 1) & erode(truth == classes.CYTOPLASM, 2 * UM)
        image = self._overlay(image, smooth(decoy, 2))
        if self.rng.random() < 0.15:
            image = self._erase_nucleus(image, truth, nuclear)
        for _ in range(self.rng.choice([0, 0, 1, 2])):
            self._paste_nucleus(image, truth)
        return np.clip(image + GREY + 0.5, 0, 255).astype(np.uint8), truth

    def _field(self, shape: tuple[int, ...], size_um: float) -> Array:
        coarse = self.rng.standard_normal([int(side / size_um / UM) + 2 for side in shape])
        return cv2.resize(coarse, shape[::-1], interpolation=cv2.INTER_CUBIC)

    def _overlay(self, image: Array, opacity: Array) -> Array:
        """Blend in plain cytoplasm, keeping the granules' variance."""
        rows, columns = (side // PATCH + 1 for side in image.shape)
        chosen = self.rng.integers(len(self.patches), size=(rows, columns))
        quilt = np.block([[self.patches[index] for index in row] for row in chosen])
        quilt = quilt[: image.shape[0], : image.shape[1]]
        shading = smooth(image, 4 * UM)
        opacity = np.clip(opacity, 0, 1)
        blend: Array = shading + (image - shading) * (1 - opacity)
        return blend + quilt * np.sqrt(1 - (1 - opacity) ** 2)  # type: ignore[no-any-return]

    def _erase_nucleus(self, image: Array, truth: Array, nuclear: Array) -> Array:
        zones = pieces(nuclear)
        if not zones.any():
            return image
        gone = dilate(zones == self.rng.integers(1, zones.max() + 1), 2 * UM)
        gone &= ~dilate(np.isin(truth, (classes.WALL, classes.OUTSIDE)), UM)
        truth[gone] = classes.CYTOPLASM
        return self._overlay(image, smooth(gone, 2))

    def _paste_nucleus(self, image: Array, truth: Array) -> None:
        donor, donor_truth = self.pairs[self.rng.integers(len(self.pairs))]
        cores = pieces(donor_truth == classes.NUCLEUS)
        if not cores.any():
            return
        nucleus = dilate(cores == self.rng.integers(1, cores.max() + 1), 0.5 * UM)
        zoom = self.rng.uniform(0.6, 1.05)
        room = erode(truth == classes.CYTOPLASM, zoom * depth(nucleus).max() + 1)
        if room.any():
            to = np.argwhere(room)[self.rng.integers(room.sum())][::-1]
            move = np.column_stack([zoom * np.eye(2), to - zoom * centroid(nucleus)])
            size = image.shape[::-1]
            mask = cv2.warpAffine(nucleus.astype(np.float32), move, size) > 0.5
            opacity = smooth(dilate(mask, 2), 1.2)
            image += opacity * (cv2.warpAffine(donor.astype(np.float32) - GREY, move, size) - image)
            mask &= truth == classes.CYTOPLASM
            truth[mask] = np.where(erode(mask, 0.5 * UM), classes.NUCLEUS, classes.MEMBRANE)[mask]
