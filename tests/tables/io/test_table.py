import pandas as pd
import pytest

from fm_lab.tables import BadInput, as_table


def test_dataframe_cells_are_converted_to_text():
    frame = pd.DataFrame({"n": [1.0, None, 2.5], "id": [10**19, 7, 7], "t": [" a", None, "b"]})
    expected = [["1", "10000000000000000000", "a"], ["", "7", ""], ["2.5", "7", "b"]]
    assert as_table(frame).frame.to_numpy().tolist() == expected


def test_a_duplicate_column_of_a_dataframe_is_refused():
    with pytest.raises(BadInput, match="more than one column is named “x”"):
        as_table(pd.DataFrame([[1, 2, 3]], columns=["x", "y", "x"]))
