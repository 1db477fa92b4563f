"""The claim in each experiment's description holds on the page, for several seeds."""

import numpy as np
import pytest
from training_page import click_button, get_playback, play_to_end

from fm_lab.features.training.experiments import EXPERIMENTS
from fm_lab.features.training.settings import ROW_COUNT
from fm_lab.i18n import translate

pytestmark = pytest.mark.parametrize("seed", [0, 1, 2])


def play_experiment(name, seed):
    """Start the experiment, play each stage to completion, and return each stage's run."""
    title = translate("en", f"training.experiments.{name}.title")
    query, finished_runs = play_to_end(click_button({"seed": seed, "at": 0, "k": 16, "epochs": 2}, title))
    assert len(finished_runs) == len(EXPERIMENTS[name]) == len(query["pins"].split(",")) + 1
    assert query["experiment"] == name
    return finished_runs


def test_link_with_only_the_name_opens_the_first_stage_unplayed(seed):
    playback = get_playback(experiment="linear", seed=seed)
    assert (playback.recording.spec.config.k, playback.step) == (0, 0)


def get_final_loss(run):
    return run.checkpoints[-1].validation_loss


def test_xor_needs_an_interaction_term(seed):
    linear, fm = play_experiment("linear", seed)
    assert abs(linear.checkpoints[-1].validation_metric - 0.5) < 0.1
    assert fm.checkpoints[-1].validation_metric > 0.95


def test_larger_k_lowers_the_validation_loss(seed):
    k1_run, k4_run = play_experiment("small_k", seed)
    assert get_final_loss(k4_run) < 0.7 * get_final_loss(k1_run)


def test_regularization_prevents_overfitting(seed):
    unregularized, regularized = play_experiment("overfit", seed)
    assert unregularized.task.data.X.shape[0] < ROW_COUNT.default
    assert unregularized.checkpoints[-1].training_loss < 0.75 * unregularized.best_checkpoint.training_loss
    assert get_final_loss(unregularized) > 1.3 * unregularized.best_checkpoint.validation_loss
    assert get_final_loss(regularized) < 1.15 * regularized.best_checkpoint.validation_loss
    assert get_final_loss(regularized) < 0.75 * get_final_loss(unregularized)


def test_large_learning_rate_diverges(seed):
    stable, unstable = play_experiment("rate", seed)
    assert (stable.config.learning_rate, unstable.config.learning_rate) == (0.2, 10)
    assert get_final_loss(stable) < 0.5 * stable.task.baseline_metrics.loss
    assert unstable.divergence


def test_zero_initialization_keeps_v_at_zero(seed):
    zero, random = play_experiment("zero", seed)
    assert not zero.trainer.model.V.any()
    assert get_final_loss(zero) == pytest.approx(zero.task.baseline_metrics.loss, rel=0.03)
    assert get_final_loss(random) < 0.2 * get_final_loss(zero)


def test_unscaled_feature_slows_or_diverges_sgd(seed):
    scaled, small_rate, default_rate = play_experiment("unscaled", seed)
    assert get_final_loss(scaled) < 0.2 * scaled.task.baseline_metrics.loss
    assert not small_rate.divergence
    assert get_final_loss(small_rate) > small_rate.task.baseline_metrics.loss
    assert default_rate.config.learning_rate == scaled.config.learning_rate
    assert default_rate.divergence


def test_sgd_is_slowest_and_als_leads_after_the_first_epoch(seed):
    sgd, adam, als = all_runs = play_experiment("solvers", seed)
    assert get_final_loss(sgd) > max(get_final_loss(adam), get_final_loss(als))
    first_epoch_losses = [np.interp(1, *np.array(run.checkpoints)[:, [0, 3]].T) for run in all_runs]
    assert np.argmin(first_epoch_losses) == 2
