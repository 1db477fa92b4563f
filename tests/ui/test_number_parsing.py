import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fm_lab.ui.number_parsing import NumberInputError, parse_number

SPELLINGS = {
    -2.5: [
        "-2.5",
        "−2.5",
        "– 2.5",
        "－２．５",
        "-２。５",
        "-5/2",
        "5 / -2",
        "-2½",
        "-2 1/2",
        "-2,5",
        "(-2.5)",
        "负2.5",
    ],
    0.25: [
        ".25",
        "+0.25",
        "00.250",
        "¼",
        "1／4",
        "1÷4",
        "0，25",
        "0,250",
        "2.5e-1",
        "ŷ = 0.25",
        "≈0.25。",
        "\u3000.25 ",
    ],
    44: ["44", "44.", "４４", "40 + 4 = 44"],
}


@pytest.mark.parametrize(
    ("text", "value"), [(text, value) for value in SPELLINGS for text in SPELLINGS[value]]
)
def test_each_spelling_parses_to_its_value(text, value):
    assert parse_number(text).value == value


@pytest.mark.parametrize(
    "text", ["", "=", "1,250", "2²", "1 2", "1/0", "1.2.3", "nan", "inf", "2+2", "1_0", "9" * 99]
)
def test_text_that_is_not_one_number_is_rejected(text):
    with pytest.raises(NumberInputError):
        parse_number(text)


@given(st.text() | st.text("0123456789.,/-e½ ()="))
def test_any_text_gives_a_finite_number_or_an_input_error(text):
    try:
        value = parse_number(text).value
    except NumberInputError:
        return
    assert math.isfinite(value)
