from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fm_lab.features.exercises.documents import build_sheet, build_summary
from fm_lab.features.exercises.student_id import derive_seed, normalize_student_id


@pytest.mark.parametrize("text", ["0", "7", "007", "+7", " 7 ", "７", "20231234", "999999999999999"])
def test_a_numeric_id_is_its_own_seed_and_storage_key(text):
    assert normalize_student_id(text) == str(int(text))
    assert derive_seed(normalize_student_id(text)) == int(text)


def test_the_seed_of_a_text_id_is_fixed():
    assert normalize_student_id(" ｐb21000123\n") == "PB21000123"
    assert derive_seed("PB21000123") == 10**15 + 0x834A4A596E4393  # the first 7 bytes of its SHA-256


def test_similar_ids_have_different_seeds():
    student_ids = ["PB21000123", "PB21000124", "SA21000123", "21000123", "张三", "张四", "1" * 19, "1" * 20]
    assert len(set(map(derive_seed, student_ids))) == len(student_ids)


@given(st.text())
def test_any_text_gives_a_seed_that_numpy_accepts(text):
    student_id = normalize_student_id(text)
    assert 0 <= derive_seed(student_id) < 2**64
    assert student_id != "last"  # the storage key of the most recent id


def test_the_sheet_and_the_summary_show_the_id():
    assert "PB21000123" in build_sheet("PB21000123", "en", include_solutions=True)[0]
    assert "Seed: PB21000123\n" in build_summary("PB21000123", "en", {}, "", date(2030, 1, 2))
