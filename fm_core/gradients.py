"""The objective, its gradient g · ∂ŷ/∂θ + βθ, and the finite differences that check it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from fm_core.arrays import Matrix, Vector
from fm_core.losses import Loss
from fm_core.model import FM
from fm_core.rows import RowsLike
from fm_core.validation import check_non_negative


@dataclass(frozen=True, eq=False)
class Gradient:
    """The partial derivative for each parameter, in the model's shapes."""

    w0: float
    w: Vector  # (n,)
    V: Matrix  # (n, k)


def flatten(parameters: FM | Gradient) -> Vector:
    """Return θ, (1 + n + nk,): w₀, then w, then V in row-major order."""
    return np.concatenate([[parameters.w0], parameters.w, parameters.V.ravel()])


def unflatten(theta: Vector, n: int, k: int) -> tuple[float, Vector, Matrix]:
    """Return w₀, w and V from θ: the inverse of `flatten`."""
    return float(theta[0]), theta[1 : 1 + n], theta[1 + n :].reshape(n, k)


def resolve_betas(
    beta: float, beta_linear: float | None, beta_bias: float | None
) -> tuple[float, float, float]:
    """Return the validated L2 coefficients of V, w and w₀. The last two default to `beta`."""
    return (
        check_non_negative("beta", beta),
        check_non_negative("beta_linear", beta if beta_linear is None else beta_linear),
        check_non_negative("beta_bias", beta if beta_bias is None else beta_bias),
    )


def penalty(
    model: FM, beta: float, beta_linear: float | None = None, beta_bias: float | None = None
) -> float:
    """Return the L2 term (β/2)(w₀² + Σᵢ wᵢ² + Σᵢ Σ_f v_{i,f}²).

    Parameters
    ----------
    model : FM
    beta, beta_linear, beta_bias : float
        The L2 coefficients of V, w and w₀. The last two default to `beta`.
    """
    beta, beta_linear, beta_bias = resolve_betas(beta, beta_linear, beta_bias)
    total = beta_bias * np.square(model.w0) + beta_linear * np.sum(model.w**2) + beta * np.sum(model.V**2)
    return float(total) / 2


def objective(
    model: FM,
    X: RowsLike,
    y: ArrayLike,
    loss: Loss,
    beta: float = 0.0,
    beta_linear: float | None = None,
    beta_bias: float | None = None,
    sample_weight: Vector | None = None,
) -> float:
    """Return the mean loss over the rows, plus the L2 term.

    Parameters
    ----------
    model : FM
    X : array or SparseRows of shape (m, n)
    y : array of shape (m,)
    loss : SQUARED or LOGISTIC
    beta : float
        The L2 coefficient of V, and by default of w and w₀.
    beta_linear, beta_bias : float, optional
        The L2 coefficients of w and of w₀.
    sample_weight : array of shape (m,), optional
        Multiplies each row's loss. With weights of mean 1, the result has their weighted mean.
    """
    score = model.score(X)
    losses = loss.value(loss.check_targets(y, len(score)), score)
    mean_loss = np.mean(losses if sample_weight is None else sample_weight * losses)
    return float(mean_loss) + penalty(model, beta, beta_linear, beta_bias)


def score_gradient(model: FM, x: RowsLike) -> Gradient:
    """Return ∂ŷ/∂θ for one row: 1 for w₀, x_i for w_i, and x_i (s_f − v_{i,f} x_i) for v_{i,f}.

    Parameters
    ----------
    model : FM
    x : array of shape (n,), or SparseRows of shape (1, n)

    Returns
    -------
    Gradient
        w0 is a float, w has shape (n,) and V has shape (n, k).
    """
    x = model.prepare_row(x)
    s = x @ model.V  # (k,)
    return Gradient(w0=1.0, w=x.copy(), V=x[:, None] * (s - model.V * x[:, None]))


def gradient(
    model: FM,
    X: RowsLike,
    y: ArrayLike,
    loss: Loss,
    beta: float = 0.0,
    beta_linear: float | None = None,
    beta_bias: float | None = None,
    sample_weight: Vector | None = None,
) -> Gradient:
    """Return the gradient of `objective`: the mean over the rows of g · ∂ŷ/∂θ, plus βθ.

    Parameters
    ----------
    X : array or SparseRows of shape (m, n)
    y : array of shape (m,)
    model, loss, beta, beta_linear, beta_bias, sample_weight
        As in `objective`.

    Returns
    -------
    Gradient
        w0 is a float, w has shape (n,) and V has shape (n, k).
    """
    score = model.score(X)
    X, m = model.prepare_rows(X), len(score)
    beta, beta_linear, beta_bias = resolve_betas(beta, beta_linear, beta_bias)
    g = loss.multiplier(loss.check_targets(y, m), score) / m  # (m,): computed once, shared by all parameters
    g = g if sample_weight is None else sample_weight * g
    S = X @ model.V  # (m, k): each row's s_f
    return Gradient(
        w0=float(g.sum()) + beta_bias * model.w0,
        w=X.T @ g + beta_linear * model.w,
        # Σ_rows g · x_i (s_f − v_{i,f} x_i), expanded, plus β v_{i,f}
        V=X.T @ (g[:, None] * S) + (beta - (X**2).T @ g)[:, None] * model.V,
    )


def numeric_gradient(
    model: FM,
    X: RowsLike,
    y: ArrayLike,
    loss: Loss,
    beta: float = 0.0,
    beta_linear: float | None = None,
    beta_bias: float | None = None,
    epsilon: float = 1e-5,
) -> Gradient:
    """Approximate `gradient` by central differences, (objective(θ + ε) − objective(θ − ε)) / 2ε.

    Parameters
    ----------
    X : array or SparseRows of shape (m, n)
    y : array of shape (m,)
    model, loss, beta, beta_linear, beta_bias
        As in `objective`.
    epsilon : float
        The step ε, by which each parameter is perturbed in turn.

    Returns
    -------
    Gradient
        w0 is a float, w has shape (n,) and V has shape (n, k).
    """
    theta = flatten(model)

    def evaluate_perturbed(index: int, delta: float) -> float:
        perturbed_theta = theta.copy()
        perturbed_theta[index] += delta
        perturbed_model = FM(*unflatten(perturbed_theta, model.n, model.k), model.center)
        return objective(perturbed_model, X, y, loss, beta, beta_linear, beta_bias)

    differences = np.array(
        [
            evaluate_perturbed(index, epsilon) - evaluate_perturbed(index, -epsilon)
            for index in range(len(theta))
        ]
    )
    return Gradient(*unflatten(differences / (2 * epsilon), model.n, model.k))
