"""Poly2's weight matrix beside its rank-k factorization."""

from functools import cache

import numpy as np

from fm_core.arrays import Matrix
from fm_core.metrics import rmse
from fm_lab.features.family.low_rank import TRUE_RANK, fit_observed_pairs, simulate_weights
from fm_lab.features.family.settings import RANK
from fm_lab.ui.scene.controls import build_slider
from fm_lab.ui.scene.elements import build_prose
from fm_lab.ui.scene.markup import Html, to_markup
from fm_lab.ui.scene.query import Settings
from fm_lab.ui.scene.translator import Translator

SATURATED_WEIGHT = 2.0  # the magnitude at which a cell's color is strongest


def _build_matrix(values: Matrix, is_pairwise: bool = True) -> Html:
    """Return a heatmap. A pairwise matrix has its diagonal blank and its unobserved pairs marked."""
    unobserved, cells = simulate_weights().unobserved, []
    for (i, j), value in np.ndenumerate(values):
        if is_pairwise and i == j:
            cells.append(t"<span></span>")
            continue
        attributes = {
            "style": f"--value:{np.clip(value / SATURATED_WEIGHT, -1, 1):.2f}",
            "data-unobserved": bool(is_pairwise and unobserved[i, j]),
        }
        cells.append(t"<span {attributes}>{f'{value:z.1f}'.replace('-', '−')}</span>")
    return to_markup(t'<div class="fm-family-matrix" style="--column-count:{values.shape[1]}">{cells}</div>')


@cache
def _build_poly2_matrix() -> Html:
    return _build_matrix(simulate_weights().poly2)


@cache
def _fit_vectors(k: int) -> Matrix:
    weights = simulate_weights()
    return fit_observed_pairs(weights.poly2, weights.observed, k)


def build_factorization(settings: Settings) -> Html:
    tr, k = Translator(settings.language, "family.factorization"), settings[RANK]
    weights, V = simulate_weights(), _fit_vectors(k)
    n, product = len(V), V @ V.T
    observed, unobserved = weights.observed, weights.unobserved
    poly2_caption = tr.to_html(
        "poly2_caption",
        count=int(unobserved.sum()) // 2,
        error=rmse(weights.truth[unobserved], weights.poly2[unobserved]),
    )
    product_caption = tr.to_html(
        "product_caption",
        fit=rmse(weights.poly2[observed], product[observed]),
        error=rmse(weights.truth[unobserved], product[unobserved]),
    )
    outcome = "underfit" if k < TRUE_RANK else "overfit" if k > TRUE_RANK else "matched"
    return t"""
        <div class="fm-columns" style="--columns: 3fr 2fr">
            {build_prose(tr.to_html("text", n=n, rank=TRUE_RANK))}
            <div class="fm-family-rank">{build_slider(settings, RANK)}<p>{tr.to_html(outcome)}</p></div>
        </div>
        <div class="fm-family-factorization">
            <figure>
                <h3>{tr.to_html("poly2", count=n * (n - 1) // 2)}</h3>
                {_build_poly2_matrix()}<figcaption>{poly2_caption}</figcaption>
            </figure>
            <figure>
                <h3>{tr.to_html("product")}</h3>
                {_build_matrix(product)}<figcaption>{product_caption}</figcaption>
            </figure>
            <figure><h3>{tr.to_html("vectors", count=V.size)}</h3>{_build_matrix(V, False)}</figure>
        </div>"""
