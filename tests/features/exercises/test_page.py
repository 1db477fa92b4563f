import json

import pytest
from apps import (
    assert_no_errors,
    get_component_data,
    get_page_text,
    get_query,
    navigate_to,
    open_page,
    run_page,
    set_parameters,
)
from scenes import run_action

from fm_lab.features.exercises.catalog import EXERCISES
from fm_lab.features.exercises.progress import AnswerRecord
from fm_lab.features.exercises.state import ExercisesPageState, ExerciseState
from fm_lab.features.exercises.student_id import derive_seed


def get_states(app):
    return app.session_state[f"{ExercisesPageState.__module__}.ExercisesPageState"].states_by_student_id


def submit_answer(app, key, answer, seed=1):
    suffix = f"-{app.query_params.get('lang', 'en')}" if EXERCISES[key].kind == "choice" else ""
    app.get_by_key(f"answer-{key}-{seed}{suffix}").set_value(answer).run()
    return assert_no_errors(app.button(key="check").click().run())


def get_stored_progress(app):
    return json.loads(get_component_data(app, "exercise-map")["text"] or "{}")


@pytest.mark.parametrize("key", EXERCISES)
def test_each_exercise_renders_with_open_topics_and_can_be_solved(key):
    app = open_page("exercises", ex=key, open="all", lang="zh")
    assert EXERCISES[key].get_text("zh", "hint") in get_page_text(app)
    submit_answer(app, key, correct_answer := EXERCISES[key].get_answer(1))
    assert app.success
    assert get_stored_progress(app) == {key: [correct_answer, 1, True, True]}


def test_a_mistake_is_diagnosed_and_an_invalid_answer_is_not_an_attempt():
    app = open_page("exercises", seed=7)
    assert "one number" in submit_answer(app, "score", "lots", 7).info[0].value
    assert get_stored_progress(app) == {}
    incorrect_answer = f"{EXERCISES['score'].get_instance(7).mistake_values['diagonal_kept']:g}"
    assert "You kept the diagonal" in submit_answer(app, "score", incorrect_answer, 7).warning[0].value
    assert get_stored_progress(app) == {"score": [incorrect_answer, 1, False, False]}
    assert get_query(app) == {"seed": "7"}
    assert not app.get_by_key("answer-score-7").set_value("0.5").run().warning


def test_navigation_collapses_the_solution_and_keeps_the_draft():
    app = open_page("exercises", open="solution")
    app.get_by_key("answer-score-1").set_value("12").run()
    assert run_action("exercises", "next", open="solution") == {"ex": "diagonal"}
    navigate_to(app, "exercises", ex="diagonal")
    assert list(get_stored_progress(app)) == ["score"]
    navigate_to(navigate_to(app, "losses"), "exercises")
    assert app.get_by_key("answer-score-1").value == "12"


def test_each_seed_has_its_own_numbers_and_progress():
    app = submit_answer(open_page("exercises"), "score", "-29")
    set_parameters(app, seed=2)
    assert EXERCISES["score"].format_question(2, "en") in get_page_text(app)
    assert get_stored_progress(app) == {}
    set_parameters(app, seed=None)
    assert app.success


def test_the_key_has_the_solutions_and_the_sheet_has_none():
    sheet, key = (open_page("exercises", view=view) for view in ("sheet", "key"))
    for exercise in EXERCISES.values():
        assert exercise.format_question(1, "en") in get_page_text(sheet)
        assert exercise.format_solution(1, "en") in get_page_text(key)
        assert exercise.format_solution(1, "en") not in get_page_text(sheet)
    assert get_stored_progress(sheet) == {}
    assert [solution_viewed for *_, solution_viewed in get_stored_progress(key).values()] == [True] * len(
        EXERCISES
    )


@pytest.mark.parametrize("key", ["score", "slope", "rewrite", "diverging"])
def test_an_invalid_stored_answer_loses_its_solved_flag(key):
    app = open_page("exercises", ex=key)
    get_states(app)["1"].records[key] = AnswerRecord("$\\oops `<b>", 3, solved=True)
    assert not assert_no_errors(app.run()).success
    correct_answer = EXERCISES[key].get_answer(1)
    assert get_stored_progress(submit_answer(app, key, correct_answer)) == {
        key: [correct_answer, 4, True, False]
    }


STORAGE_MESSAGE = {
    "studentId": "1",
    "eraseRequest": "",
    "token": "t",
    "generation": "g",
    "text": '{"score": ["-29", 1, true, false]}',
    "kept": True,
    "last": None,
}


@pytest.mark.parametrize(
    "change", [{"studentId": "2"}, {"token": 5}, {"generation": 5}, {"text": [1], "last": {}}, {"text": "{"}]
)
def test_a_malformed_storage_message_is_ignored(change):
    state = ExerciseState("1")
    for message in None, [], STORAGE_MESSAGE | change:
        state.apply_storage_message(message)
    assert (state.records, state.last_student_id) == ({}, "")
    state.apply_storage_message(STORAGE_MESSAGE)
    assert state.records == {"score": AnswerRecord("-29", 1, solved=True)}


def test_a_message_sent_before_an_erase_restores_nothing():
    state = ExerciseState("1", erase_request="new")
    state.apply_storage_message(STORAGE_MESSAGE)
    assert state.records == {}


@pytest.mark.parametrize("student_id", ["PB21000123", "计科2301", "20231234567890123456", "2023/CS/*1*"])
def test_any_student_id_selects_its_own_numbers(student_id):
    app, seed = open_page("exercises", seed=student_id), derive_seed(student_id)
    assert get_query(app) == {"seed": student_id}
    assert EXERCISES["score"].format_question(1, "en") not in get_page_text(app)
    assert submit_answer(app, "score", EXERCISES["score"].get_answer(seed), seed).success
    assert get_component_data(app, "exercise-map")["studentId"] == student_id


def test_navigation_stops_at_each_end():
    assert run_action("exercises", "previous") == {}
    assert run_action("exercises", "next", ex="retrieval") == {"ex": "retrieval"}


def test_an_erase_closes_the_solution_without_recording_it_again():
    app = open_page("exercises", open="solution")
    app.session_state["hand-in"] = True
    app.run().button(key="erase").click()
    app.session_state["hand-in"] = True
    assert get_query(run_page(app)) == {}
    assert get_stored_progress(app) == {}
    assert list(get_stored_progress(set_parameters(app, open="solution"))) == ["score"]


def test_a_solution_saved_before_restarts_stays_solved():
    app = open_page("exercises", seed=20231234, ex="smallest_k")
    get_states(app)["20231234"].records["smallest_k"] = AnswerRecord("6", 2, solved=True)
    assert "keeps its credit" in app.run().success[0].value
    assert get_stored_progress(app) == {"smallest_k": ["6", 2, True, False]}
