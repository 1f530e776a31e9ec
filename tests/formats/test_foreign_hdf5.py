"""Other tools' HDF5 files."""

import json

import h5py
import pytest
from numpy.testing import assert_array_equal

from cellpheno.errors import DataError
from cellpheno.formats.movie import Selection
from cellpheno.stages.extract import Reading, extract
from cellpheno.store.container import creating


@pytest.fixture
def path(tmp_path):
    return tmp_path / "movie.h5"


def test_the_only_images_are_taken(path, load, noise):
    with h5py.File(path, "w") as h5:
        h5["a/raw"], h5["stage"], h5["name"] = noise(3, 1, 9, 11), noise(30, 2), "embryo"
        h5["a/raw"].attrs["element_size_um"] = [1, 0.16, 0.16]
    frames, movie = load(path)
    assert_array_equal(frames, noise(3, 9, 11))
    assert (movie.pixel_size_um, "/a/raw" in movie.notes[0]) == (0.16, True)


def test_several_are_listed_or_chosen(path, load, noise):
    with h5py.File(path, "w") as h5:
        h5["dic"], h5["gfp"] = noise(3, 9, 11), noise(3, 9, 11) // 2
    for dataset in (None, "absent"):
        with pytest.raises(DataError, match=r"--dataset: /dic \(3 x 9 x 11\), /gfp"):
            load(path, dataset=dataset)
    assert_array_equal(load(path, dataset="/gfp")[0], noise(3, 9, 11) // 2)


def test_axes_come_from_the_option_or_the_labels(path, load, noise):
    stack = noise(4, 9, 11, 2)
    with h5py.File(path, "w") as h5:
        h5["raw"] = stack
    with pytest.raises(DataError, match="--axes"):
        load(path)
    assert_array_equal(load(path, axes="TYXC", channel=1)[0], stack[..., 1])
    with h5py.File(path, "a") as h5:
        h5["raw"].attrs["axistags"] = json.dumps({"axes": [{"key": key} for key in "tyxc"]})
    assert_array_equal(load(path, channel=1)[0], stack[..., 1])


@pytest.mark.parametrize("dataset", ["link", "group/raw", "soft", "stored", "virtual", None])
def test_data_outside_the_file_is_never_read(path, load, noise, dataset):
    stack, other, raw = noise(3, 9, 11), path.with_name("other.h5"), path.with_name("raw")
    raw.write_bytes(stack.tobytes())
    with h5py.File(other, "w") as h5:
        h5["raw"] = stack
    with h5py.File(path, "w") as h5:
        h5["link"], h5["group"] = h5py.ExternalLink(other, "raw"), h5py.ExternalLink(other, "/")
        h5["soft"] = h5py.SoftLink("/link")
        h5.create_dataset("stored", stack.shape, "u1", external=[(raw, 0, stack.size)])
        layout = h5py.VirtualLayout(stack.shape, "u1")
        layout[:] = h5py.VirtualSource(str(other), "raw", stack.shape)
        h5.create_virtual_dataset("virtual", layout)
        assert_array_equal(h5[dataset or "link"], stack)
    with pytest.raises(DataError, match="never followed"):
        load(path, dataset=dataset)


def test_an_absurd_frame_is_refused_on_its_header(path, load):
    with h5py.File(path, "w") as h5:
        h5.create_dataset("raw", (2, 100_000, 100_000), "u1", chunks=(1, 64, 64))
    with pytest.raises(DataError, match="the limit is"):
        load(path)


@pytest.mark.parametrize("dataset", [None, "weights"])
def test_a_model_says_what_it_is(path, noise, dataset):
    with path.open("w+b") as file, creating(file, "convnet") as h5:
        h5["weights"] = noise(3, 9, 11)
    with pytest.raises(DataError, match="is a network model"):
        extract(None, path, "movie", Reading(Selection(dataset=dataset)))
