"""The shortcuts for wide tables give what the general code gives."""

import numpy as np
import pandas as pd
import pytest

from fm_lab.tables import prepare, read_table


def create_wide_file(separator, decimal_mark):
    rng = np.random.default_rng(0)
    x = rng.normal(size=60)
    columns = {f"g{index}": rng.normal(size=60).round(3).astype(str) for index in range(40)} | {
        "row": np.arange(60),
        "constant": 1.5,
        "user_id": rng.integers(5, size=60),
        "padded": rng.choice(["007", "012", "345"], 60),
        "count": rng.integers(-3, 90, size=60),
        "gaps": rng.choice(["", "NA", "1.25", "2", "-3e2"], 60),
        "thousands": rng.choice(["1'250", "980"], 60),
        "heavy": np.r_[1e9, rng.random(59)].round(2),
        "curve": x.round(2),
        "city": rng.choice([" Oslo", "Rome\u00a0"], 60),
        "day": rng.choice(["2024-01-05", "2024-03-01"], 60),
        "y": (x**2).round(2),
    }
    text = pd.DataFrame(columns).to_csv(index=False, sep=separator)
    return f"Title\n\n{text}{text.partition('\n')[0]}\n".replace(".", decimal_mark).encode()


@pytest.mark.parametrize(("separator", "decimal_mark"), [(",", "."), ("\t", "."), (";", ",")])
def test_a_wide_table_is_encoded_as_by_the_general_code(separator, decimal_mark, monkeypatch):
    data = create_wide_file(separator, decimal_mark)
    actual = prepare(read_table(data, "wide"), "y")
    monkeypatch.setattr("fm_lab.tables.io.plain_numbers.MIN_COLUMNS", 10**6)
    monkeypatch.setattr("fm_lab.tables.io.delimited.MIN_COLUMNS", 10**6)
    expected = prepare(read_table(data, "wide"), "y")

    assert "count" in actual.table.plain_columns
    assert not expected.table.plain_columns
    pd.testing.assert_frame_equal(actual.table.frame, expected.table.frame)
    assert (actual.inferred_kinds, actual.notes) == (expected.inferred_kinds, expected.notes)
    assert actual.encoding == expected.encoding
    np.testing.assert_array_equal(actual.train.X.to_dense(), expected.train.X.to_dense())
