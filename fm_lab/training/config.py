"""The hyperparameters of a training run, and their defaults."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from fm_core.datasets import Dataset
from fm_lab.training.search import DEFAULT_K

DEFAULT_EPOCHS, DEFAULT_GIBBS_EPOCHS = 30, 50


@dataclass(frozen=True)
class TrainingConfig:
    """The hyperparameters. `learning_rate`, `beta`, `batch_size` and `epochs` may change during a run."""

    solver: str
    k: int
    learning_rate: float
    beta: float
    batch_size: int
    init_scale: float
    seed: int
    epochs: int

    def can_continue(self, other: TrainingConfig) -> bool:
        """Return whether a run that started with `other` can continue with this configuration."""
        return (self.solver, self.k, self.init_scale, self.seed) == (
            other.solver,
            other.k,
            other.init_scale,
            other.seed,
        )


class _Preset(NamedTuple):
    adam_config: TrainingConfig
    sgd_learning_rate: float
    adagrad_learning_rate: float
    sgd_batch_size: int = 64


_PLANTED = TrainingConfig(
    "adam", k=3, learning_rate=0.01, beta=1e-3, batch_size=64, init_scale=0.1, seed=0, epochs=30
)
_PLANE = replace(_PLANTED, k=4, learning_rate=0.02, epochs=50)
_RATINGS = replace(_PLANTED, k=8, beta=2e-4, batch_size=2048, epochs=20)
_PRESETS = {
    "planted": _Preset(_PLANTED, 0.1, 0.1),
    "classes": _Preset(replace(_PLANTED, learning_rate=0.02), 0.5, 0.2),
    "raw": _Preset(replace(_PLANE, k=1, beta=1e-4), 0.5, 0.5),
    "bins": _Preset(_PLANE, 1.0, 0.3),
    # The curvature along w₀ bounds SGD's learning rate, so sparse data needs many small batches.
    "ratings": _Preset(_RATINGS, 1.0, 0.1, sgd_batch_size=256),
    "liked": _Preset(replace(_RATINGS, beta=1e-4), 5.0, 0.1, sgd_batch_size=256),
}


def get_preset_config(preset_name: str, solver: str) -> TrainingConfig:
    """Return the default configuration of `solver` for one of the lesson's data sets.

    Parameters
    ----------
    preset_name : {"planted", "classes", "raw", "bins", "ratings", "liked"}
        The data set, or for points in the plane their encoding.
    solver : one of `fm_core.SOLVERS`
    """
    preset = _PRESETS[preset_name]
    config = replace(preset.adam_config, solver=solver)
    match solver:
        case "sgd":
            return replace(config, learning_rate=preset.sgd_learning_rate, batch_size=preset.sgd_batch_size)
        case "adagrad":
            return replace(config, learning_rate=preset.adagrad_learning_rate)
        case "gibbs":
            return replace(config, epochs=100, init_scale=0.2)
    return config


def derive_config(
    dataset: Dataset, solver: str, beta: float | None = None, min_epochs: int = 0
) -> TrainingConfig:
    """Return the default configuration of `solver` for any data set, as its Trainer estimates it.

    `beta` and `min_epochs` carry over the result of a hyperparameter search.
    """
    trainer = dataset.create_trainer(k=DEFAULT_K, solver=solver, beta=beta)
    return TrainingConfig(
        solver,
        k=DEFAULT_K,
        learning_rate=trainer.learning_rate,
        beta=trainer.beta,
        batch_size=trainer.batch_size,
        init_scale=trainer.init_scale,
        seed=0,
        epochs=max(min_epochs, DEFAULT_GIBBS_EPOCHS if solver == "gibbs" else DEFAULT_EPOCHS),
    )
