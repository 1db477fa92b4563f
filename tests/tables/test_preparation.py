from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from fm_lab import data
from fm_lab.tables import PAGE_LIMITS, BadInput, Split, as_table, fit, prepare, read_table
from fm_lab.tables.encoding.encoder import join_unseen_columns


def split_in_order(m):
    return Split(np.arange(m - 4), np.arange(m - 4, m - 2), np.arange(m - 2, m))


def test_rows_are_encoded_with_parameters_from_the_training_rows():
    frame = pd.DataFrame(
        {
            "id": ["007", "7", "7.0", "12345678901234567890", "12345678901234567891", "007", "8", "7"],
            "x": [1, 3, 1, 3, 1000, 2, 6, 2],
            "z": [1, 2, 3, 4, 0, 0, 2.5, 99],
            "tags": ["a|b", "b", "", "c|a", "a", "a", "b|new|a|b", "c"],
            "y": [1, 2, 3, 4, 5, 6, 7, 8],
        }
    )
    kinds = {"id": "category", "x": "number", "z": "binned", "tags": "set"}
    problem = prepare(frame, "y", kinds=kinds, split=split_in_order(8))
    encoding, rows = problem.encoding, problem.test.X.to_dense()
    assert [encoding.labels[i] for i in encoding.spans["id"]] == ["7", "007", "12345678901234567890"]
    assert [{encoding.names[i]: x[i] for i in np.flatnonzero(x)} for x in rows] == [
        {"x": 4, "z=[2, 3)": 1, "tags=a": 1 / 3, "tags=b": 1 / 3},
        {"id=7": 1, "z=[4, ∞)": 1, "tags=c": 1},
    ]
    unseen_names = join_unseen_columns(encoding.encode(frame).unseen, len(frame))
    assert unseen_names.tolist() == ["", "", "", "", "id", "", "id|tags", ""]
    assert [encoding.columns[field].name for field in encoding.fields] == [
        name.partition("=")[0] for name in encoding.names
    ]


def test_rare_spellings_are_merged_but_codes_are_case_sensitive():
    sex = ["male", "female"] * 10 + ["Male", "FEMALE.", "ｍａｌｅ", "MALE"]
    frame = pd.DataFrame({"sex": sex, "gene": ["AA", "AA", "AA", "AA", "AA", "aa"] * 4, "y": range(24)})
    encoding = prepare(frame, "y", split=Split(np.arange(22), [22], [23])).encoding
    assert sorted(encoding.names) == ["gene=AA", "gene=aa", "sex=female", "sex=male"]
    male = encoding.encode(frame).X.to_dense()[:, encoding.names.index("sex=male")]
    assert list(male[-4:]) == [1, 0, 1, 1]


def test_model_is_independent_of_the_test_rows():
    frame, split = data.load_titanic().sample(300, random_state=0).reset_index(drop=True), split_in_order(300)
    split = Split(split.train[:200], split.train[200:], split.test)
    changed = frame.copy()
    changed.loc[split.test] = ["yes", "other", 500.0, "crew"]
    original, modified = (fit(prepare(rows, "survived", split=split), k=2).model for rows in (frame, changed))
    assert original.encoding == modified.encoding
    np.testing.assert_array_equal(original.predict(frame), modified.predict(frame))


@pytest.mark.parametrize("extra_column_count", [0, 60])
@pytest.mark.parametrize(
    ("training_cells", "holdout_cell", "expected_kind"),
    [
        ([""], "sale", "ignored"),
        (["0"], "50", "ignored"),
        (["1.5", "2.5"], "sold out", "number"),
        (["red", "blue"], "red|blue", "category"),
    ],
)
def test_kinds_are_independent_of_held_out_rows(
    training_cells, holdout_cell, expected_kind, extra_column_count
):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 2 + extra_column_count))).add_prefix("c")
    frame["x"] = [*np.resize(training_cells, 40), *[holdout_cell] * 20]
    split = Split(*np.split(np.arange(60), [40, 50]))
    assert prepare(frame, "c0", split=split).kinds["x"] == expected_kind


def test_split_is_a_stratified_partition():
    problem = prepare(data.load_titanic(), "survived", seed=3)
    parts = problem.train, problem.validation, problem.test
    assert sorted(np.concatenate([part.rows for part in parts])) == list(range(1309))
    assert [(part.y > 0).mean() for part in parts] == pytest.approx([500 / 1309] * 3, abs=0.005)
    assert list(prepare(data.load_titanic(), "survived", seed=4).test.rows) != list(problem.test.rows)


def test_encoding_is_invariant_to_column_order_and_names():
    frame = data.load_titanic()
    moved = frame.iloc[:, ::-1].rename(columns={"sex": "zz", "age": "Age in years"})
    np.testing.assert_array_equal(*(prepare(rows, "survived").train.X.to_dense() for rows in (frame, moved)))


def test_duplicate_libffm_entries_are_summed_and_keep_their_field():
    lines = "1 0:5:0.5 0:5:0.5 3:9:1\n0 0:6:1\n" * 4
    problem = prepare(read_table(lines.encode(), "f"), split=split_in_order(8))
    assert problem.encoding.labels == ["5", "6", "9"]
    assert list(problem.encoding.fields) == [0, 0, 1]
    assert problem.test.X.to_dense().tolist() == [[2, 0, 1], [0, 1, 0]]


@pytest.mark.parametrize(
    ("y", "options", "code"),
    [
        (["a", "b", "c"], {}, "many_classes"),
        (["a", "b"], {"task": "regression"}, "not_numbers"),
        (["a", "b"], {"positive": "c"}, "no_such_class"),
        ([1, 2, 3], {"task": "classification"}, "many_classes"),
        ([1, "NA"], {}, "one_target_value"),
        ([1, 1], {}, "one_target_value"),
        (["", "NA"], {}, "no_target_values"),
        ([1, 2, *[None] * 10], {}, "few_rows"),
        ([1, 2], {"kinds": {"x": "ignored"}}, "no_features"),
        ([1, 2], {"kinds": {"x": "number"}}, "not_numbers"),
        ([1, 2], {"kinds": {"z": "number"}}, "no_column"),
    ],
)
def test_invalid_input_is_refused(y, options, code):
    frame = pd.DataFrame({"x": list("pq") * 12, "y": (y * 12)[:24]})
    with pytest.raises(BadInput) as error:
        prepare(frame, "y", **options)
    assert error.value.note.code == code


def test_ambiguous_decimal_mark_is_allowed_in_an_ignored_column():
    table = read_table(("x;c;y\n" + "1,250;a;1\n950;b;2\n" * 6).encode(), "f")
    assert prepare(table, "y", kinds={"x": "ignored"}).encoding.names == ["c=a", "c=b"]
    with pytest.raises(BadInput, match="decimal mark"):
        prepare(table, "y")


def test_feature_limit_is_enforced():
    table = replace(as_table(data.load_titanic()), limits=replace(PAGE_LIMITS, features=5))
    with pytest.raises(BadInput, match="more distinct values than the limit of 5"):
        prepare(table, "survived")


@pytest.mark.parametrize("solver", [None, "als", "adam"])
def test_fm_fits_an_interaction_that_the_linear_model_cannot(solver):
    rng = np.random.default_rng(1)
    a, b = rng.integers(0, 8, (2, 600))
    signs = np.array([1, -1] * 4)
    frame = pd.DataFrame({"a": a, "b": b, "y": 50 + 10 * signs[a] * signs[b] + rng.normal(size=600)})
    result = fit(prepare(frame, "y"), solver=solver, k=2, epochs=30)
    assert result.test.model["rmse"] < 1.5
    assert min(result.test.linear["rmse"], result.test.mean["rmse"]) > 9
    assert result.notes == []


def test_noise_is_reported_as_noise():
    rng = np.random.default_rng(2)
    frame = pd.DataFrame(rng.normal(size=(200, 3)), columns=["a", "b", "y"])
    assert "no_better_than_mean" in [note.code for note in fit(prepare(frame, "y"), epochs=10).notes]
