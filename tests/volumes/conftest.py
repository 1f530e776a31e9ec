import numpy as np
import pytest
import tifffile
from scipy import ndimage

from cellpheno.labels.inout import from_instances
from tests.helpers import cellpheno


def make_tissue(seed, shape=(16, 48, 48), depth=1, noise=40):
    """Grey values and ids of cells that fill space, with dark walls. Voxels are `depth` deep."""
    rng = np.random.default_rng(seed)
    seeds = np.zeros(shape, np.uint16)
    count = seeds.size * depth // 4000 + 2
    seeds.flat[rng.choice(seeds.size, count, replace=False)] = np.arange(1, count + 1)
    nearest = ndimage.distance_transform_edt(seeds == 0, (depth, 1, 1), False, True)
    ids = seeds[tuple(nearest)]
    grey = 90 + 70.0 * np.stack(list(from_instances(ids))) + rng.normal(0, noise, shape)
    return grey.clip(0, 255).astype(np.uint8), ids


@pytest.fixture(scope="session")
def tissue():
    return make_tissue


@pytest.fixture(scope="session")
def volumes(tmp_path_factory):
    """A folder with train and test volumes: as TIFF, and extracted with their instance masks."""
    folder = tmp_path_factory.mktemp("volumes")
    for seed, name in enumerate(("train", "test")):
        grey, ids = make_tissue(seed)
        stack, masks = folder / f"{name}.tif", folder / f"{name}-ids.tif"
        tifffile.imwrite(stack, grey)
        tifffile.imwrite(masks, ids)
        tifffile.imwrite(folder / f"{name}-in.tif", np.stack(list(from_instances(ids))) * 255)
        raw, options = folder / f"{name}-raw.h5", ("--masks", masks, "--scheme", "instances")
        size = ("--pixel-size", 0.01, "--voxel-depth", 0.01)
        cellpheno("extract", stack, "--axes", "ZYX", *size, "-o", raw).ok()
        cellpheno("label", raw, *options, "-o", folder / f"{name}.h5").ok()
    return folder
