"""The synthetic datasets of the tuning exercises."""

from dataclasses import replace

from fm_core import SparseRows
from fm_core.datasets import Dataset, create_planted_model, planted

FEATURE_SCALES = (1, 1.8, 3.2)


def generate_scaled_dataset(seed: int, row_count: int, noise: float) -> Dataset:
    """Return planted data whose feature scale depends on `seed`, so that the best η and β do too."""
    data = planted(rows=row_count, noise=noise, seed=seed)
    scale = FEATURE_SCALES[seed % len(FEATURE_SCALES)]
    X, X_validation = (SparseRows.from_dense(scale * rows.to_dense()) for rows in (data.X, data.X_validation))
    return replace(data, X=X, X_validation=X_validation)


def get_true_rank(seed: int) -> int:
    """Return the latent dimension, from 2 to 5, of the FM behind `generate_rank_dataset(seed)`."""
    return 2 + seed % 4


def generate_rank_dataset(seed: int) -> Dataset:
    """Return planted data whose targets come from an FM of rank `get_true_rank(seed)`."""
    data = planted(rows=500, noise=0.3, seed=seed)
    default_model, true_model = create_planted_model(), create_planted_model(rank=get_true_rank(seed))
    y = data.y + true_model.score(data.X) - default_model.score(data.X)
    y_validation = (
        data.y_validation + true_model.score(data.X_validation) - default_model.score(data.X_validation)
    )
    return replace(data, y=y, y_validation=y_validation)
