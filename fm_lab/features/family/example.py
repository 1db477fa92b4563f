"""The part of the worked example that this page uses."""

import numpy as np

from fm_core import FM
from fm_core.arrays import Vector
from fm_lab.features.family.models import FEATURE_COUNT, LATENT_DIMENSION
from fm_lab.ui.scene.query import Settings
from fm_lab.worked_example.example import get_factor_index
from fm_lab.worked_example.settings import W0, V, W, X


def get_row_and_model(settings: Settings) -> tuple[Vector, FM]:
    """Return the worked example's x and parameters at the diagram's fixed size, whatever its own n and k."""
    factors = [
        [settings[V][get_factor_index(i, f)] for f in range(LATENT_DIMENSION)] for i in range(FEATURE_COUNT)
    ]
    x = np.array(settings[X][:FEATURE_COUNT], dtype=float)
    return x, FM(settings[W0][0], settings[W][:FEATURE_COUNT], factors)
