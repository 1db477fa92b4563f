import json
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fm_lab.features.exercises.documents import build_summary
from fm_lab.features.exercises.progress import (
    AnswerRecord,
    merge_progress,
    parse_progress,
    serialize_progress,
)

JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters()),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
    max_leaves=8,
)


def test_unknown_exercises_are_kept_and_extra_fields_ignored():
    stored = '{"score": ["−２９", 2, true, false], "retired": ["", 0, false, true, "a later field"]}'
    progress = {"score": AnswerRecord("−２９", 2, solved=True), "retired": AnswerRecord(solution_viewed=True)}
    assert parse_progress(stored) == progress == parse_progress(serialize_progress(progress))


@pytest.mark.parametrize(
    "stored",
    [
        None,
        3,
        "",
        "{",
        "[]",
        "[" * 100_000,
        '{"a": ["", ' + "9" * 5000 + ", true, true]}",
        " " * 200_001 + "{}",
    ],
    ids=lambda stored: str(stored)[:10],
)
def test_malformed_json_gives_empty_progress(stored):
    assert parse_progress(stored) == {}


def test_only_malformed_records_are_dropped():
    malformed = {"a": [1, 1, True, True], "b": ["", -1, True, True], "c": ["", 1], "<d>": ["", 1, True, True]}
    stored = json.dumps(malformed | {"score": ["4\n\x00\ud8004" + "x" * 900, 1, False, False]})
    assert parse_progress(stored) == {"score": AnswerRecord("4 4" + "x" * 595, 1)}


@given(
    JSON | st.dictionaries(st.sampled_from(["score", "slope", "rewrite"]), st.tuples(JSON, JSON, JSON, JSON))
)
def test_parsed_progress_round_trips(stored):
    progress = parse_progress(json.dumps(stored))
    assert parse_progress(serialize_progress(progress).encode().decode()) == progress


def test_a_solved_record_does_not_change():
    solved = AnswerRecord().add_attempt("1", False).add_attempt("2", True)
    assert (
        solved == AnswerRecord("2", 2, solved=True) == solved.add_attempt("3", False).mark_solution_viewed()
    )
    assert AnswerRecord().mark_solution_viewed().add_attempt("2", True) == AnswerRecord(
        "2", 1, solved=True, solution_viewed=True
    )


def test_merge_keeps_the_most_advanced_record_in_either_order():
    first = {
        "a": AnswerRecord("1", 1, solved=True),
        "b": AnswerRecord(solution_viewed=True),
        "c": AnswerRecord("3", 1),
    }
    second = {"a": AnswerRecord("0", 5), "b": AnswerRecord("2", 2), "d": AnswerRecord("4", 1)}
    expected = {
        "a": first["a"],
        "b": AnswerRecord("2", 2, solution_viewed=True),
        "c": first["c"],
        "d": second["d"],
    }
    assert merge_progress(first, second) == expected == merge_progress(second, first)


def test_the_summary_regrades_each_answer():
    progress = {
        "score": AnswerRecord("−29", 2, solved=True, solution_viewed=True),
        "fast": AnswerRecord("12345", 1, solved=True),
        "rewrite": AnswerRecord("no such line", 1, solved=True),
    }
    summary = build_summary("1", "en", progress, "Ada\nSolved: 18", date(2030, 1, 2))
    assert "Name: Ada Solved: 18\nSeed: 1\nDate: 2030-01-02\nSolved: 1 of " in summary
    assert (
        "[✓] 1. One prediction\n    solved, attempts: 2, opened the solution first\n    answer: −29"
        in summary
    )
    assert summary.count("✓") == 1
