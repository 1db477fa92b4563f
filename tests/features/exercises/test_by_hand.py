import pytest

from fm_lab.features.exercises.kinds.by_hand import grade_number


@pytest.mark.parametrize(
    ("expected", "answer", "status"),
    [
        *((1.3183, answer, "correct") for answer in ("1.32", "1.31", "1.318", "1.31830")),
        (1.3183, "1.3", "invalid"),
        *((1.3183, answer, "incorrect") for answer in ("1", "1.34", "1.30", "-1.32")),
        (12.26, "12.3", "correct"),
        (12.26, "12.2", "incorrect"),
        (44.5, "44", "incorrect"),
        (0.0, "-0", "correct"),
    ],
)
def test_a_rounded_answer_is_graded_by_its_precision(expected, answer, status):
    assert grade_number(answer, expected, {}, 0.01, "en").status == status
