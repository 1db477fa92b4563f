"""scikit-learn estimators: `FMRegressor` and `FMClassifier`. They need the `sklearn` extra.

With the default parameters they run the search of `fm-lab train`. docs/estimators.md has examples.
"""

import warnings
from collections.abc import Sequence
from numbers import Integral, Real
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin, _fit_context
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags, check_array, check_random_state
from sklearn.utils._param_validation import Interval, StrOptions
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import _check_partial_fit_first_call, check_classification_targets
from sklearn.utils.validation import _check_sample_weight, check_is_fitted, validate_data

from fm_core import FM, GRADIENT_SOLVERS, LOGISTIC, SOLVERS, SQUARED, Loss, SparseRows, Trainer
from fm_core.arrays import Indices, Matrix, Vector
from fm_core.datasets import Dataset
from fm_core.rows import RowsLike, check_rows, check_sparse_rows
from fm_lab.tables.fitting import check_solver_options
from fm_lab.tables.notes import Note
from fm_lab.tables.preparation import MIN_ROWS
from fm_lab.tables.problem import restore_target_units
from fm_lab.tables.splitting import split_randomly
from fm_lab.training.config import DEFAULT_EPOCHS, DEFAULT_GIBBS_EPOCHS
from fm_lab.training.loop import TrainingLoop
from fm_lab.training.search import DEFAULT_K, search_models

__all__ = ["FMClassifier", "FMRegressor"]


class _LabeledRows(NamedTuple):
    X: SparseRows
    y: NDArray[Any]
    weights: Vector | None  # positive

    def select_rows(self, indices: Indices) -> _LabeledRows:
        return _LabeledRows(
            self.X[indices], self.y[indices], None if self.weights is None else self.weights[indices]
        )


class _FMEstimator(BaseEstimator):  # type: ignore[misc]
    """Fits one FM for each vector of targets that `_encode_targets` returns."""

    _loss: ClassVar[Loss]
    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        "k": [Interval(Integral, 0, None, closed="left")],
        "solver": [StrOptions(set(SOLVERS)), None],
        "beta": [Interval(Real, 0, None, closed="left"), None],
        "learning_rate": [Interval(Real, 0, None, closed="left"), None],
        "epochs": [Interval(Integral, 1, None, closed="left"), None],
        "early_stopping": ["boolean"],
        "fields": ["array-like", None],
        "random_state": ["random_state"],
    }

    def __init__(
        self,
        k: int = DEFAULT_K,
        *,
        solver: str | None = None,
        beta: float | None = None,
        learning_rate: float | None = None,
        epochs: int | None = None,
        early_stopping: bool = True,
        fields: ArrayLike | None = None,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        """
        Parameters
        ----------
        k : the latent dimension; 0 gives the linear model
        solver : "sgd", "adagrad", "adam", "als" or "gibbs"; by default, chosen as by `fm-lab train`
        beta : V's L2 regularization coefficient, for standardized targets; by default tuned or estimated
        learning_rate : the step size of a gradient solver; it selects Adam if `solver` is None
        epochs : the number of epochs, which with `early_stopping` is a maximum
        early_stopping : whether validation rows choose β, the epoch, and between the FM and the linear model
        fields : array of shape (n,), each column's field, for the priors of Gibbs sampling; inferred if None
        random_state : seeds the validation split and the solver
        """
        self.k = k
        self.solver = solver
        self.beta = beta
        self.learning_rate = learning_rate
        self.epochs = epochs
        self.early_stopping = early_stopping
        self.fields = fields
        self.random_state = random_state

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "models_")

    @_fit_context(prefer_skip_nested_validation=True)  # type: ignore[untyped-decorator]
    def fit(
        self,
        X: RowsLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        X_val: RowsLike | None = None,
        y_val: ArrayLike | None = None,
        sample_weight_val: ArrayLike | None = None,
    ) -> Self:
        """Fit a new model.

        Parameters
        ----------
        X : array, DataFrame or sparse matrix of shape (m, n)
        y : array of shape (m,)
        sample_weight : array of shape (m,), optional
            Only the ratios matter. A row of weight 0 is dropped.
        X_val, y_val, sample_weight_val : optional
            The validation rows for `early_stopping`. By default they are a random part of X, unless it has
            fewer than 10 rows.
        """
        if (X_val is None) != (y_val is None) or (X_val is None and sample_weight_val is not None):
            raise ValueError("X_val and y_val must be given together, and sample_weight_val needs both")
        if X_val is not None and not self.early_stopping:
            raise ValueError("X_val has no effect with early_stopping=False")
        self._check_solver_options()
        if self.__sklearn_is_fitted__():
            del self.models_  # a fit that fails must not leave the previous model in use
        rows = self._validate_rows(X, y, sample_weight, reset=True)
        self._learn_classes(rows.y)
        validation = None if X_val is None else self._validate_rows(X_val, y_val, sample_weight_val)
        seed = self._draw_seed()
        self._trainers: list[Trainer] = []
        if validation is None and not (self.early_stopping and len(rows.y) >= MIN_ROWS):
            solver = self._choose_solver()
            self._create_trainers(rows, solver, seed)
            self._run_epochs(self.epochs or (DEFAULT_GIBBS_EPOCHS if solver == "gibbs" else DEFAULT_EPOCHS))
            if solver not in GRADIENT_SOLVERS:
                self._trainers = []  # only `partial_fit` needs them, and they hold the training rows
            return self

        validation_targets = self._encode_targets(validation.y) if validation else []
        results = [
            self._search_model(
                rows._replace(y=targets),
                validation and validation._replace(y=validation_targets[index]),
                seed,
            )
            for index, targets in enumerate(self._encode_targets(rows.y))
        ]
        self._set_results(*zip(*results, strict=True))
        return self

    def _supports_partial_fit(self) -> bool:
        if self._choose_solver() not in GRADIENT_SOLVERS:
            raise AttributeError(f"partial_fit needs solver to be one of {', '.join(GRADIENT_SOLVERS)}")
        return True

    def _fit_batch(self, rows: _LabeledRows) -> Self:
        """Run one epoch over `rows`, continuing from the current model if there is one."""
        if not self.__sklearn_is_fitted__():
            self._check_solver_options()
            self._create_trainers(rows, self._choose_solver(), self._draw_seed())
        elif not self._trainers:
            raise ValueError(
                "partial_fit can continue a fit only with early_stopping=False and a gradient solver"
            )
        elif self._get_fixed_parameters() != self._fixed_parameters:
            raise ValueError(
                f"partial_fit cannot change {self._fixed_parameters} to {self._get_fixed_parameters()}. "
                "Call fit, or use a clone."
            )
        else:
            for trainer, targets in zip(self._trainers, self._encode_targets(rows.y), strict=True):
                trainer.replace_rows(rows.X, (targets - self._center) / self._scale, rows.weights)
                trainer.learning_rate = self.learning_rate
        self._run_epochs(1)
        return self

    def _check_solver_options(self) -> None:
        check_solver_options(self.solver, self.k, self.beta, self.learning_rate)
        if self.fields is not None and (solver := self._choose_solver()) != "gibbs":
            raise ValueError(f"fields has no effect with the solver {solver}; only gibbs uses it")

    def _get_fixed_parameters(self) -> dict[str, object]:
        """Return the parameters that cannot change between calls of `partial_fit`."""
        return {"k": self.k, "solver": self._choose_solver(), "beta": self.beta}

    def _learn_classes(self, y: NDArray[Any]) -> None:
        """Set `classes_`, in a classifier."""

    def _encode_targets(self, y: NDArray[Any]) -> list[Vector]:
        """Return the targets of each FM."""
        return [y]

    def _validate_rows(
        self, X: RowsLike, y: ArrayLike | None, sample_weight: ArrayLike | None, reset: bool = False
    ) -> _LabeledRows:
        """Return the validated rows that have a positive weight."""
        matrix, labels = validate_data(self, X, y, reset=reset, accept_sparse="csr", dtype=np.float64)
        if self._loss is LOGISTIC:
            check_classification_targets(labels)
        else:  # `validate_data` does not detect None, which this conversion turns into NaN
            labels = check_array(labels.astype(np.float64), ensure_2d=False, input_name="y")
        if sample_weight is None:
            return _LabeledRows(check_sparse_rows(matrix), labels, None)
        weights = _check_sample_weight(sample_weight, matrix, dtype=np.float64, ensure_non_negative=True)
        return _LabeledRows(check_sparse_rows(matrix), labels, weights).select_rows(np.flatnonzero(weights))

    def _draw_seed(self) -> int:
        if isinstance(self.random_state, int | np.integer):
            return int(self.random_state)
        return int(check_random_state(self.random_state).randint(2**31 - 1))

    def _choose_solver(self) -> str:
        """Return the solver of a fit without validation rows."""
        if self.solver is not None or self.learning_rate is not None:
            return self.solver or "adam"
        return "gibbs" if self.beta is None else "als"

    def _compute_target_units(self, y: Vector) -> tuple[float, float]:
        """Return the center and the scale that standardize a regression's targets."""
        return (float(y.mean()), float(y.std()) or 1.0) if self._loss is SQUARED else (0.0, 1.0)

    def _search_model(self, rows: _LabeledRows, validation: _LabeledRows | None, seed: int) -> tuple[FM, int]:
        """Return the FM that validates best, in the targets' units, and its number of epochs."""
        if validation is None:
            split = split_randomly(rows.y, seed, self._loss is LOGISTIC, holdouts=("validation",))
            rows, validation = rows.select_rows(split.train), rows.select_rows(split.validation)
        center, scale = self._compute_target_units(rows.y)
        dataset = Dataset(
            rows.X,
            (rows.y - center) / scale,
            validation.X,
            (validation.y - center) / scale,
            self._loss,
            None if self.fields is None else np.asarray(self.fields),
            rows.weights,
            validation.weights,
        )
        search = search_models(
            dataset,
            solver=self.solver,
            k=self.k,
            seed=seed,
            beta=self.beta,
            learning_rate=self.learning_rate,
            epochs=self.epochs,
        )
        if search.fm.diverged:
            warnings.warn(Note("diverged", epoch=search.fm.diverged).say(), ConvergenceWarning, stacklevel=2)
        return restore_target_units(search.best.fm, center, scale), search.best.epochs

    def _create_trainers(self, rows: _LabeledRows, solver: str, seed: int) -> None:
        all_targets = self._encode_targets(rows.y)
        self._center, self._scale = self._compute_target_units(all_targets[0])
        self._fixed_parameters = self._get_fixed_parameters()
        self._trainers = [
            Trainer(
                rows.X,
                (targets - self._center) / self._scale,
                self._loss,
                k=self.k,
                solver=solver,
                seed=seed,
                beta=self.beta,
                beta_bias=0.0,
                learning_rate=self.learning_rate,
                fields=self.fields,
                rescale=True,
                sample_weight=rows.weights,
            )
            for targets in all_targets
        ]

    def _run_epochs(self, epoch_count: int) -> None:
        """Train each trainer for `epoch_count` further epochs. Raises `fm_core.Diverged`."""
        for trainer in self._trainers:
            TrainingLoop(trainer, round(trainer.epochs) + epoch_count).run_to_end()
        previous_counts = self.n_iter_ if self.__sklearn_is_fitted__() else np.zeros(len(self._trainers), int)
        models = [
            restore_target_units(trainer.model, self._center, self._scale) for trainer in self._trainers
        ]
        self._set_results(models, previous_counts + epoch_count)

    def _set_results(self, models: Sequence[FM], epoch_counts: ArrayLike) -> None:
        self.models_: list[FM] = list(models)
        self.n_iter_: NDArray[np.int_] = np.array(epoch_counts)

    def _compute_scores(self, X: RowsLike) -> Matrix:
        """Return each FM's scores, (m, len(models_))."""
        check_is_fitted(self)
        rows = check_rows(validate_data(self, X, reset=False, accept_sparse="csr", dtype=np.float64))
        return np.column_stack([model.score(rows) for model in self.models_])


class FMRegressor(RegressorMixin, _FMEstimator):  # type: ignore[misc]
    """A Factorization Machine for the squared loss. `__init__` lists the parameters.

    Attributes
    ----------
    models_ : list of one `fm_core.FM`, whose score is the prediction
    n_iter_ : array of shape (1,), the epochs for which that model was trained
    """

    _loss = SQUARED

    @available_if(_FMEstimator._supports_partial_fit)  # type: ignore[untyped-decorator]
    @_fit_context(prefer_skip_nested_validation=True)  # type: ignore[untyped-decorator]
    def partial_fit(self, X: RowsLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Run one epoch of a gradient solver over these rows. The first call fixes the scaling."""
        return self._fit_batch(self._validate_rows(X, y, sample_weight, not self.__sklearn_is_fitted__()))

    def predict(self, X: RowsLike) -> Vector:
        """Return the predictions, (m,), in the target's units."""
        return self._compute_scores(X)[:, 0]


class FMClassifier(ClassifierMixin, _FMEstimator):  # type: ignore[misc]
    """A Factorization Machine for the logistic loss, one-vs-rest beyond two classes. See `__init__`.

    Attributes
    ----------
    classes_ : array of the sorted labels
    models_ : list of `fm_core.FM`: one for each class, or for two classes one for `classes_[1]`
    n_iter_ : array of shape (len(models_),), the epochs for which each model was trained
    """

    _loss = LOGISTIC

    @available_if(_FMEstimator._supports_partial_fit)  # type: ignore[untyped-decorator]
    @_fit_context(prefer_skip_nested_validation=True)  # type: ignore[untyped-decorator]
    def partial_fit(
        self,
        X: RowsLike,
        y: ArrayLike,
        classes: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> Self:
        """Run one epoch of a gradient solver over these rows.

        The first call fixes the scaling, and needs `classes`: every label that any call will have.
        """
        rows = self._validate_rows(X, y, sample_weight, not self.__sklearn_is_fitted__())
        if hasattr(self, "classes_") and not self.__sklearn_is_fitted__():
            del self.classes_  # left by a call that failed
        if _check_partial_fit_first_call(self, classes):
            self._learn_classes(self.classes_)
        return self._fit_batch(rows)

    def decision_function(self, X: RowsLike) -> Vector | Matrix:
        """Return the log-odds: of `classes_[1]`, (m,), or beyond two classes of each class, (m, classes)."""
        scores = self._compute_scores(X)
        return scores[:, 0] if len(self.classes_) == 2 else scores

    def predict_proba(self, X: RowsLike) -> Matrix:
        """Return the probabilities, (m, classes). One-vs-rest probabilities are normalized to sum to 1."""
        log_probabilities = -LOGISTIC.value(np.ones(1), self._compute_class_scores(X))
        probabilities = np.exp(log_probabilities - log_probabilities.max(axis=1, keepdims=True))
        return probabilities / probabilities.sum(axis=1, keepdims=True)

    def predict(self, X: RowsLike) -> NDArray[Any]:
        """Return the most probable label of each row, (m,)."""
        indices = self._compute_class_scores(X).argmax(axis=1)
        return self.classes_[indices]

    def _compute_class_scores(self, X: RowsLike) -> Matrix:
        scores = self._compute_scores(X)
        return np.hstack([-scores, scores]) if len(self.classes_) == 2 else scores

    def _learn_classes(self, y: NDArray[Any]) -> None:
        self.classes_: NDArray[Any] = np.unique(y)
        if len(self.classes_) < 2:
            raise ValueError(f"y needs at least 2 classes, but has only one class: {self.classes_.tolist()}")

    def _encode_targets(self, y: NDArray[Any]) -> list[Vector]:
        if not (is_known := np.isin(y, self.classes_)).all():
            unknown = np.unique(y[~is_known]).tolist()
            raise ValueError(f"the labels {unknown} are not in classes_ {self.classes_.tolist()}")
        positive_classes = self.classes_[1:] if len(self.classes_) == 2 else self.classes_
        return [np.where(y == label, 1.0, -1.0) for label in positive_classes]
