"""Regression tests for twelve failure modes that users of other FM tools have reported."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest

from fm_core import FM, LOGISTIC, SQUARED, Diverged, Trainer
from fm_lab.tables import (
    BadInput,
    TableModel,
    build_prediction_frame,
    fit,
    format_libfm_model,
    format_libfm_rows,
    open_model,
    prepare,
    read_table,
    save_model,
)


@pytest.fixture(scope="module")
def houses():
    rng, m = np.random.default_rng(0), 400
    lot, view, town = rng.uniform(1e6, 9e6, m), rng.uniform(0, 1, m), rng.choice(list("ABC"), m)
    price = 3e5 + 0.05 * lot + 2e5 * view * (1 + (town == "A")) + rng.normal(0, 1e4, m)
    return pd.DataFrame({"lot": lot, "view": view, "town": town, "price": price})


@pytest.fixture(scope="module")
def trained(houses):
    problem = prepare(houses, "price")
    return problem, fit(problem)


def fit_sparse_model(lines):
    return fit(prepare(read_table((lines * 10).encode(), "train")), k=2, epochs=5).model


def test_excessive_learning_rate_stops_training_and_keeps_a_finite_model(trained):
    X = [[1, 0, 1], [0, 1, 1]]
    trainer = Trainer(X, [1, 5], SQUARED, solver="sgd", learning_rate=10)
    with pytest.raises(Diverged, match=r"epoch \d+.*learning rate"):
        list(map(Trainer.epoch, [trainer] * 100))
    assert np.isfinite(trainer.predict(X)).all()

    result = fit(trained[0], solver="sgd", learning_rate=10)
    assert "epoch 1" in result.notes[0].say()
    assert "learning rate" in result.notes[0].say()
    assert result.test.model == result.test.linear


def test_mixed_feature_scales_train_with_defaults_in_target_units(houses, trained):
    problem, result = trained
    test = houses.iloc[problem.test.rows]
    error = np.sqrt(np.mean((result.model.predict(test) - test["price"]) ** 2))
    assert 7_000 < error < 13_000  # the noise is 10,000
    assert result.test.model["rmse"] == pytest.approx(error, rel=1e-5)
    assert result.test.linear["rmse"] > 20_000


def test_mixed_feature_scales_train_in_a_sparse_file(houses):
    lines = [f"{3e5 + 0.05 * lot + 2e5 * view} 1:{lot} 2:{view}\n" for lot, view, *_ in houses.to_numpy()]
    assert fit(prepare(read_table("".join(lines).encode(), "f")), epochs=20).test.model["rmse"] < 1_000


def test_empty_cells_are_handled_and_counted(houses):
    incomplete = houses.copy()
    incomplete.loc[:9, "view"], incomplete.loc[20:24, "town"], incomplete.loc[30:32, "price"] = (
        None,
        None,
        None,
    )
    problem = prepare(read_table(incomplete.to_csv(index=False).encode(), "f"), "price")
    notes = {note.code: note.values["count"] for note in problem.notes}
    assert (problem.row_count, notes["empty_cells"], notes["no_target"]) == (397, 15, 3)
    assert {"view=∅", "town=∅"} <= set(problem.encoding.names)
    assert np.isfinite(fit(problem, epochs=5).model.predict(incomplete)).all()


def test_every_spelling_of_two_classes_gives_the_same_model(houses):
    rows, is_expensive = houses[:80].drop(columns="price"), houses["price"][:80] > 7e5
    predictions = []
    for no, yes in ("0", "1"), ("-1", "1"), ("no", "yes"), ("False", "True"), ("否", "是"):
        model = fit(prepare(rows.assign(y=np.where(is_expensive, yes, no)), "y"), k=2, epochs=3).model
        assert model.target.positive == yes
        predictions.append(model.predict(rows))
    assert predictions[0][is_expensive].mean() > 0.7 > 0.3 > predictions[0][~is_expensive].mean()
    np.testing.assert_array_equal(predictions, [predictions[0]] * 5)


@pytest.mark.filterwarnings("error")
def test_extreme_score_has_a_finite_loss():
    assert (LOGISTIC.value(1.0, -1000.0), LOGISTIC.multiplier(1.0, -1000.0)) == (1000, -1)
    model = open_model(
        b"#unary interactions Wj\n-1000\n#pairwise interactions Vj,f\n0\n", "m", link="logistic"
    )
    assert model.predict(model.read(b"1 0:1\n", "f")) == [0]


def test_an_unseen_user_adds_nothing_and_is_marked():
    problem = prepare(
        pd.DataFrame({"user": list("uv") * 6, "item": list("abc") * 4, "y": [2, 3, 4] * 4}), "y"
    )
    w = [0.5 if name == "item=a" else 9 for name in problem.encoding.names]
    model = TableModel(
        FM(3, w, np.ones((5, 2))), problem.encoding, problem.target, ["user", "item"], header=True
    )
    table = build_prediction_frame(model, pd.DataFrame({"user": ["new"], "item": ["a"]}), keep_columns=False)
    assert table.to_numpy().tolist() == [[3.5, "user"]]


def test_prediction_accepts_a_different_maximum_index():
    model = fit_sparse_model("1 1:1 5:1\n2 2:1 9:1\n4 1:1 9:1\n")
    lower, higher = (
        build_prediction_frame(model, model.read(line, "f")) for line in (b"0 1:1\n", b"0 1:1 70:1\n")
    )
    assert lower["prediction"][0] == higher["prediction"][0] == model.fm.w0 + model.fm.w[0]
    assert (lower["unseen"][0], higher["unseen"][0]) == ("", "features")


def test_columns_are_matched_by_name_and_a_missing_one_is_named(houses, trained):
    model = trained[1].model
    moved = houses[["town", "view", "lot"]].rename(columns=str.upper).assign(extra=1)
    np.testing.assert_array_equal(model.predict(moved), model.predict(houses))
    with pytest.raises(BadInput, match=r"missing: view\."):
        model.predict(houses.drop(columns="view"))


def test_memory_is_independent_of_the_largest_index():
    tracemalloc.start()
    model = fit_sparse_model("1 1:1 3000000000:1\n2 2:1\n4 1:1\n")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert model.encoding.labels == ["1", "2", "3000000000"]
    assert peak < 20e6


@pytest.mark.parametrize("solver", ["sgd", "als", "gibbs"])
def test_the_same_seed_gives_the_same_file(houses, solver):
    first, repeated, other = (
        save_model(fit(prepare(houses, "price", seed=seed), solver=solver, seed=seed, epochs=4).model)
        for seed in (5, 5, 6)
    )
    assert first == repeated != other


def test_single_row_prediction_equals_batch_prediction(houses, trained):
    model = trained[1].model
    single_predictions = [
        model.predict(model.read(houses[r : r + 1].to_csv().encode(), "f"))[0] for r in range(3)
    ]
    np.testing.assert_allclose(single_predictions, model.predict(houses)[:3], rtol=1e-13)


def test_an_exported_model_gives_the_same_predictions(houses, trained):
    model = trained[1].model
    lines = format_libfm_model(model).splitlines()
    n = model.fm.n
    w0, w, V = float(lines[1]), np.loadtxt(lines[3 : 3 + n]), np.loadtxt(lines[4 + n :])
    expected = []
    for row in format_libfm_rows(model.encode(houses[:20]).X).splitlines():
        x = {int(entry.split(":")[0]): float(entry.split(":")[1]) for entry in row.split()[1:]}
        pairs = sum(V[i] @ V[j] * x[i] * x[j] for i in x for j in x if i < j)
        expected.append(w0 + sum(w[i] * x[i] for i in x) + pairs)
    np.testing.assert_allclose(expected, model.predict(houses[:20]), rtol=1e-12)
