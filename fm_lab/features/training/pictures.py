"""The animated picture of the model for each kind of data set. Each class implements ModelPicture."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from markupsafe import Markup

from fm_core import FM, sigmoid
from fm_core.arrays import Matrix
from fm_core.datasets import (
    VALIDATION_ROWS,
    create_planted_model,
    encode_points,
    plane,
    planted,
    sample_plane_points,
)
from fm_lab.data.movielens import movielens
from fm_lab.features.training.datasets import DatasetSource
from fm_lab.features.training.item_map import ItemEmbeddingMap
from fm_lab.live_training.heatmap import build_heatmap, encode_cells
from fm_lab.live_training.picture import ModelPicture
from fm_lab.plotting import colors
from fm_lab.ui.scene.markup import Html, to_markup
from fm_lab.ui.scene.translator import Translator

MAX_FACTOR_TILES = 4
RAW_GRID_SIZE = 32  # cells along each axis of the surface, if the coordinates are not binned
MAX_TRAINING_POINTS, MAX_VALIDATION_POINTS = 240, 80  # more would hide the surface
PAIR_WEIGHT_LIMIT, SCORE_LIMIT = 1.2, 4.0  # the absolute values at the ends of the color scales
POINT_SHAPES = {  # by target; SVG paths relative to the point, in a plane that is 300 units wide
    1: (colors.POSITIVE, "m-3.5 0a3.5 3.5 0 1 0 7 0a3.5 3.5 0 1 0-7 0"),
    -1: (colors.NEGATIVE, "m0-4.5l4.5 4.5-4.5 4.5-4.5-4.5z"),
}
POINT_OUTLINES = {"training": ("#fff", 0.6), "validation": ("var(--ink)", 1.4)}


class HeatmapFrame(NamedTuple):
    """Matrices from `encode_cells`."""

    total: str
    factors: list[str]  # the rank-one components. Past MAX_FACTOR_TILES, the last one sums the remainder.
    rank: int
    linear_term: str | None = None


def _create_heatmap_frame(total: Matrix, components: list[Matrix]) -> HeatmapFrame:
    tiles = components
    if len(components) > MAX_FACTOR_TILES:
        tiles = [*components[: MAX_FACTOR_TILES - 1], np.sum(components[MAX_FACTOR_TILES - 1 :], axis=0)]
    return HeatmapFrame(encode_cells(total), [encode_cells(tile) for tile in tiles], len(components))


def _build_tiles(frame: HeatmapFrame, symbol: str, limit: float, tr: Translator) -> Html:
    """Return the equation `symbol` = tile + tile + …"""
    names = [tr("factor", f=f + 1) for f in range(len(frame.factors))]
    if frame.rank > MAX_FACTOR_TILES:
        names[-1] = tr("remainder")
    tiles = list(zip(names, frame.factors, strict=True))
    if frame.linear_term:
        tiles.insert(0, (tr("linear_term"), frame.linear_term))
    terms = (
        t"<span>{'+' if index else f'{symbol} ='}</span><div>{build_heatmap(cells, name, limit)}{name}</div>"
        for index, (name, cells) in enumerate(tiles)
    )
    return t'<div class="fm-tiles">{terms}</div>'


def _build_point_path(positions: Matrix, target: int, split: str) -> Html:
    (color, shape), (outline, width) = POINT_SHAPES[target], POINT_OUTLINES[split]
    path = "".join(f"M{x:.0f} {y:.0f}{shape}" for x, y in positions)
    return t'<path d="{path}" fill="{color}" stroke="{outline}" stroke-width="{width}" />'


def _mask_diagonal(weights: Matrix) -> Matrix:
    return np.where(np.eye(len(weights)), np.nan, weights)


class DecisionSurface:
    """The predicted probability over the plane, and the components whose sum is the score."""

    def __init__(self, source: DatasetSource) -> None:
        grid_size = source["bins"] or RAW_GRID_SIZE
        self.centers = (np.arange(grid_size) + 0.5) / grid_size * 2 - 1
        encoded = encode_points(np.column_stack([self.centers, self.centers]), source["bins"]).to_dense()
        self._axis_features = encoded[:, : encoded.shape[1] // 2]  # one axis's features at each grid position
        points, y = sample_plane_points(source["shape"], source["rows"], source["noise"], source["seed"])
        positions = 150 + points * [150, -150]
        splits = {
            "training": slice(VALIDATION_ROWS, VALIDATION_ROWS + MAX_TRAINING_POINTS),
            "validation": slice(MAX_VALIDATION_POINTS),
        }
        self._points: Markup = to_markup(
            _build_point_path(positions[rows][y[rows] == target], target, split)
            for split, rows in splits.items()
            for target in POINT_SHAPES
        )

    def decompose_score(self, model: FM) -> list[Matrix]:
        """Return the linear term, then the interaction term's SVD components, largest first.

        Each is a square matrix over the grid, with x₂ along the rows and x₁ along the columns.
        """
        features = self._axis_features
        w1, w2 = np.split(model.w, 2)
        linear_term = model.w0 + (features @ w2)[:, None] + features @ w1
        V1, V2 = np.split(model.V, 2)
        U, singular_values, Wt = np.linalg.svd(V2 @ V1.T)
        factors = range(min(model.k, len(singular_values)))
        return [
            linear_term,
            *(singular_values[f] * np.outer(features @ U[:, f], features @ Wt[f]) for f in factors),
        ]

    def create_frame(self, model: FM, previous: HeatmapFrame | None) -> HeatmapFrame:
        components = [component[::-1] for component in self.decompose_score(model)]  # x₂ points up
        frame = _create_heatmap_frame(sigmoid(np.sum(components, axis=0)), components[1:])
        return frame._replace(linear_term=encode_cells(components[0]))

    def build_frame(self, frame: HeatmapFrame, last_frame: HeatmapFrame, language: str) -> Html:
        tr = Translator(language, "training.picture")
        legend = (
            t'<span><svg viewBox="-6 -6 12 12">{_build_point_path(np.zeros((1, 2)), target, split)}</svg>'
            t"{tr(split)} {'+1' if target == 1 else '−1'}</span>"
            for split in POINT_OUTLINES
            for target in POINT_SHAPES
        )
        return (
            t'<figure class="fm-picture" data-key="surface"><div class="fm-surface"><span>x₂</span>'
            t"<div>{build_heatmap(frame.total, 'σ(ŷ)', 0.75, center=0.5)}"
            t'<svg viewBox="0 0 300 300">{self._points}</svg></div>'
            t'<div class="fm-surface-legend">{legend}</div><span>x₁</span></div>'
            t"{_build_tiles(frame, 'ŷ', SCORE_LIMIT, tr)}"
            t"<figcaption>{tr.to_html('surface')}</figcaption></figure>"
        )


class PairWeightComparison:
    """The learned interaction weights ⟨v_i, v_j⟩ beside those of the model that generated the data."""

    def __init__(self, source: DatasetSource) -> None:
        self._is_classification = source["two_classes"]
        self._true_weights = _mask_diagonal(create_planted_model().pair_weights())
        self._true_cells = encode_cells(self._true_weights)

    def create_frame(self, model: FM, previous: HeatmapFrame | None) -> HeatmapFrame:
        weights = model.pair_weights()
        if self._is_classification:  # class labels do not identify the scale of the weights
            weights = weights / max(
                1.0, float(np.nanstd(_mask_diagonal(weights)) / np.nanstd(self._true_weights))
            )
        eigenvalues, eigenvectors = np.linalg.eigh(weights)  # in ascending order
        components = [
            eigenvalues[-f] * np.outer(eigenvectors[:, -f], eigenvectors[:, -f])
            for f in range(1, min(model.k, model.n) + 1)
        ]
        return _create_heatmap_frame(_mask_diagonal(weights), components)

    def build_frame(self, frame: HeatmapFrame, last_frame: HeatmapFrame, language: str) -> Html:
        tr = Translator(language, "training.picture")
        matrices = (
            t"<div><b>{tr.to_html(name)}</b>{build_heatmap(cells, tr(name), PAIR_WEIGHT_LIMIT)}"
            t"<small>{tr('feature')} j</small></div>"
            for name, cells in (("learned", frame.total), ("true", self._true_cells))
        )
        caption = tr.to_html("pairs_scaled" if self._is_classification else "pairs")
        return (
            t'<figure class="fm-picture" data-key="pairs">'
            t'<div class="fm-weight-matrices"><small>{tr("feature")} i</small>{matrices}</div>'
            t"{_build_tiles(frame, 'VVᵀ', PAIR_WEIGHT_LIMIT, tr)}<figcaption>{caption}</figcaption></figure>"
        )


_PICTURE_TYPES: dict[object, Callable[[DatasetSource], ModelPicture[Any]]] = {
    plane: DecisionSurface,
    planted: PairWeightComparison,
    movielens: ItemEmbeddingMap,
}


@lru_cache(maxsize=64)
def get_picture(source: DatasetSource) -> ModelPicture[Any]:
    return _PICTURE_TYPES[source.loader](source)
