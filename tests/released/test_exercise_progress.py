"""Progress that release 4883604 wrote to localStorage: every exercise, under three seeds."""

import json
from dataclasses import astuple
from datetime import date
from pathlib import Path

import pytest

from fm_lab.features.exercises.catalog import EXERCISES
from fm_lab.features.exercises.documents import build_summary
from fm_lab.features.exercises.progress import parse_progress, serialize_progress

LOCAL_STORAGE = json.loads((Path(__file__).parent / "exercise_local_storage.json").read_text("utf-8"))


@pytest.mark.parametrize("student_id", ["1", "20231234", "999999999999999"])
def test_released_progress_keeps_every_record_and_grade(student_id):
    stored_json = LOCAL_STORAGE[f"fm-lab.exercises.{student_id}"]
    expected = json.loads(stored_json)
    records = parse_progress(stored_json)
    assert {key: list(astuple(record)) for key, record in records.items()} == expected
    assert serialize_progress(records) == stored_json
    summary = build_summary(student_id, "en", records, "", date(2030, 1, 2))
    grades = [line.startswith("[✓]") for line in summary.splitlines() if line.startswith("[")]
    assert f"not regraded. Answer: {expected.pop('homework')[0]}" in summary
    assert grades == [key in expected and expected[key][2] for key in EXERCISES]
