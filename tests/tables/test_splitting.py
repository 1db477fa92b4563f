import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fm_lab.tables import BadInput, as_table, prepare
from fm_lab.tables.splitting import split_by_time

MONTH_INDICES = np.random.default_rng(0).permutation(np.arange(20).repeat(3))
DATES = pd.date_range("2022-09-15", periods=20, freq=pd.DateOffset(months=1))[MONTH_INDICES]
QUARTERS = pd.period_range("2019Q3", periods=20, freq="Q")[MONTH_INDICES]
DATE_FORMATS = [
    *("%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%m/%d/%y", "%Y%m%d", "%Y年%m月%d日", "%d-%b-%Y"),
    *("%B %d, %Y", "%Y-%m-%dT%H:%M:%S+08:00", "%m/%d/%Y %I:%M %p", "%a, %d %b %Y %H:%M:%S GMT"),
    *("%dth %B %Y", "%Y-%m", "%Y/%m", "%m/%Y", "%b %Y", "%b-%Y", "%Y年%m月", "%m.%Y", "%Y.%m"),
]


def prepare_by_time(times, **options):
    frame = pd.DataFrame({"when": times, "x": np.arange(len(times)) % 4, "y": np.arange(len(times)) % 7})
    return prepare(frame, "y", **{"split_by": "when"} | options)


@pytest.mark.parametrize(
    "times",
    [
        *(pytest.param(DATES.strftime(pattern), id=pattern) for pattern in DATE_FORMATS),
        *(pytest.param(QUARTERS.strftime(pattern), id=pattern) for pattern in ("%YQ%q", "Q%q %Y")),
        pytest.param([f"{date.year}.{date.month}" for date in DATES], id="unpadded month"),
        pytest.param(2021 + MONTH_INDICES / 4, id="decimal year"),
        pytest.param(DATES, id="typed"),
        pytest.param(DATES.astype("int64"), id="unix"),
    ],
)
def test_the_latest_rows_are_held_out_however_dates_are_written(times):
    problem = prepare_by_time(times)
    assert set(MONTH_INDICES[problem.test.rows]) == {17, 18, 19}
    assert set(MONTH_INDICES[problem.validation.rows]) == {14, 15, 16}
    assert problem.row_count == 60


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(st.integers(0, 6), min_size=3, max_size=60).filter(lambda times: len(set(times)) >= 3))
def test_equal_times_never_straddle_a_boundary(times):
    times = np.array(times)
    split, _ = split_by_time(as_table(pd.DataFrame({"t": times})), "t", np.zeros(len(times)))
    assert times[split.train].max() < times[split.validation].min()
    assert times[split.validation].max() < times[split.test].min()
    assert sorted([*split.train, *split.validation, *split.test]) == list(range(len(times)))


def test_a_row_without_a_time_is_left_out_and_counted():
    problem = prepare_by_time(["", "soon", *DATES.strftime("%Y-%m-%d")])
    notes = {note.code: note.values for note in problem.notes}
    assert (problem.row_count, notes["no_time"]["count"]) == (60, 2)
    assert (notes["validation_starts"]["value"], notes["test_starts"]["value"]) == (
        "2023-11-15",
        "2024-02-15",
    )


@pytest.mark.parametrize("number", ["2025", "20220101"])
@pytest.mark.parametrize("pattern", ["%Y-%m-%d", "%Y-%m"])
def test_a_bare_number_among_dates_is_not_a_time(pattern, number):
    problem = prepare_by_time([*DATES.strftime(pattern), number, ""])
    notes = {note.code: note.values for note in problem.notes}
    assert (problem.row_count, notes["no_time"]["count"], notes["no_time"]["value"]) == (60, 2, number)
    assert "empty_cells" not in notes
    assert set(MONTH_INDICES[problem.test.rows]) == {17, 18, 19}


@pytest.mark.parametrize(
    ("times", "options", "expected_code"),
    [
        (["Monday", "Tuesday", "Friday"] * 9, {}, "not_times"),
        (["01/02/2024", "02/01/2024", "03/01/2024"] * 9, {}, "unclear_date"),
        (DATES.strftime("%d%m%Y"), {}, "not_times"),
        ([2023, 2024] * 9, {}, "few_times"),
        (range(20), {"split_by": "y"}, "split_by_target"),
    ],
)
def test_an_unusable_time_column_is_refused(times, options, expected_code):
    with pytest.raises(BadInput) as error:
        prepare_by_time(times, **options)
    assert error.value.note.code == expected_code
