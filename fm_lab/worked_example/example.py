"""Converts between the worked example and its settings."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from fm_core import FM
from fm_core.arrays import Matrix, Vector
from fm_core.derivations import build_model_variables
from fm_lab.ui.scene.query import Changes, Settings
from fm_lab.ui.scene.settings import Setting
from fm_lab.worked_example.settings import BETA, MAX_ABS_VALUE, W0, K, N, V, W, X, Y


@dataclass(frozen=True)
class WorkedExample:
    x: Vector
    model: FM
    y: float
    beta: float

    @property
    def label(self) -> float:
        """y as a binary class: −1 or +1."""
        return 1.0 if self.y > 0 else -1.0

    @property
    def variables(self) -> dict[str, Any]:
        """The values of the variables in the model's and the rewrite's formulas."""
        return build_model_variables(self.x, self.model.w0, self.model.w, self.model.V)


def _read_stored_factors(settings: Settings) -> Matrix:
    """Return a copy of V at its maximum size, (N.maximum, K.maximum)."""
    return np.array(settings[V], dtype=float).reshape(K.maximum, N.maximum).T


def get_example(settings: Settings) -> WorkedExample:
    """Return the example, truncated to its current n and k."""
    n, k = settings[N], settings[K]
    model = FM(w0=settings[W0][0], w=settings[W][:n], V=_read_stored_factors(settings)[:n, :k])
    return WorkedExample(np.array(settings[X][:n], dtype=float), model, float(settings[Y][0]), settings[BETA])


def is_within_limit(model: FM) -> bool:
    """Return whether every parameter is within ±MAX_ABS_VALUE. NaN is not."""
    return bool(np.all(np.abs([model.w0, *model.w, *model.V.ravel()]) <= MAX_ABS_VALUE))


def get_model_changes(settings: Settings, model: FM) -> Changes:
    """Return the changes that store `model`, which must be within the limit, at the settings' precision."""
    n, k = model.V.shape
    factors = _read_stored_factors(settings)
    factors[:n, :k] = model.V
    weights = [*model.w, *settings[W][n:]]
    return {
        W0: W0.round_values([model.w0]),
        W: W.round_values(weights),
        V: V.round_values(factors.T.ravel().tolist()),
    }


def randomize_example(settings: Settings) -> Changes:
    """Draw values that suit mental arithmetic. If n > 2, one of the n features is 0."""
    rng = np.random.default_rng()
    x = rng.choice([-1, 0.5, 1, 1, 2], N.maximum)
    x[rng.integers(settings[N]) if settings[N] > 2 else -1] = 0
    changes: dict[Setting[Any], Any] = {X: X.round_values(x.tolist()), Y: (float(rng.choice([-1, 1])),)}
    for setting in (W0, W, V):
        values = rng.choice([-1.5, -1, -0.5, 0.5, 1, 1.5], len(setting.default))
        changes[setting] = setting.round_values(values.tolist())
    return changes


def get_factor_index(i: int, f: int) -> int:
    """Return the index of v[i, f] within the setting V."""
    return f * N.maximum + i
