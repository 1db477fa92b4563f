"""Student code for the lab's tests: correct in other styles than the reference, or with a known mistake."""

import re
from functools import cache

from fm_lab.autograder.grader import Autograder
from fm_lab.autograder.stages import STAGES
from fm_lab.features.lab.listings import get_solution
from fm_lab.features.lab.ratings_archive import get_ratings_archive
from fm_lab.features.lab.report_texts import build_report_texts

QUADRATIC_BODIES = [
    "return np.array([predict_naive(x, w0, w, V) for x in X])",
    "return w0 + X @ w + ((X @ np.triu(V @ V.T, 1)) * X).sum(axis=1)",
]

ALTERNATIVE_SOLUTIONS = [
    ("naive", """
from itertools import combinations
def predict_naive(row, bias, weights, factors):
    pairs = [sum(a * b for a, b in zip(factors[i], factors[j])) * row[i] * row[j]
             for i, j in combinations(range(len(row)), 2)]
    return float(bias + sum(weights * row) + sum(pairs))
"""),
    ("naive", """
def predict_naive(x, w0, w, V):
    V *= x[:, None]
    return np.float32(w0 + x.dot(w) + np.tril(V @ V.T, -1).sum())
"""),
    ("fast", """
def predict_batch(X, w0, w, V):
    results = []
    for x in X:
        total = w0 + x @ w
        for f in range(V.shape[1]):
            terms = [V[i, f] * x[i] for i in range(len(x))]
            total += (sum(terms) ** 2 - sum(term * term for term in terms)) / 2
        results.append(total)
    return results
"""),
    ("fast", """
def predict_batch(X, w0, w, V):
    E = X[:, :, None] * V
    return w0 + X @ w + np.einsum("mnk,mnk->m", E, E.cumsum(axis=1) - E)
"""),
    ("losses", """
import math
def compute_squared_loss(y, y_hat):
    y_hat -= y
    return [y_hat * y_hat / 2, y_hat]
def compute_logistic_loss(y, y_hat):
    losses = [math.log1p(math.exp(-z)) if z > 0 else math.log1p(math.exp(z)) - z for z in y * y_hat]
    return losses, (1 / (1 + np.exp(-y * y_hat)) - 1) * y
"""),
    ("gradients", """
def compute_objective(X, y, w0, w, V, loss_function, beta):
    theta = np.r_[w0, w, V.ravel()]
    return np.mean(loss_function(y, predict_batch(X, w0, w, V))[0]) + 0.5 * beta * theta @ theta
def compute_gradients(X, y, w0, w, V, loss_function, beta):
    d0, dw, dV = beta * w0, beta * w, beta * V
    for x, g in zip(X, loss_function(y, predict_batch(X, w0, w, V))[1] / len(X)):
        d0 += g
        for i in range(len(x)):
            dw[i] += g * x[i]
            dV[i] += g * x[i] * (x @ V - V[i] * x[i])
    return d0, dw, dV
"""),
    ("sparse", """
def predict_sparse(indices, values, w0, w, V):
    return [predict_naive(x, w0, w[i], V[i]) for i, x in zip(indices, values)]
def apply_sgd_step(indices, values, g, w0, w, V, eta, beta):
    for i, x, g_row, w_old, V_old in zip(indices, values, g, w[indices], V[indices]):
        w[i] -= eta * (g_row * x + beta * w_old)
        V[i] -= eta * (g_row * (np.outer(x, x @ V_old) - V_old * x[:, None] ** 2) + beta * V_old)
    return w0 - eta * sum(g) / len(g), w, V
"""),
    ("training", """
import copy
def initialize_parameters(n, k, rng):
    return 0, np.zeros(n), rng.uniform(-0.05, 0.05, size=(n, k))
def fit_model(train, valid, n, rng, report, k, eta, beta, size, epochs, rounds):
    model, snapshots, errors = initialize_parameters(n, k, rng), [], []
    while len(errors) < epochs and (not errors or len(errors) - np.argmin(errors) <= rounds + 1):
        for rows in np.array_split(rng.permutation(len(train[2])), len(train[2]) // size):
            indices, values, y = (array[rows] for array in train)
            g = predict_sparse(indices, values, *model) - y
            model = apply_sgd_step(indices, values, g, *model, eta, beta)
        snapshots.append(copy.deepcopy(model))
        errors.append(np.mean((predict_sparse(*valid[:2], *model) - valid[2]) ** 2))
        report(*model)
    return snapshots[np.argmin(errors)]
"""),
    ("recommend", """
def recommend_movies(user, movies, rated, w0, w, V, count):
    return sorted(set(movies) - set(rated), key=lambda i: w[i] + V[i] @ V[user], reverse=True)[:count]
"""),
]  # fmt: skip

# (stage, mistake, text of the reference solution, its replacement)
MISTAKE_EDITS = [
    ("naive", "pairs_counted_twice", "range(i + 1, n)", "set(range(n)) - {i}"),
    ("naive", "diagonal_kept", "range(i + 1, n)", "range(i, n)"),
    ("naive", "diagonal_kept", "range(i + 1, n)", "range(n)"),
    ("naive", "bias_missing", "w0 + w @ x", "w @ x"),
    ("fast", "x_not_squared", "X**2 @", "X @"),
    ("fast", "half_dropped", "0.5 * ", ""),
    ("fast", "diagonal_kept", " - sum_of_squares", ""),
    ("fast", "interaction_sign", "sums - sum", "sums + sum"),
    ("fast", "interaction_sign", "+ 0.5", "- 0.5"),
    ("losses", "derivative_sign", "y_hat - y", "y - y_hat"),
    ("losses", "derivative_sign", "g = -y", "g = y"),
    ("losses", "loss_half_dropped", "0.5 * ", ""),
    ("losses", "label_factor_missing", "-y * np", "-np"),
    ("losses", "overflow", "np.logaddexp(0, -z)", "np.log(1 + np.exp(-z))"),
    ("losses", "overflow", "np.logaddexp(0, -z)", "np.log(1 + np.exp(-z.clip(-50, 50)))"),
    ("gradients", "x_not_squared", "g @ X**2", "g @ X"),
    ("gradients", "self_term_kept", " - (g @ X**2)[:, None] * V", ""),
    ("gradients", "beta_without_theta", r"beta \* (w0|w|V)\b", "beta"),
    ("gradients", "beta_without_theta", "beta * V", "beta"),
    ("gradients", "l2_missing", r"beta \* (w0|w|V)\b", "0"),
    ("gradients", "l2_doubled", "beta / 2", "beta"),
    ("gradients", "bias_not_regularized", " + beta * w0", ""),
    ("gradients", "sum_for_mean", "g / len(y)", "g"),
    ("gradients", "derivative_sign", "g / len(y)", "-g / len(y)"),
    ("sparse", "values_ignored", "    Vx = V", "    values = values**0\n    Vx = V"),
    ("sparse", "repeated_indices", r"np\.subtract\.at\((\w), indices, (.*)\)", r"\1[indices] -= \2"),
    ("sparse", "repeated_indices", "np.subtract.at(V, indices, learning_rate * grad_V)",
     "V[indices] -= learning_rate * grad_V"),
    ("sparse", "update_sign", "np.subtract", "np.add"),
    ("sparse", "beta_without_theta", r"beta \* \w\[indices\]", "beta"),
    ("sparse", "l2_scope", r"(?s) \+ beta \* w\[indices\](.*) \+ beta \* V\[indices\]",
     r"\1\n    w *= 1 - learning_rate * beta\n    V *= 1 - learning_rate * beta"),
    ("sparse", "sequential_updates", "learning_rate, beta):\n", """learning_rate, beta):
    if len(g) > 1:
        for row in np.arange(len(g))[:, None]:
            apply_sgd_step(indices[row], values[row], g[row], w0, w, V, learning_rate, beta)
        return w0 - learning_rate * g.mean(), w, V
"""),
    ("training", "zero_initialization", "rng.normal(0, 0.1, (n, k))", "np.zeros((n, k))"),
    ("training", "constant_initialization", "rng.normal(0, 0.1, (n, k))", "np.full((n, k), 0.1)"),
    ("training", "large_initialization", "0, 0.1, (n, k)", "0, 2, (n, k)"),
    ("training", "best_not_copied", ".copy()", ""),
    ("recommend", "ascending_order", "-y_hat", "y_hat"),
    ("recommend", "rated_kept", "np.setdiff1d(movies, rated)", "movies"),
    ("recommend", "linear_term_missing", "w0, w, V)", "w0, 0 * w, V)"),
    ("recommend", "positions_returned", "candidates[np.argsort(-y_hat)[:count]]",
     "np.argsort(-y_hat)[:count]"),
]  # fmt: skip


def edit_solution(stage_key, pattern, replacement):
    """Replace `pattern` in the reference solution. If it has a backslash, it is a regular expression."""
    source = get_solution(stage_key)
    edited = re.sub(pattern, replacement, source) if "\\" in pattern else source.replace(pattern, replacement)
    assert edited != source
    return edited


def load_namespace(source=""):
    """Return the definitions of all reference solutions, overridden by those of `source`."""
    namespace = {}
    exec("".join(map(get_solution, STAGES)) + source, namespace)
    return namespace


@cache
def get_report_texts(language="en"):
    return build_report_texts(language, str)


def create_autograder(language="en"):
    return Autograder(get_report_texts(language), get_ratings_archive)
