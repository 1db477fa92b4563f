"""One-click experiments. Each is a sequence of stages, and each stage is one training run.

Their descriptions are under `experiments` in training.toml, and the tests assert what each claims.
"""

from typing import Any

type Stage = dict[str, Any]  # setting values by query parameter; the other settings take their defaults


def _create_stages(common: Stage, *overrides: Stage) -> tuple[Stage, ...]:
    return tuple(common | override for override in overrides)


EXPERIMENTS = {
    "linear": _create_stages({"data": "xor", "encoding": "raw", "epochs": 20}, {"k": 0}, {"k": 1}),
    "small_k": _create_stages({"data": "band", "rows": 2000, "epochs": 30}, {"k": 1}, {"k": 4}),
    "overfit": _create_stages(
        {"rows": 200, "noise": 1.0, "k": 8, "batch": 16, "epochs": 100}, {"beta": 0.0}, {"beta": 0.02}
    ),
    "rate": _create_stages({"solver": "sgd", "epochs": 10}, {"rate": 0.2}, {"rate": 10.0}),
    "zero": _create_stages({"solver": "sgd", "epochs": 20}, {"init": 0.0}, {"init": 0.1}),
    "unscaled": _create_stages(
        {"solver": "sgd", "epochs": 20}, {}, {"unscaled": True, "rate": 1e-4}, {"unscaled": True}
    ),
    "solvers": _create_stages(
        {"data": "ratings", "epochs": 5}, {"solver": "sgd"}, {"solver": "adam"}, {"solver": "als"}
    ),
}
