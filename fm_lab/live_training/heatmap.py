"""Square heatmaps for model pictures. `web/heatmap_element.js` paints them far faster than Plotly would."""

import base64

import numpy as np
from markupsafe import Markup

from fm_core.arrays import Matrix
from fm_lab.ui.scene.markup import Html

MISSING_VALUE = -32768
UNITS_PER_VALUE = 1000


def encode_cells(values: Matrix) -> str:
    """Return the rows, from the top, as base64 int16 thousandths that saturate. NaN is an empty cell."""
    units = np.clip(np.rint(values * UNITS_PER_VALUE), MISSING_VALUE + 1, -MISSING_VALUE - 1)
    return base64.b64encode(np.where(np.isnan(units), MISSING_VALUE, units).astype("<i2").tobytes()).decode()


def build_heatmap(cells: str, label: str, limit: float, center: float = 0.0) -> Html:
    """Return a heatmap of `encode_cells`, from orange at `center − limit` to blue at `center + limit`."""
    return (
        t'<fm-heatmap role="img" aria-label="{label}" data-center="{center}" data-limit="{limit}" '
        t'values="{Markup(cells)}"></fm-heatmap>'
    )
