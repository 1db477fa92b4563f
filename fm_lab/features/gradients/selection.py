"""Reads the row's objective, its gradient check and the selected parameter θ from the settings."""

from dataclasses import dataclass

from cachetools import LRUCache
from markupsafe import Markup

from fm_core import LOGISTIC, SQUARED
from fm_lab.features.gradients.gradient_check import GradientCheck, check_gradient
from fm_lab.features.gradients.objective import RowObjective
from fm_lab.features.gradients.settings import FACTOR, FEATURE, LOSS, MISTAKES, PARAMETER_KIND
from fm_lab.plotting import colors
from fm_lab.runtime.cache import Cache
from fm_lab.ui.scene.query import Settings
from fm_lab.worked_example.example import get_example
from fm_lab.worked_example.settings import BETA, W0, K, N, V, W, X, Y

PARAMETER_COLORS = {"w0": colors.BIAS, "w": colors.LINEAR, "v": colors.INTERACTION}

# The sections of one request share these.
_objectives = Cache(LRUCache(256))
_checks = Cache(LRUCache(256))


@dataclass(frozen=True)
class Parameter:
    """w0, w[i] or v[i, f], for `kind` "w0", "w" or "v". The indices count from 0."""

    kind: str
    i: int = 0
    f: int = 0

    @property
    def letter(self) -> str:
        return self.kind[0]

    @property
    def subscript(self) -> str:
        return {"w0": "0", "w": f"{self.i + 1}", "v": f"{self.i + 1},{self.f + 1}"}[self.kind]

    @property
    def html(self) -> Markup:
        """The name, for HTML or a Plotly label. Unicode has subscript digits, but no subscript comma."""
        return Markup("{}<sub>{}</sub>").format(self.letter, self.subscript)

    @property
    def latex(self) -> str:
        return f"{self.letter}_{{{self.subscript}}}"

    def get_index(self, row: RowObjective) -> int:
        return row.get_parameter_index(self.kind, self.i, self.f)


def get_parameter(settings: Settings) -> Parameter:
    """Return θ, with its indices clamped to the example's n and k."""
    i, f = min(settings[FEATURE], settings[N]), min(settings[FACTOR], settings[K])
    return Parameter(settings[PARAMETER_KIND], i - 1, f - 1)


def _create_cache_key(settings: Settings) -> tuple[object, ...]:
    return settings[LOSS], settings[N], settings[K], settings[BETA], *(settings[s] for s in (X, Y, W0, W, V))


def get_row_objective(settings: Settings) -> RowObjective:
    """Return the objective of the worked example under the selected loss."""

    def create_objective() -> RowObjective:
        example = get_example(settings)
        y, loss = (example.label, LOGISTIC) if settings[LOSS] == "logistic" else (example.y, SQUARED)
        return RowObjective(example.model, example.x, y, loss, example.beta)

    return _objectives.get_or_compute(_create_cache_key(settings), create_objective)


def get_gradient_check(settings: Settings) -> GradientCheck:
    """Return the check of the gradient that has the selected mistakes."""
    row, mistakes = get_row_objective(settings), settings[MISTAKES]
    key = _create_cache_key(settings), mistakes
    return _checks.get_or_compute(key, lambda: check_gradient(row, mistakes))
