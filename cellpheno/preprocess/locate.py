"""Find the eggs: their scale where it is unknown, and the box that holds them."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from cellpheno.arrays import Array, spread
from cellpheno.grid import Grid
from cellpheno.morphology import contours, depth, dilate, erode, filled
from cellpheno.preprocess.texture import CELL_UM, granularity, yolk_mask

SEARCH_UM = 0.25  # the scale at which granules are looked for
EGG_UM2 = 1280.0  # mean section of mounted wild-type eggs (Jankele et al. 2021)
EGG_WIDTH_UM = (18.0, 50.0)  # measured eggs are 27-38 µm wide
TRIAL_PIXELS_UM = 0.04 * np.sqrt(2) ** np.arange(10)  # up to 0.9 µm
COARSEST_UM = 1.0  # larger pixels cannot show granules
FIELD_UM = (20.0, 1000.0)  # a smaller field cannot hold an egg; a larger one is refused
LEAST_CONTRAST = 1.5  # of an egg's granularity over its surroundings'
HALO_UM = 1.5  # a patch reaches this far past its cells, since the shell has fine detail too
CRUMB = 8
MARGIN_UM = 8.0  # the gap to the shell, and the drift between the sampled frames


@dataclass
class Blob:
    """A granular patch."""

    mask: Array
    width_um: float
    area_um2: float  # of one egg, where several touch
    contrast: float


def fits_field(shape: tuple[int, ...], pixel_size_um: float) -> bool:
    return FIELD_UM[0] <= min(shape) * pixel_size_um and max(shape) * pixel_size_um <= FIELD_UM[1]


def find_blobs(frame: Array, pixel_size_um: float) -> list[Blob]:
    """The granular patches that would be at least half as wide as a small egg."""
    if pixel_size_um > COARSEST_UM or not fits_field(frame.shape, pixel_size_um):
        return []
    grain = granularity(
        Grid.whole(frame.shape, pixel_size_um, SEARCH_UM).resample(frame), SEARCH_UM
    )
    yolk = filled(contours(yolk_mask(grain)), grain.shape)
    radius = EGG_WIDTH_UM[0] / 4 / CELL_UM
    yolk &= dilate(erode(yolk, radius), radius + 1)
    blobs = []
    for outline in contours(yolk):
        mask = filled([outline], grain.shape)
        width_um = 2 * float(depth(np.pad(mask, 1)).max()) * CELL_UM
        area_um2 = float(erode(mask, HALO_UM / CELL_UM).sum()) * CELL_UM**2
        if cv2.contourArea(outline) < 0.92 * cv2.contourArea(cv2.convexHull(outline)):
            area_um2 = min(area_um2, 1.3 * (width_um - 2 * HALO_UM) ** 2)  # an egg's proportions
        around = dilate(mask, MARGIN_UM / CELL_UM) & ~mask
        background = np.median(grain[around]) if around.any() else np.inf
        contrast = float(np.median(grain[mask]) / max(background, 1e-9))
        blobs.append(Blob(mask, width_um, area_um2, contrast))
    return blobs


def find_eggs(frame: Array, pixel_size_um: float) -> list[Blob]:
    """The patches of an egg's size, unless they are mere crumbs beside a far larger one."""
    blobs = find_blobs(frame, pixel_size_um)
    largest = max((blob.mask.sum() for blob in blobs if blob.contrast >= LEAST_CONTRAST), default=0)
    return [
        blob
        for blob in blobs
        if blob.mask.sum() * CRUMB >= largest
        if EGG_WIDTH_UM[0] <= blob.width_um <= EGG_WIDTH_UM[1] and blob.contrast >= LEAST_CONTRAST
    ]


def shows_eggs(frames: list[Array], pixel_size_um: float) -> bool:
    """Whether most of a few frames show something of an egg's size."""
    shown = [bool(find_eggs(frames[index], pixel_size_um)) for index in spread(len(frames), 3)]
    return 2 * sum(shown) > len(shown)


def estimate_pixel_size(frames: list[Array]) -> float | None:
    """The pixel size that gives the egg the usual area, or None if no egg is seen at any scale.

    Each trial size reveals some patches, and they imply a size in turn. The answer comes from the
    trial that agrees best with itself.
    """
    estimates = []
    for frame in (frames[index] for index in spread(len(frames), 3)):
        ratios = {
            float(trial): np.sqrt(EGG_UM2 / eggs[0].area_um2)
            for trial in TRIAL_PIXELS_UM
            if (eggs := find_eggs(frame, trial))
        }
        if ratios:
            best = min(ratios, key=lambda trial: abs(np.log(ratios[trial])))
            estimates.append(best * ratios[best])
    return float(np.median(estimates)) if estimates else None


def crop_to_eggs(grid: Grid, frames: list[Array], pixel_size_um: float) -> Grid:
    """Shrink a whole-frame grid to the box of every granular patch in `frames`, if there is one."""
    masks = [blob.mask for frame in frames for blob in find_blobs(frame, pixel_size_um)]
    if not masks:
        return grid
    x, y, width, height = cv2.boundingRect(np.any(masks, axis=0).astype(np.uint8))
    corners_um = np.array([[x, y], [x + width, y + height]]) * CELL_UM + [[-MARGIN_UM], [MARGIN_UM]]
    corners = np.clip(corners_um / pixel_size_um, 0, grid.source_shape[::-1]).round().astype(int)
    (left, top), (right, bottom) = corners.tolist()
    return replace(grid, left=left, top=top, right=right, bottom=bottom)
