"""The clock of a movie whose frames say when they were taken."""

import json

import numpy as np
import pytest
import tifffile

from cellpheno.formats.movie import Selection
from cellpheno.stages.extract import Reading, extract
from cellpheno.store.movie import new_movie

TIMES_S = [100, 110, 120.5, 130.5, 170, 180]
ELAPSED_S = [0, 10, 20.5, 30.5, 70, 80]
FRAME = np.zeros((9, 11), "u1")


def ome(path, times, unit="s", **metadata):
    """Two channels, of which the second has `times`."""
    both = [time for stamp in times for time in (0, stamp)]
    plane = {"DeltaT": both, "DeltaTUnit": [unit] * len(both)}
    metadata |= {"axes": "TCYX", "Plane": plane, "Channel": {"Name": ["GFP", "DIC"]}}
    tifffile.imwrite(path, np.tile(FRAME, (len(times), 2, 1, 1)), ome=True, metadata=metadata)
    return path


def extracted(source, output, frames=slice(None), interval_s=None):
    with output.open("w+b") as file, new_movie(file) as movie:
        extract(movie, source, "e", Reading(Selection(frames=frames), interval_s=interval_s))
        found = movie.calibration
    return found.interval_s, (found.ticks * found.interval_s).tolist()


def test_ome_stamps_win_over_the_stated_interval(tmp_path, load):
    movie = load(ome(tmp_path / "e.tif", [1e3 * t for t in TIMES_S], "ms", TimeIncrement=5))[1]
    assert movie.interval_s == 10
    assert movie.ticks(6) * 10 == pytest.approx(ELAPSED_S)
    assert "not the 5 s that the file states; the longest step is 39.5 s" in movie.stamps_note


@pytest.mark.parametrize(
    ("times", "reason", "interval_s"),
    [
        ([0, 0, 0], "do not always go up", 5),
        ([0, 20, 10], "do not always go up", 5),
        ([0, np.nan, 10], "some frames have none", 5),
        ([0, 1e-4, 2e-4], "not a time lapse", 5),
        ([0, 5000, 10_000], "either may be in ms", None),
    ],
)
def test_stamps_that_cannot_be_believed(tmp_path, load, times, reason, interval_s):
    movie = load(ome(tmp_path / "e.tif", times, TimeIncrement=5))[1]
    assert (movie.interval_s, movie.ticks(3).tolist()) == (interval_s, [0, 1, 2])
    assert reason in movie.notes[-1]


def micro_manager(time):
    text = json.dumps({"ElapsedTime-ms": time * 1e3})
    return {"extratags": [(51123, "s", 0, text, False)]}


def metaseries(time):
    value = f"20240101 10:{time // 60:02.0f}:{time % 60:06.3f}"
    prop = f'<prop id="acquisition-time-local" type="time" value="{value}"/>'
    text = f"<MetaData><PlaneInfo>{prop}</PlaneInfo></MetaData>"
    return {"description": text, "software": "MetaSeries"}


@pytest.mark.parametrize("dialect", [micro_manager, metaseries])
def test_a_stamp_in_each_page_or_file(tmp_path, load, dialect):
    (tmp_path / "e").mkdir()
    with tifffile.TiffWriter(tmp_path / "e.tif") as tiff:
        for number, time in enumerate(TIMES_S):
            tiff.write(FRAME, metadata=None, **dialect(time))
            tifffile.imwrite(tmp_path / f"e/t{number}.tif", FRAME, metadata=None, **dialect(time))
    for name in ("e.tif", "e"):
        movie = load(tmp_path / name)[1]
        assert movie.ticks(6) * movie.interval_s == pytest.approx(ELAPSED_S)


@pytest.mark.parametrize("again", [False, True])
def test_extract_keeps_the_stamps_unless_an_interval_is_given(tmp_path, again):
    source, output = ome(tmp_path / "e.tif", TIMES_S), tmp_path / "out.h5"
    if again:
        extracted(source, source := tmp_path / "e.h5")
    assert extracted(source, output) == (10, pytest.approx(ELAPSED_S))
    assert extracted(source, output, slice(1, None, 2))[1] == pytest.approx([0, 20.5, 70])
    assert extracted(source, output, interval_s=3) == (3, [0, 3, 6, 9, 12, 15])
    assert extracted(source, output, slice(1, None, 2), 3) == (6, [0, 6, 12])
