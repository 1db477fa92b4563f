"""`Trainer`: the common interface of all solvers, advanced one step at a time."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from fm_core.arrays import Vector
from fm_core.defaults import (
    get_default_batch_size,
    get_default_init_scale,
    get_default_learning_rate,
    initialize_model,
)
from fm_core.losses import SQUARED, Loss
from fm_core.model import FM
from fm_core.pilot import PilotResult, run_pilot
from fm_core.rows import RowsLike, check_rows, check_sparse_rows
from fm_core.solvers.als import ALS
from fm_core.solvers.base import Diverged, Hyperparameters, Solver
from fm_core.solvers.descent import DIRECTIONS, Descent
from fm_core.solvers.gibbs import Gibbs
from fm_core.solvers.logistic_gibbs import LogisticGibbs
from fm_core.solvers.problem import build_problem
from fm_core.solvers.standardization import Standardizer
from fm_core.sparse import SparseRows
from fm_core.validation import check_integer, check_non_negative

GRADIENT_SOLVERS = tuple(DIRECTIONS)
SOLVERS = (*GRADIENT_SOLVERS, "als", "gibbs")
MAX_INIT_SCALE = 1e6  # in V's units


class HyperparameterDescriptor[Number: (int, float)]:
    """An attribute of a Trainer. Reading returns the effective value; assigning None restores the default."""

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, trainer: Trainer, owner: Any = None) -> Number:
        return getattr(trainer._resolve_hyperparameters(), self.name) if trainer is not None else self

    def __set__(self, trainer: Trainer, value: Number | None) -> None:
        trainer._set_override(self.name, value)


class Trainer:
    """Fits an FM by minimizing the mean loss plus L2 regularization, or by Gibbs sampling.

    The betas, `learning_rate` and `batch_size` are also attributes, which can be assigned between steps. The
    result depends only on the seed and on the sequence of steps and assignments.

    Parameters
    ----------
    X : array, SparseRows or SciPy sparse matrix of shape (m, n)
        The training rows, in any units. Not modified.
    y : array of shape (m,)
        The targets: any real numbers for SQUARED, and for LOGISTIC −1 and +1, 0 and 1, or booleans.
    loss : SQUARED or LOGISTIC
    k : int
        The latent dimension; 0 gives the linear model.
    solver : {"sgd", "adagrad", "adam", "als", "gibbs"}
    seed : int
        Seeds the initialization, the shuffling, the sampling and the estimate of the betas.
    beta, beta_linear, beta_bias : float, optional
        The L2 coefficients of V, w and w₀. The last two default to `beta`. Without `beta`, those of V and w
        are estimated from the data, and that of w₀ is 0.
    learning_rate : float, optional
    batch_size : int, optional
        Both apply to the gradient solvers, and are derived from the data by default.
    init_scale : float, optional
        The standard deviation of the initial V.
    fields : array of shape (n,), optional
        Each column's field, for the priors of Gibbs sampling. Inferred by default.
    rescale : bool, optional
        Whether features and targets whose scale is outside ¼ to 2 are initialized and updated in units of
        their own. Without `beta`, such features are also regularized in those units, and centered if far
        from 0. Always on for ALS and Gibbs sampling; for a gradient solver, on unless `learning_rate` is
        given. Models and predictions are always in the caller's units.
    sample_weight : array of shape (m,), optional
        The rows' weights in the mean loss. Only their ratios matter. Rows of weight 0 are dropped.
    warm_start : bool
        Whether ALS for SQUARED, given neither `beta` nor `init_scale`, continues from the model of the pilot
        run that estimates the betas. That saves several epochs.

    Raises
    ------
    ValueError
        If an argument is invalid.
    """

    beta = HyperparameterDescriptor[float]()
    beta_linear = HyperparameterDescriptor[float]()
    beta_bias = HyperparameterDescriptor[float]()
    learning_rate = HyperparameterDescriptor[float]()
    batch_size = HyperparameterDescriptor[int]()

    def __init__(
        self,
        X: RowsLike,
        y: ArrayLike,
        loss: Loss,
        k: int = 8,
        solver: str = "adam",
        seed: int = 0,
        beta: float | None = None,
        beta_linear: float | None = None,
        beta_bias: float | None = None,
        learning_rate: float | None = None,
        batch_size: int | None = None,
        init_scale: float | None = None,
        fields: ArrayLike | None = None,
        rescale: bool | None = None,
        sample_weight: ArrayLike | None = None,
        warm_start: bool = True,
    ) -> None:
        if solver not in SOLVERS:
            raise ValueError(f"solver must be one of {', '.join(SOLVERS)}, not {solver!r}")
        problem = build_problem(X, y, loss, k, fields, sample_weight)
        self.loss, self.k, self.solver, self.seed = loss, problem.k, solver, check_integer("seed", seed, 0)
        self.steps = 0
        self._row_count = len(problem.y)
        if rescale is None:
            rescale = learning_rate is None
        self.rescale = solver not in GRADIENT_SOLVERS or rescale
        has_explicit_beta = beta is not None and solver != "gibbs"  # it refers to the original features
        self._standardizer = Standardizer(problem) if self.rescale and not has_explicit_beta else None
        self._problem = problem = self._standardizer.problem if self._standardizer else problem

        self._overrides: dict[str, Any] = {}
        self._defaults: dict[str, Any] = {
            "batch_size": get_default_batch_size(problem, solver),
            "learning_rate": 0.0,
        }
        self._default_lambdas: dict[str, float] = {}  # empty until the pilot run
        self._resolved: Hyperparameters | None = None
        self._backoff_factor = 1.0  # multiplies the default learning rate
        self.beta, self.beta_linear, self.beta_bias = beta, beta_linear, beta_bias
        self.learning_rate, self.batch_size = learning_rate, batch_size

        self._is_default_init_scale = init_scale is None
        if init_scale is None:
            init_scale = get_default_init_scale(problem, solver)
        self.init_scale = check_non_negative("init_scale", init_scale)
        if self.init_scale > MAX_INIT_SCALE * problem.y_unit**0.5:
            raise ValueError(f"init_scale = {init_scale:g} is too large for targets of this scale")
        self._is_warm_start = warm_start and solver == "als" and beta is None and self._is_default_init_scale
        self._solver = self._create_solver()
        self._resolve_hyperparameters()  # so that the first step does not include the pilot run

    @property
    def epochs(self) -> float:
        """The number of epochs so far, including the fraction of the current one."""
        return self._solver.rows_seen / self._row_count

    @property
    def model(self) -> FM:
        """A copy of the current FM."""
        return self._get_current_model().copy()

    @property
    def solver_state(self) -> Solver:
        """The object that performs the steps, for inspection. Its members are not a stable interface."""
        return self._solver

    def step(self) -> None:
        """Apply one update: a batch, or a whole epoch for ALS and Gibbs sampling.

        Raises
        ------
        Diverged
            After rolling back to the last completed epoch. At its default learning rate, a gradient solver
            instead rolls back, halves the rate and continues.
        """
        self.steps += 1
        hyperparameters = self._resolve_hyperparameters()
        try:
            with np.errstate(all="ignore"):  # each solver checks its own result, and raises Diverged
                self._solver.step(hyperparameters)
        except Diverged:
            if self.solver not in GRADIENT_SOLVERS or not hyperparameters.is_default_rate:
                raise
            self._backoff_factor /= 2
            self._resolved = None
        finally:
            # The default learning rate depends on the epoch.
            if self._solver.rows_seen % self._row_count == 0:
                self._resolved = None

    def epoch(self) -> None:
        """Call `step` until the current epoch ends."""
        self.step()
        while self._solver.rows_seen % self._row_count:
            self.step()

    def replace_rows(self, X: RowsLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> None:
        """Continue training a gradient solver on new rows. The next step begins an epoch over them.

        The model, the optimizer's state and the scaling are kept. The objective is that of all m rows so far,
        so the default betas fall as 1 / m. Rows that equal an earlier call's, as in another epoch, do not add
        to m. The default batch size and learning rate are derived from the new rows.

        Parameters
        ----------
        X : array or SparseRows of shape (m, n)
        y : array of shape (m,)
        sample_weight : array of shape (m,), optional
        """
        if not isinstance(self._solver, Descent):
            raise ValueError(f"replace_rows needs one of {', '.join(GRADIENT_SOLVERS)}, not {self.solver!r}")
        previous = self._problem
        X = check_sparse_rows(X, previous.X.shape[1])
        problem = build_problem(X, y, self.loss, self.k, previous.fields, sample_weight)
        if self._standardizer:
            problem = replace(problem, X=self._standardizer.transform_rows(problem.X))
        self._problem = problem = problem.inherit_scales(previous)
        self._row_count = len(problem.y)
        self._defaults["batch_size"] = get_default_batch_size(problem, self.solver)
        self._resolved = None
        if previous.has_constant_target:  # which determined neither the betas nor the scale of V
            self._default_lambdas = {}
            if self._is_default_init_scale:
                self.init_scale = get_default_init_scale(problem, self.solver)
        self._solver.replace_problem(problem, self.init_scale)

    def score(self, X: RowsLike) -> Vector:
        """Return the raw score ŷ of each row: `model.score(X)` without copying the model.

        Parameters
        ----------
        X : array or SparseRows of shape (m, n)

        Returns
        -------
        array of shape (m,)
        """
        X = check_rows(X, self._problem.X.shape[1])
        if not isinstance(X, SparseRows) or X.nnz >= X.shape[1]:
            return self._get_current_model().score(X)
        # Building the whole model would cost O(nk), which is more than scoring these rows.
        return self._solver.score(self._standardizer.transform_rows(X) if self._standardizer else X)

    def predict(self, X: RowsLike) -> Vector:
        """Return the prediction for each row: its score, or for LOGISTIC the probability of +1.

        Parameters
        ----------
        X : array or SparseRows of shape (m, n)

        Returns
        -------
        array of shape (m,)
        """
        return self.loss.to_prediction(self.score(X))

    def _create_solver(self) -> Solver:
        problem, rng = self._problem, np.random.default_rng(self.seed)
        initial_model = self._create_initial_model(rng)
        if self.solver in GRADIENT_SOLVERS:
            return Descent(problem, initial_model, rng, self.solver, self.rescale)
        if self.solver == "als" or problem.has_constant_target:  # with no noise, sampling reduces to ALS
            return ALS(problem, initial_model)
        return (Gibbs if problem.loss is SQUARED else LogisticGibbs)(problem, initial_model, rng)

    def _create_initial_model(self, rng: np.random.Generator) -> FM:
        """Return a random model or, for a warm start, the pilot run's with any further factors random."""
        pilot_model = self._run_pilot().model if self._is_warm_start else None
        if pilot_model is not None and pilot_model.k == self.k:
            return pilot_model
        model = initialize_model(self._problem, self.init_scale, self.rescale, rng)
        if pilot_model is None:
            return model
        return FM(pilot_model.w0, pilot_model.w, np.hstack([pilot_model.V, model.V[:, pilot_model.k :]]))

    def _run_pilot(self) -> PilotResult:
        """Estimate λ = mβ for the default betas, and store it."""
        result = run_pilot(self._problem, self.seed)
        self._default_lambdas = result.lambdas
        return result

    def _get_current_model(self) -> FM:
        model = self._solver.get_model()
        return self._standardizer.restore_model(model) if self._standardizer else model

    def _set_override(self, name: str, value: float | None) -> None:
        if value is None:
            self._overrides.pop(name, None)
        elif name == "batch_size":
            self._overrides[name] = check_integer(name, value, 1)
        else:
            self._overrides[name] = check_non_negative(name, value)
        self._resolved = None

    def _resolve_hyperparameters(self) -> Hyperparameters:
        """Merge the overrides with the defaults. The betas are estimated lazily, and at most once."""
        if self._resolved is None:
            overrides, solver = self._overrides, self._solver
            m = solver.statistics.row_count if isinstance(solver, Descent) else self._row_count
            if "beta" in overrides or self.solver == "gibbs":
                betas = dict.fromkeys(("beta", "beta_linear", "beta_bias"), overrides.get("beta", 0.0))
            else:
                lambdas = self._default_lambdas or self._run_pilot().lambdas
                betas = {name: value / m for name, value in lambdas.items()}
            is_default_rate = "learning_rate" not in overrides
            resolved = Hyperparameters(
                **(self._defaults | betas | overrides), is_default_rate=is_default_rate
            )
            if is_default_rate:
                learning_rate = get_default_learning_rate(
                    self._problem, self.solver, resolved, solver.rows_seen // m
                )
                resolved = replace(resolved, learning_rate=self._backoff_factor * learning_rate)
            self._resolved = resolved
        return self._resolved
