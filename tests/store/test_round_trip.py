import io
import json
import random
import sys

import h5py
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from cellpheno.store.movie import new_movie
from cellpheno.store.values import attributes, set_attributes, write_array
from tests.helpers import cellpheno

STACKS = arrays.arrays(
    st.sampled_from(["u1", "i1", "u2", "i2", "i4", "f4", "f8"]),
    arrays.array_shapes(min_dims=3, max_dims=3, max_side=7),
)


@settings(derandomize=True, deadline=None, database=None, max_examples=60)
@given(
    STACKS,
    st.sampled_from(["frames", "probs"]),
    st.text(st.characters(exclude_characters="\0", codec="utf-8")),
)
def test_stacks_and_names_come_back_as_they_went_in(stack, dataset, name):
    file = io.BytesIO()
    with new_movie(file) as movie:
        assert movie.write_stack(dataset, stack) == len(stack)
        set_attributes(movie.h5, movie=name)
    with h5py.File(file) as h5:
        assert h5[dataset].dtype == stack.dtype
        assert h5[dataset][()].tobytes() == stack.tobytes()
        assert attributes(h5)["movie"] == name


def test_a_long_clock_and_a_long_history_fit(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "argv", ["cellpheno", *(f"movies/é-{n}.tif" for n in range(5000))])
    with (tmp_path / "long.h5").open("w+b") as file, new_movie(file) as movie:
        write_array(movie.h5, "ticks", np.arange(10_000) * 1.5)
        movie.record("extract")
    summary = json.loads(cellpheno("info", tmp_path / "long.h5", "--json").ok().out)
    assert summary["frames"] == 10_000
    assert summary["history"][0]["command"] == sys.argv[1:]


@pytest.fixture(scope="module")
def whole(short, tmp_path_factory):
    """A small file that has every dataset."""
    folder = tmp_path_factory.mktemp("whole")
    cellpheno("extract", short, "--frames", ":2", "-o", folder / "0.h5").ok()
    for number, stage in enumerate(["convnet apply", "ebm clean", "fit"]):
        cellpheno(*stage.split(), folder / f"{number}.h5", "-o", folder / f"{number + 1}.h5").ok()
    return folder / "3.h5"


@pytest.mark.parametrize(
    "command", ["measure --table objects", "export --what frames", "export --what classes"]
)
def test_a_damaged_copy_gives_a_clean_error_or_the_right_data(whole, tmp_path, command):
    content, rng, refusals = whole.read_bytes(), random.Random(command), 0
    right = cellpheno(*command.split(), whole).ok().out
    for trial in range(120):
        damaged = bytearray(content)
        # The file's own structures and the fit lie near its ends.
        place = rng.choice(
            [rng.randrange(len(content)), rng.randrange(4000), -rng.randrange(1, 40_000)]
        )
        if trial % 10:
            damaged[place] ^= 1 << rng.randrange(8)
        else:
            del damaged[place:]
        (tmp_path / "damaged.h5").write_bytes(damaged)
        ran = cellpheno(*command.split(), tmp_path / "damaged.h5")
        if ran.status:
            ran.refused(1, "damaged.h5")
            refusals += 1
        else:
            assert ran.out == right, place
    assert 12 < refusals < 120
