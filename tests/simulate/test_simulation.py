import numpy as np
import pytest

from cellpheno import classes
from cellpheno.morphology import erode, smooth
from cellpheno.preprocess.shear import shear_angle, shifted_difference
from cellpheno.simulate.movie import Simulation
from cellpheno.simulate.plan import wild_type
from cellpheno.simulate.scenarios import SCENARIOS, plan_of
from tests.helpers import cellpheno, true_classes


def simulation(seed):
    return Simulation(wild_type(seed), pixel_size_um=0.2, interval_s=20)


def detail(frame):
    return frame.image - smooth(frame.image, 3)


def test_a_seed_decides_the_file():
    first, again, other = (
        cellpheno("simulate", "--interval", 600, "--pixel-size", 0.5, "--seed", seed).ok().out
        for seed in (1, 1, 2)
    )
    assert first == again != other


def test_the_help_lists_every_scenario(capsys):
    cellpheno("simulate", "--help").ok()
    listed = capsys.readouterr().out
    assert [name for name in SCENARIOS if name not in listed] == []


def test_the_cells_keep_their_area():
    areas = (true_classes()[1] > 0).sum((1, 2))
    assert np.ptp(areas) < 0.1 * areas.mean()


def test_granules_persist_and_keep_out_of_nuclei():
    now, soon, late = map(simulation(1).frame, (-100, -98, 100))
    yolk, nuclei = (erode(now.classes == kind, 8) for kind in (classes.CYTOPLASM, classes.NUCLEUS))
    assert np.corrcoef(detail(now)[yolk], detail(soon)[yolk])[0, 1] > 0.8
    assert abs(np.corrcoef(detail(now)[yolk], detail(late)[yolk])[0, 1]) < 0.3
    assert detail(now)[nuclei].std() < 0.6 * detail(now)[yolk].std()


@pytest.mark.parametrize("seed", range(5))
def test_the_shear_is_found_from_the_image(seed):
    field = simulation(seed)
    images = [field.frame(time_s).image.astype(np.float32) for time_s in (-400, 0, 400)]
    miss_deg = shear_angle(images, 0.2) - np.degrees(field.microscope.shear)
    assert abs((miss_deg + 90) % 180 - 90) < 10


def test_the_shifted_difference_sees_only_change_along_the_shear():
    ramp = np.tile(np.arange(20, dtype=np.float32), (20, 1))
    assert shifted_difference(ramp, 0, 0.25)[10, 10] == pytest.approx(2)
    assert shifted_difference(ramp, 90, 0.25)[10, 10] == pytest.approx(0)


def test_severity_is_graded():
    shares = [plan_of("par_2", 0, severity).p0.share for severity in (0, 0.5, 1)]
    assert shares == pytest.approx(np.linspace(wild_type(0).p0.share, 0.5, 3))
