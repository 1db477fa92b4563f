import numpy as np
import pytest

from fm_core import Diverged
from fm_core.datasets import planted
from fm_lab.training.early_stopping import compute_validation_losses, train_to_best_epoch
from fm_lab.training.loop import TrainingLoop

DATASET = planted(rows=200, seed=0)


def test_epochs_and_steps_give_the_same_model_as_the_trainer():
    expected, by_epoch, by_step = (DATASET.create_trainer(k=2, batch_size=32) for _ in range(3))
    for _ in range(3):
        expected.epoch()
    assert list(TrainingLoop(by_epoch, 3)) == [1, 2, 3]
    loop = TrainingLoop(by_step, 3)
    while not loop.finished:
        assert loop.advance(4)
    assert by_step.epochs == 3
    np.testing.assert_array_equal(by_epoch.model.V, expected.model.V)
    np.testing.assert_array_equal(by_step.model.V, expected.model.V)


def test_divergence_ends_the_loop_with_a_finite_model():
    loop = TrainingLoop(DATASET.create_trainer(solver="sgd", learning_rate=100), 50)
    completed_epochs = list(loop)
    assert loop.diverged.epoch == len(completed_epochs) + 1
    assert np.isfinite(loop.trainer.model.V).all()
    with pytest.raises(Diverged):
        loop.run_to_end()


def test_early_stopping_returns_the_epoch_with_the_lowest_validation_loss():
    settings = {"k": 8, "solver": "als", "beta": 1e-5}
    trainer, reference = DATASET.create_trainer(**settings), DATASET.create_trainer(**settings)
    fit = train_to_best_epoch(DATASET, trainer, 100)
    losses = []
    while reference.epochs < trainer.epochs:
        reference.epoch()
        losses.append(compute_validation_losses(DATASET, reference).mean())
    assert trainer.epochs < 100
    assert fit.epochs == np.argmin(losses) + 1
    assert compute_validation_losses(DATASET, fit.fm).mean() == pytest.approx(min(losses))
