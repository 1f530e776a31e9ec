import numpy as np
import pytest
import torch

from cellpheno import classes
from cellpheno.ebm import energy
from cellpheno.ebm.clean import Cleaner
from cellpheno.ebm.search import with_margin
from cellpheno.ebm.train import margin_loss
from cellpheno.labels.decide import likeliest, pooled
from cellpheno.labels.score import PixelScore
from cellpheno.stages.train_ebm import labelled_probs
from cellpheno.store.models import read_model
from cellpheno.store.movie import reading_movie
from tests.helpers import cellpheno

CPU = torch.device("cpu")
MODEL = read_model(None, "ebm")
WEIGHTS = [torch.tensor(MODEL.weights[name]) for name in ("kernels", "biases")]


def test_the_price_is_bounded():
    assert energy.price(torch.tensor([0, 1, -3, 1e4])).tolist() == pytest.approx([0, 0.5, 0.9, 1])


def test_the_margin_loss_takes_the_best_wrong_answer():
    loss = margin_loss(torch.tensor([2.0]), torch.tensor([[30.0], [10.0]]), 20, 0.1)
    assert loss.item() == pytest.approx(2 + 20 * np.exp(-1))


def test_doubt_between_nucleus_and_spindle_does_not_make_cytoplasm():
    probs = np.array([0, 0, 100, 0, 80, 75], np.uint8)[:, None]
    assert (probs.argmax(0), likeliest(probs)) == (classes.CYTOPLASM, classes.NUCLEUS)


def test_the_incremental_energy_is_exact():
    generator = torch.Generator().manual_seed(0)
    patches = torch.randint(classes.COUNT, (50, 9, 9), generator=generator, dtype=torch.uint8)
    new, changed = torch.randint(classes.COUNT, (50,), generator=generator), patches.clone()
    changed[:, 4, 4] = new
    whole = energy.constraint_energy(changed, *WEIGHTS) - energy.constraint_energy(
        patches, *WEIGHTS
    )
    assert whole.abs().max() > 1
    assert torch.allclose(
        energy.Increments(*WEIGHTS).of(patches, new[:, None])[:, 0], whole, atol=2e-3
    )


@pytest.mark.parametrize("seed", range(4))
def test_descent_lowers_the_energy(seed):
    probs = (
        np.random.default_rng(seed).dirichlet([1] * 6, (14, 17)).transpose(2, 0, 1) * 255
    ).astype(np.uint8)
    odds = pooled(probs)
    start, (end,) = odds.argmax(0), Cleaner(MODEL, CPU).clean([probs])

    def total(labels):
        padded = with_margin(torch.tensor(start, dtype=torch.uint8)[None])
        padded[0, 4:-4, 4:-4] = torch.tensor(labels)
        costs = energy.surprise(torch.tensor(np.take_along_axis(odds, labels[None].astype(int), 0)))
        credit = MODEL.settings["wall_credit"] * (labels == classes.WALL).sum()
        return (
            MODEL.settings["association"] * costs.sum()
            - credit
            + energy.constraint_energy(padded, *WEIGHTS)
        )

    assert total(end) < total(start)


def test_a_doubtful_speck_goes_and_a_doubtful_wall_stays():
    probs = np.zeros((classes.COUNT, 40, 40), np.uint8)
    probs[classes.CYTOPLASM] = 255
    for kind, place in ((classes.WALL, np.s_[:, 8:12]), (classes.SPINDLE, np.s_[20, 28])):
        probs[kind][place], probs[classes.CYTOPLASM][place] = 140, 115
    (cleaned,) = Cleaner(MODEL, CPU).clean([probs])
    assert (probs.argmax(0) == classes.SPINDLE).sum() == 1
    assert (cleaned == classes.SPINDLE).sum() == 0
    assert (cleaned[:, 8:12] == classes.WALL).all()


def test_a_trained_model_removes_specks_and_keeps_the_walls(staged, tmp_path, monkeypatch):
    monkeypatch.setattr("cellpheno.ebm.train.TUNING_FRAMES", 8)
    monkeypatch.setattr("cellpheno.ebm.train.BATCH", 64)
    cellpheno("ebm", "train", staged / "probs.h5", "--steps", 400, "-o", tmp_path / "ebm.h5").ok()
    with reading_movie(staged / "probs.h5") as movie:
        probs, truths = zip(*labelled_probs(movie)[::4], strict=True)
    plain = PixelScore.of(
        (each.argmax(0), truth) for each, truth in zip(probs, truths, strict=True)
    )
    for path in (tmp_path / "ebm.h5", None):
        cleaned = PixelScore.of(
            zip(Cleaner(read_model(path, "ebm"), CPU).clean(probs), truths, strict=True)
        )
        assert cleaned.specks < 0.6 * plain.specks
        assert cleaned.recall(classes.WALL) > plain.recall(classes.WALL) - 0.002
        assert cleaned.mean_iou > plain.mean_iou - 0.002
