"""Fit an FM and its two baselines. Validation rows choose β and the epoch; test rows are scored once."""

from dataclasses import dataclass

import numpy as np

from fm_core import FM, GRADIENT_SOLVERS
from fm_core.solvers.problem import MAX_PARAMETERS
from fm_lab.tables.notes import BadInput, Note
from fm_lab.tables.problem import TableProblem
from fm_lab.tables.table_model import TableModel
from fm_lab.training.early_stopping import Fit, ProgressCallback, compute_validation_losses, ignore_progress
from fm_lab.training.search import DEFAULT_K, is_significantly_lower, search_models

MetricValues = dict[str, float | None]


@dataclass(frozen=True, eq=False)
class BaselineComparison:
    """The test metrics of the model and both baselines, and notes if the model is not clearly better."""

    model: MetricValues
    linear: MetricValues
    mean: MetricValues
    notes: list[Note]


@dataclass(frozen=True, eq=False)
class FitResult:
    """The selected model, its training record (`fit`), and its test metrics."""

    model: TableModel
    fit: Fit
    test: BaselineComparison
    notes: list[Note]
    linear: Fit  # the linear baseline


def check_solver_options(solver: str | None, k: int, beta: float | None, learning_rate: float | None) -> None:
    """Raise BadInput if `beta` or `learning_rate` is given where training would not use it."""
    if beta is not None and solver == "gibbs":
        raise BadInput("beta_with_gibbs")
    if beta is not None and k == 0:
        raise BadInput("beta_without_factors")
    if learning_rate is not None and solver not in (None, *GRADIENT_SOLVERS):
        raise BadInput("unused_learning_rate", solver=solver)


def fit(
    problem: TableProblem,
    *,
    solver: str | None = None,
    k: int = DEFAULT_K,
    seed: int = 0,
    beta: float | None = None,
    learning_rate: float | None = None,
    epochs: int | None = None,
    progress: ProgressCallback = ignore_progress,
) -> FitResult:
    """Train an FM and the linear baseline, and return the one with the lower validation loss.

    Parameters
    ----------
    problem : the encoded rows, from `prepare`.
    solver : one of `fm_core.SOLVERS`. By default, `search_models` chooses.
    k : the latent dimension.
    seed : the seed of the solver.
    beta : the L2 regularization coefficient of V. By default, it is tuned on the validation rows.
    learning_rate : the step size of a gradient solver.
    epochs : the maximum number of epochs of each run. By default, it depends on the table's size.
    progress : called after each epoch, with one line of text and the completed fraction of the run.

    Raises
    ------
    BadInput
        If the solver would ignore an option, or the model is too large.
    """
    check_solver_options(solver, k, beta, learning_rate)
    if len(problem.encoding) * (k + 1) > MAX_PARAMETERS:
        raise BadInput("too_many_parameters", file=problem.table.name, limit=MAX_PARAMETERS)
    search = search_models(
        problem.dataset,
        solver=solver,
        k=k,
        seed=seed,
        beta=beta,
        learning_rate=learning_rate,
        epochs=epochs,
        progress=progress,
    )
    best, linear = search.best, search.linear
    notes = [Note("diverged", epoch=search.fm.diverged)] if search.fm.diverged else []
    if best is linear:
        notes.append(Note("kept_linear"))
    comparison = compare_with_baselines(problem, best.fm, linear.fm)
    return FitResult(problem.model(best.fm), best, comparison, notes + comparison.notes, linear)


def fit_mean_baseline(problem: TableProblem) -> Fit:
    """Return the constant model that predicts the training rows' mean, or their positive rate."""
    n = len(problem.encoding)
    fm = FM(problem.loss.fit_constant(problem.train.y), np.zeros(n), np.zeros((n, 0)))
    return Fit(fm, compute_validation_losses(problem.dataset, fm))


def compare_with_baselines(problem: TableProblem, fm: FM, linear: FM) -> BaselineComparison:
    """Evaluate a Trainer's FM and both baselines on the test rows. Never use this for model selection."""
    test = problem.test
    scores = [model.score(test.X) for model in (fm, linear, fit_mean_baseline(problem).fm)]
    model_losses, linear_losses, mean_losses = (problem.loss.value(test.y, score) for score in scores)
    notes = []
    if not is_significantly_lower(model_losses, mean_losses):
        notes.append(Note("no_better_than_mean"))
    elif is_significantly_lower(linear_losses, model_losses):
        notes.append(Note("worse_than_linear"))
    elif fm is not linear and not is_significantly_lower(model_losses, linear_losses):
        notes.append(Note("no_better_than_linear"))
    model_metrics, linear_metrics, mean_metrics = (problem.compute_metrics(test, score) for score in scores)
    return BaselineComparison(model_metrics, linear_metrics, mean_metrics, notes)
