from pathlib import Path

import numpy as np
import pytest

from fm_lab.tables import BadInput, open_model

FIXTURES = Path(__file__).parent / "fixtures" / "libfm"


@pytest.mark.parametrize(
    ("model_name", "data_name", "link"),
    [("reg", "reg", None), ("clf", "clf", "logistic"), ("clf_als", "clf", "probit")],
)
def test_predictions_match_those_of_libfm(model_name, data_name, link):
    """libFM 1.4 wrote the fixtures. It prints six digits, and clips a regression to the targets' range."""
    model = open_model((FIXTURES / f"{model_name}.model").read_bytes(), model_name, link=link)
    table = model.read((FIXTURES / f"{data_name}.test.libfm").read_bytes(), data_name)
    expected = np.loadtxt(FIXTURES / f"{model_name}.pred")
    np.testing.assert_allclose(model.predict(table).clip(-3.72, 2.938), expected, atol=3e-5)


def test_classification_without_a_link_is_refused():
    with pytest.raises(BadInput) as caught:
        open_model((FIXTURES / "clf.model").read_bytes(), "model", task="classification")
    assert caught.value.note.code == "needs_link"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("#pairwise interactions Vj,f\n1 2\n3 -1\n2 1\n", 44),
        ("#global bias W0\n5\n#unary interactions Wj\n1\n2\n3\n#pairwise interactions Vj,f\n\n\n\n", 19),
    ],
)
@pytest.mark.parametrize("line_ending", ["\n", "\r\n"])
def test_a_model_may_omit_the_linear_terms_or_have_no_factors(text, expected, line_ending):
    model = open_model(text.replace("\n", line_ending).encode(), "model")
    assert model.predict(model.read(b"0 0:1 1:2 2:3\n", "rows")) == [expected]


def test_a_short_row_of_factors_is_refused_with_its_line_number():
    with pytest.raises(BadInput, match="line 3"):
        open_model(b"#pairwise interactions Vj,f\n1 2\n3\n", "model")


def test_a_model_truncated_at_any_byte_is_refused():
    contents = (FIXTURES / "reg.model").read_bytes()
    for length in range(len("#global bias W0"), len(contents)):
        with pytest.raises(BadInput, match="truncated"):
            open_model(contents[:length], "model")
