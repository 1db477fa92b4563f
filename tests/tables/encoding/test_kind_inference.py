import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from fm_lab import data
from fm_lab.tables import fit, guess_target_column, prepare, read_table

FIXTURES = Path(__file__).parents[1] / "fixtures" / "columns"
AMOUNT_KINDS = {"number", "binned"}
ROW_COUNT = 600
AMOUNT_GENERATORS = {
    "ages": lambda rng: rng.integers(18, 80, ROW_COUNT),
    "scores": lambda rng: rng.integers(0, 101, ROW_COUNT),
    "durations": lambda rng: rng.exponential(250, ROW_COUNT).astype(int),
    "counts": lambda rng: rng.poisson(4, ROW_COUNT),
    "heavy_tail": lambda rng: rng.lognormal(3, 1.5, ROW_COUNT).astype(int),
    "mostly_zero": lambda rng: rng.choice([0, 594, 2174, 3103, 7688], ROW_COUNT, p=[0.8, *[0.05] * 4]),
}


def prepare_fixture(name, target):
    return prepare(read_table((FIXTURES / name).read_bytes(), name), target)


def prepare_column(cells, name="x"):
    y = np.random.default_rng(0).normal(size=len(cells))
    return prepare(pd.DataFrame({name: cells, "other": y.round(1), "y": y}), "y")


def test_each_kind_is_inferred():
    rng, m = np.random.default_rng(0), 1500
    seller, rooms, heat = rng.integers(100, 160, m), rng.integers(20, 70, m), rng.uniform(-2, 2, m)
    columns = {
        "row": (np.arange(m), "ignored"),
        "userId": (rng.integers(1, 300, m), "category"),
        "seller": (seller, "category"),
        "post": ([f"{i:04d}" for i in rng.integers(0, 50, m)], "category"),
        "rooms": (rooms, "number"),
        "heat": (heat, "binned"),
        "sold": (pd.date_range("2020-01-01", periods=m).strftime("%Y-%m-%d"), "number"),
        "genres": (["|".join(rng.choice(list("ABCDE"), 1 + i % 3, replace=False)) for i in range(m)], "set"),
        "name": ([f"Smith, no. {i}" for i in range(m)], "ignored"),
        "country": (["CH"] * m, "ignored"),
    }
    y = rng.normal(size=160)[seller] + rooms / 15 + heat**2
    frame = pd.DataFrame({name: values for name, (values, _) in columns.items()} | {"y": y})
    assert prepare(frame, "y").kinds == {name: kind for name, (_, kind) in columns.items()}


@pytest.mark.parametrize(
    ("name", "target", "column", "expected_kinds", "feature_count"),
    [
        ("amount_seconds.csv", "signed", "duration", AMOUNT_KINDS, None),
        ("amount_no_header.csv", 4, "1", AMOUNT_KINDS, None),
        ("nanosecond_times.csv", "sales", "timestamp", {"number"}, 1),
        ("isbn_with_x.csv", "Book-Rating", "ISBN", {"category"}, 42),
        ("list_cells.csv", "rating", "tags", {"set"}, 6),
        ("space_set.tsv", 2, "class:token_seq", {"set"}, 6),
        ("row_numbers_small.csv", "合格", "编号", {"ignored"}, 0),
    ],
)
def test_kind_in_example_file(name, target, column, expected_kinds, feature_count):
    problem = prepare_fixture(name, target)
    assert problem.kinds[column] in expected_kinds
    assert feature_count in (None, len(problem.encoding.spans.get(column, ())))


def test_adjacent_amounts_in_a_mostly_zero_column_predict_alike():
    model = fit(prepare_fixture("amount_mostly_zero.csv", "high"), epochs=10).model
    first, second = model.predict(model.read((FIXTURES / "amount_mostly_zero_new.csv").read_bytes(), "f"))
    assert first == pytest.approx(second, abs=0.001)


@pytest.mark.parametrize("distribution", AMOUNT_GENERATORS)
@pytest.mark.parametrize("effect", [np.zeros_like, np.positive, np.abs])
def test_unnamed_whole_numbers_are_amounts(distribution, effect):
    rng = np.random.default_rng(1)
    x = AMOUNT_GENERATORS[distribution](rng)
    y = effect((x - x.mean()) / x.std()) + rng.logistic(size=ROW_COUNT) > 1
    frame = pd.DataFrame({"x": x, "group": rng.choice(list("abc"), ROW_COUNT), "y": y.astype(int)})
    table = read_table(frame.to_csv(header=False, index=False).encode(), "f")
    assert prepare(table, 3).kinds["1"] in AMOUNT_KINDS


@pytest.mark.parametrize("row_count", [100, 20_000])
@pytest.mark.parametrize("separator", ["\t", "::"])
def test_headerless_movielens_has_user_and_item_categories(row_count, separator):
    ratings = data.load_ratings().sample(row_count, random_state=0, ignore_index=True)
    ratings = ratings.assign(time=9 * 10**8 + ratings.index // 3 * 977)
    table = read_table(ratings.to_csv(header=False, index=False).replace(",", separator).encode(), "u.data")
    kinds = prepare(table, guess_target_column(table)).kinds
    assert (kinds["1"], kinds["2"]) == ("category", "category")
    assert kinds["4"] in AMOUNT_KINDS


def test_matrix_indices_are_categories_unless_their_product_explains_the_target():
    rng = np.random.default_rng(0)
    a, b = rng.integers(0, 20, (2, ROW_COUNT))
    checkerboard = pd.DataFrame({"a": a, "b": b, "y": (-1.0) ** (a + b) + rng.normal(size=ROW_COUNT)})
    assert set(prepare(checkerboard, "y").kinds.values()) == {"category"}
    assert set(prepare(checkerboard.assign(y=(a - 9.5) * (b - 9.5)), "y").kinds.values()) <= AMOUNT_KINDS


@pytest.mark.parametrize(
    ("name", "cells", "expected"),
    [
        ("x", [f"{123456780 + i}{'X' if i % 8 == 0 else 1}" for i in range(16)], "category"),
        ("item_code", [f"{85120 + i}{'AB' if i % 6 == 0 else ''}" for i in range(16)], "category"),
        ("x", [str(7 * 10**18 + i) for i in range(16)], "category"),
        ("x", [str(16 * 10**14 + i * 10**11) for i in range(16)], "number"),
        ("x", ["05", *map(str, range(80, 120))], "number"),
        ("price per item", [f"{i}.25" for i in range(16)], "number"),
        ("x", [f"{first} {last}" for first in "ABCDEF" for last in "UVWXYZ"], "category"),
    ],
)
def test_identifier_spelling(name, cells, expected):
    assert prepare_column(cells * 5, name).kinds[name] == expected


@pytest.mark.parametrize(
    "format_list",
    [str, json.dumps, lambda members: str(tuple(members)), lambda members: str(np.array(members))],
)
def test_list_literals_are_sets(format_list):
    members = ["hip hop", "rock, hard", "children's", "流行"]
    lists = [members[start:stop] for start in range(4) for stop in range(start, 5)]
    problem = prepare_column([format_list(cell) for cell in lists] * 4)
    assert {problem.encoding.labels[i] for i in problem.encoding.spans["x"]} == set(members)


@pytest.mark.parametrize("template", ["[{}, {}]", "{} {}", "{{{},{}}}"])
def test_unquoted_numbers_are_set_members(template):
    cells = [template.format(a, b) for a in range(1, 7) for b in range(1, 7) if a != b]
    problem = prepare_column(cells * 2)
    assert [problem.encoding.labels[i] for i in problem.encoding.spans["x"]] == list("123456")
