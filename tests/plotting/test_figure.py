import pytest

from fm_lab.plotting.figure import format_metric


@pytest.mark.parametrize(
    ("value", "expected"), [(None, "–"), (0.87, "0.870"), (0.0002345, "0.0002345"), (12345.6, "12346")]
)
def test_a_metric_of_any_size_keeps_its_leading_digits(value, expected):
    assert format_metric(value) == expected
