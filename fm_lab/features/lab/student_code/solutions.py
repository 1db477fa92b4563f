"""The reference solutions, as students read them. listings.py splits this file by definition."""

import numpy as np

# fmt: off


def predict_naive(x, w0, w, V):
    n = len(x)
    y_hat = w0 + w @ x
    for i in range(n):
        for j in range(i + 1, n):
            y_hat += (V[i] @ V[j]) * x[i] * x[j]
    return y_hat


def predict_batch(X, w0, w, V):
    square_of_sums = (X @ V) ** 2  # (m, k)
    sum_of_squares = X**2 @ V**2  # (m, k)
    return w0 + X @ w + 0.5 * (square_of_sums - sum_of_squares).sum(axis=1)


def compute_squared_loss(y, y_hat):
    return 0.5 * (y - y_hat) ** 2, y_hat - y


def compute_logistic_loss(y, y_hat):
    z = y * y_hat
    loss = np.logaddexp(0, -z)
    g = -y * np.exp(-np.logaddexp(0, z))  # 1 / (1 + e^z) = e^−ln(1 + e^z)
    return loss, g


def compute_objective(X, y, w0, w, V, loss_function, beta):
    loss, _ = loss_function(y, predict_batch(X, w0, w, V))
    return loss.mean() + beta / 2 * (w0**2 + (w**2).sum() + (V**2).sum())


def compute_gradients(X, y, w0, w, V, loss_function, beta):
    _, g = loss_function(y, predict_batch(X, w0, w, V))
    g = g / len(y)
    S = X @ V  # (m, k)
    grad_w0 = g.sum() + beta * w0
    grad_w = g @ X + beta * w
    grad_V = X.T @ (g[:, None] * S) - (g @ X**2)[:, None] * V + beta * V
    return grad_w0, grad_w, grad_V


def predict_sparse(indices, values, w0, w, V):
    Vx = V[indices] * values[:, :, None]  # (m, p, k)
    interaction = 0.5 * (Vx.sum(axis=1) ** 2 - (Vx**2).sum(axis=1)).sum(axis=1)
    return w0 + (w[indices] * values).sum(axis=1) + interaction


def apply_sgd_step(indices, values, g, w0, w, V, learning_rate, beta):
    Vx = V[indices] * values[:, :, None]  # (m, p, k)
    S = Vx.sum(axis=1, keepdims=True)  # (m, 1, k)
    gx = g[:, None] * values  # (m, p)
    grad_w = gx + beta * w[indices]
    grad_V = gx[:, :, None] * (S - Vx) + beta * V[indices]
    np.subtract.at(w, indices, learning_rate * grad_w)
    np.subtract.at(V, indices, learning_rate * grad_V)
    return w0 - learning_rate * g.mean(), w, V


HYPERPARAMETERS = {
    "k": 16,
    "learning_rate": 0.02,
    "beta": 0.1,
    "batch_size": 256,
    "max_epochs": 40,
    "early_stopping_rounds": 6,
}


def initialize_parameters(n, k, rng):
    return 0.0, np.zeros(n), rng.normal(0, 0.1, (n, k))


def fit_model(
    training, validation, n, rng, report,
    k, learning_rate, beta, batch_size, max_epochs, early_stopping_rounds,
):
    indices, values, y = training
    val_indices, val_values, val_y = validation
    _, w, V = initialize_parameters(n, k, rng)
    w0 = y.mean()
    best_rmse, best_epoch = np.inf, 0
    best_parameters = w0, w.copy(), V.copy()
    for epoch in range(max_epochs):
        order = rng.permutation(len(y))
        for start in range(0, len(y), batch_size):
            rows = order[start : start + batch_size]
            batch = indices[rows], values[rows]
            _, g = compute_squared_loss(y[rows], predict_sparse(*batch, w0, w, V))
            w0, w, V = apply_sgd_step(*batch, g, w0, w, V, learning_rate, beta)
        report(w0, w, V)
        errors = predict_sparse(val_indices, val_values, w0, w, V) - val_y
        rmse = np.sqrt(np.mean(errors**2))
        if rmse < best_rmse:
            best_rmse, best_epoch = rmse, epoch
            best_parameters = w0, w.copy(), V.copy()
        elif epoch - best_epoch >= early_stopping_rounds:
            break
    return best_parameters


USER = 331


def recommend_movies(user, movies, rated, w0, w, V, count):
    candidates = np.setdiff1d(movies, rated)
    indices = np.column_stack([np.full(len(candidates), user), candidates])
    y_hat = predict_sparse(indices, np.ones(indices.shape), w0, w, V)
    return candidates[np.argsort(-y_hat)[:count]]
