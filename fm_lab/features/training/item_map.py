"""The picture of a model of MovieLens: a map of the movies' latent vectors."""

import numpy as np
from markupsafe import Markup, escape

from fm_core import FM
from fm_core.arrays import Matrix
from fm_lab.data import load_movies
from fm_lab.data.movielens import select_frequent_movie_ratings
from fm_lab.features.training.datasets import DatasetSource
from fm_lab.plotting import colors
from fm_lab.plotting.figure import format_number
from fm_lab.plotting.projection import project_to_plane
from fm_lab.ui.scene.markup import Html
from fm_lab.ui.scene.translator import Translator

ITEM_COUNT, MAX_LABELED_ITEMS, MAX_LABEL_LENGTH = 150, 30, 16
MIN_EXTENT, EXTENT_PADDING = 0.3, 1.12  # each axis includes ±MIN_EXTENT
LABEL_SIZE = (26, 5.5)  # width and height, as percentages of the map


class ItemEmbeddingMap:
    """The latent vectors of the most-rated movies, projected onto their first two singular vectors."""

    def __init__(self, source: DatasetSource) -> None:
        ratings = select_frequent_movie_ratings(source["fewest"])
        item_ids, rating_counts = np.unique(ratings["movieId"], return_counts=True)
        item_indices = np.argsort(-rating_counts, kind="stable")[:ITEM_COUNT]
        self._feature_indices = ratings["userId"].nunique() + item_indices
        titles = list(load_movies().loc[item_ids[item_indices], "title"])
        self._escaped_titles = [str(escape(title)) for title in titles]
        names = [title.partition(":")[0].partition(",")[0] for title in titles[:MAX_LABELED_ITEMS]]
        self._short_names = {
            index: name
            for index, name in enumerate(names)
            if len(name) <= MAX_LABEL_LENGTH and name not in names[:index]
        }

    def create_frame(self, model: FM, previous: Matrix | None) -> Matrix:
        """Return the points, (ITEM_COUNT, 2). Each axis keeps the sign that it has in `previous`."""
        return project_to_plane(model.V[self._feature_indices], previous_points=previous).points

    def build_frame(self, frame: Matrix, last_frame: Matrix, language: str) -> Html:
        tr = Translator(language, "training.picture")
        extents = np.maximum(EXTENT_PADDING * np.abs([frame, last_frame]).max(axis=(0, 1)), MIN_EXTENT)
        positions = 50 + frame / extents * [50, -50]
        dots = "".join(
            f'<circle cx="{x:.1f}%" cy="{y:.1f}%" r="3.5"><title>{title}</title></circle>'
            for (x, y), title in zip(positions.tolist(), self._escaped_titles, strict=True)
        )
        labels = (
            t'<text data-key="{index}" x="{x:.1f}%" y="{y:.1f}%" dy="-7" '
            t'text-anchor="{"start" if x < 12 else "end" if x > 88 else "middle"}">{name}</text>'
            for index, name in self._select_labels(positions).items()
            for x, y in [positions[index]]
        )
        x_title, y_title = (
            f"{tr('factor', f=f + 1)} (±{format_number(extent, 2)})" for f, extent in enumerate(extents)
        )
        return (
            t'<figure class="fm-picture" data-key="map"><div class="fm-item-map"><small>{y_title}</small>'
            t'<svg role="img" aria-label="{tr("map_name")}"><line x2="100%" y1="50%" y2="50%" />'
            t'<line x1="50%" x2="50%" y2="100%" />'
            t'<g fill="{colors.INTERACTION}" fill-opacity="0.55">{Markup(dots)}</g><g>{labels}</g></svg>'
            t"<small>{x_title}</small></div>"
            t"<figcaption>{tr.to_html('map', count=ITEM_COUNT)}</figcaption></figure>"
        )

    def _select_labels(self, positions: Matrix) -> dict[int, str]:
        """Return names by item index, omitting any that would overlap a more popular item's name."""
        candidates = positions[:MAX_LABELED_ITEMS]
        overlaps = (np.abs(candidates[:, None] - candidates) < LABEL_SIZE).all(axis=2).tolist()
        selected: dict[int, str] = {}
        for index, name in self._short_names.items():
            if not any(overlaps[index][other] for other in selected):
                selected[index] = name
        return selected
