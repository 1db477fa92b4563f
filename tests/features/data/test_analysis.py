import io
import zipfile
from math import comb

import numpy as np
import pandas as pd
import pytest

from fm_core import rmse
from fm_lab.features.data import builtin_tables, downloads
from fm_lab.features.data.cold_start import evaluate_cold_start, split_by_movie
from fm_lab.features.data.contributions import decompose_prediction
from fm_lab.features.data.embeddings import find_name, project_embeddings
from fm_lab.features.data.experiment import TableExperiment
from fm_lab.features.data.interactions import (
    get_field_name,
    rank_feature_interactions,
    rank_field_interactions,
)
from fm_lab.features.data.labeled_problem import LabeledProblem
from fm_lab.features.data.recommender import fold_in_user, get_catalog, recommend_items
from fm_lab.tables import open_model, prepare, read_table


@pytest.fixture(scope="module")
def planted():
    """A model of a table in which only a × b interact. Some rows lack a target or have a unique tag."""
    rng = np.random.default_rng(0)
    a, b, c = rng.integers(3, size=(3, 600))
    x = rng.normal(size=600).round(2)
    y = 3 * (a - 1) * (b - 1) + 2 * c + x + rng.normal(0, 0.1, 600)
    frame = pd.DataFrame({"a": a, "b": b, "c": c}).map("v{}".format).assign(x=x, y=y)
    frame["tags"] = ["p|q" if index % 3 else f"p|new{index}" for index in range(600)]
    frame.loc[::7, "y"] = np.nan
    return TableExperiment(LabeledProblem(prepare(frame, "y", kinds={"tags": "set"}))).get_default_model()


@pytest.fixture(scope="module")
def movielens_model():
    return builtin_tables.get_experiment("films").get_default_model()


def test_planted_interaction_ranks_first_despite_strong_linear_effects(planted):
    first, second, *_ = rank_field_interactions(planted)
    assert {get_field_name(planted.labeled, field) for field in first.indices} == {"a", "b"}
    assert first.strength == pytest.approx(2, rel=0.15)  # the standard deviation of 3(a − 1)(b − 1)
    assert second.strength < 0.2


def test_titanic_sex_and_class_interact_most_with_third_class_women_lowest():
    evaluated = builtin_tables.get_experiment("titanic").get_default_model()
    fields = rank_field_interactions(evaluated)[0].indices
    assert {get_field_name(evaluated.labeled, field) for field in fields} == {"sex", "passengerClass"}
    lowest = rank_feature_interactions(evaluated, fields)[-1]
    assert {evaluated.labeled.feature_names[i] for i in lowest.indices} == {
        "sex=female",
        "passengerClass=3rd",
    }


def test_located_row_matches_the_encoding_of_the_whole_table(planted):
    problem = planted.labeled.problem
    X = planted.model.encode(problem.table).X
    positions = np.flatnonzero(problem.table.frame["y"] != "")
    for index in (0, 1, 6, 200, len(positions) - 1):
        split_name, position, x = planted.labeled.locate_row(index)
        assert position == positions[index]
        assert position in getattr(problem, split_name).rows
        assert (x.to_dense() == X[[position]].to_dense()).all()


def test_edited_test_row_matches_the_encoding_of_its_cells(planted):
    labeled, edits = planted.labeled, {"a": "never", "x": "0.5"}
    for test_index in range(8):
        x, unseen_columns = labeled.encode_test_row(test_index, edits)
        cells = labeled.get_cells(labeled.problem.test.rows[test_index]) | edits
        expected = planted.model.encode(pd.DataFrame([cells]))
        assert (x.to_dense() == expected.X.to_dense()).all()
        assert set(unseen_columns) == set(expected.unseen) >= {"a"}


def test_edited_cell_uses_the_decimal_mark_of_its_column():
    rows = "".join(f"{index},25;{index % 7}\n" for index in range(40))
    problem = prepare(read_table(f"x;y\n{rows}".encode(), "table.csv"), "y", kinds={"x": "number"})
    x, unseen_columns = LabeledProblem(problem).encode_test_row(0, {"x": " 1,125"})
    training_values = problem.train.rows + 0.25
    assert x.values == pytest.approx([(1.125 - training_values.mean()) / training_values.std()])
    assert not unseen_columns


def test_contributions_sum_to_the_score_and_count_every_pair(planted):
    x, fm = planted.labeled.problem.train.X[[0]], planted.model.fm
    contributions = decompose_prediction(fm, x)
    assert sum(term.value for term in contributions) == pytest.approx(fm.score_naive(x.to_dense())[0])
    assert sum(term.term_count for term in contributions if term.kind == "pair") == comb(x.nnz, 2) > 7


def test_downloads_agree_with_the_test_error_and_with_each_other(planted):
    frame = pd.read_csv(io.BytesIO(downloads.build_predictions_csv(planted)))
    test = frame[frame["split"] == "test"]
    assert len(frame) == 600
    assert rmse(test["y"], test["prediction"]) == pytest.approx(planted.test.model["rmse"], rel=1e-4)
    archive = zipfile.ZipFile(io.BytesIO(downloads.build_libfm_zip(planted)))
    model = open_model(archive.read("libfm.model"), "model")
    assert model.predict(model.read(archive.read("libfm.test"), "rows")) == pytest.approx(test["prediction"])


def test_movielens_attributes_reduce_the_error_on_unseen_movies():
    split, movie_ids = split_by_movie(), builtin_tables.get_table("films").frame["movieId"].to_numpy()
    assert not set(movie_ids[split.train]) & set(movie_ids[np.r_[split.validation, split.test]])
    ids_only, full = evaluate_cold_start((), True), evaluate_cold_start(builtin_tables.MOVIE_ATTRIBUTES, True)
    assert full.model["rmse"] < min(ids_only.model["rmse"] - 0.03, full.linear["rmse"])


def test_movielens_sequel_is_a_nearest_neighbor(movielens_model):
    projection = project_embeddings(movielens_model, "movieId")
    neighbors = projection.find_neighbors(find_name(projection.names, "a new hope"))
    assert find_name(projection.names, "empire strikes back") in neighbors


def test_movielens_new_user_is_the_ridge_solution_and_gets_matching_genres(movielens_model):
    catalog = get_catalog(movielens_model)
    stars = {"Toy Story": 5, "Aladdin": 5, "Lion King": 5, "Pulp Fiction": 1, "Silence of the Lambs": 1}
    ratings = {find_name(catalog.titles, title): rating for title, rating in stars.items()}
    theta, H = fold_in_user(catalog, ratings).sum(axis=1), catalog.H[list(ratings)]
    residuals = catalog.baseline[list(ratings)] + H @ theta - list(ratings.values())
    scaled_gradient = catalog.prior_covariance @ H.T @ residuals + theta  # Λ⁻¹ times the gradient
    assert scaled_gradient == pytest.approx(0, abs=1e-9)

    recommendations = recommend_items(catalog, ratings, personalized=True)
    movie_ids = [catalog.ids[item.item_index] for item in recommendations]
    genres = [movielens_model.labeled.get_attributes("movieId", movie_id)["genres"] for movie_id in movie_ids]
    assert sum("Children" in names or "Adventure" in names for names in genres) >= 6
    assert all(item.item_index not in ratings and item.reason_index in ratings for item in recommendations)
    unpersonalized = recommend_items(catalog, {})
    assert len(unpersonalized) == 8
    assert all(item.reason_index is None and item.prediction == item.baseline for item in unpersonalized)
