"""Assignments, student ids and the gradebook, over HTTP."""

import csv
import io
from concurrent.futures import ThreadPoolExecutor

import pytest
from class_clients import get_correct_answer, get_seed

from app import assignment_tasks
from fm_lab.classroom.tasks import MIN_ASSIGNMENT_SEED
from fm_lab.features.exercises.catalog import EXERCISES
from fm_lab.features.exercises.student_id import NUMERIC_SEED_LIMIT
from fm_lab.i18n import LANGUAGES
from fm_lab.runtime.job_queue import JOB_QUEUE
from fm_lab.ui.page_registry import PAGES_BY_NAME


def count_attempts(store):
    return store.fetch_rows("SELECT count(*) FROM attempts")[0][0]


def test_the_gradebook_has_each_result_and_the_common_mistake(teacher, student, create_client, store):
    classmate = create_client()
    classmate.sign_in(student.assignment_id, "S2", "Second")
    for client in student, classmate:
        mistake_values = EXERCISES["score"].get_instance(get_seed(store, client)).mistake_values
        client.submit_answer("score", mistake_values["bias_forgotten"])
    for key in "score", "slope":
        student.submit_answer(key, get_correct_answer(store, student, key))
    assert "The bias" in student.open_assignment().select(".fm-attempt")[1].text

    page = teacher.open_view("teacher", assignment=student.assignment_id)
    cells = [(cell.get("data-status"), cell.text) for cell in page.select(".fm-gradebook td")]
    assert cells[:4] == [(None, "2"), ("solved", "2"), (None, "·"), ("solved", "1")]
    assert cells[4:6] == [(None, "0"), ("tried", "1")]
    (mistake,) = page.select(".fm-mistake")
    assert (mistake.b.text, mistake.a["href"], "The bias" in mistake.text) == ("2", "/model?lang=en", True)

    export = teacher.get("grades.csv", params={"assignment": student.assignment_id}).content
    assert export.startswith(b"\xef\xbb\xbf")
    first, second = csv.DictReader(io.StringIO(export.decode("utf-8-sig")))
    expected = {"name": "学生甲", "score": "2", "out_of": "3", "score:attempts": "2", "numpy:solved": "0"}
    assert first.items() >= expected.items()
    assert (first["score:answer"], second["score"]) == (get_correct_answer(store, student, "score"), "0")


@pytest.mark.parametrize("key", [key for key, task in assignment_tasks.items() if task.group == "exercises"])
def test_each_exercise_can_be_assigned_solved_and_reviewed(teacher, create_client, store, key):
    client = create_client()
    client.sign_in(teacher.create_assignment(key, attempt_limit=9), "S1")
    exercise, answer = EXERCISES[key], get_correct_answer(store, client, key)
    choices = list(exercise.get_choices(get_seed(store, client)))
    incorrect_answer = exercise.initial_option if exercise.kind == "tune" else "12345"
    if exercise.kind in ("slip", "choice"):
        incorrect_answer = next(choice for choice in choices if choice != answer)
    for text in incorrect_answer, answer:
        assert client.submit_answer(key, text).json() == {"message": ""}
    for language in LANGUAGES:
        page = client.open_assignment(lang=language)
        assert [mark["data-status"] for mark in page.select(".fm-attempt > b")] == ["solved", "tried"]
        assert "#term-" not in str(page)
        query = {"assignment": client.assignment_id, "lang": language}
        assert teacher.open_view("teacher", **query).select(".fm-mistake")
        assert (
            teacher.open_view("teacher", **query, student="S1").select(".fm-attempt > pre")[1].text == answer
        )
    assert assignment_tasks[key].lesson_page in PAGES_BY_NAME.keys() - {"exercises"}


def test_the_seed_depends_on_the_student_and_the_assignment_and_is_no_practice_seed(
    teacher, student, create_client, store
):
    classmate = create_client()
    classmate.sign_in(student.assignment_id, "S2")
    seeds = [get_seed(store, student), get_seed(store, classmate)]
    assert str(seeds[0]) not in str(student.open_assignment())
    student.assignment_id = teacher.create_assignment("score")
    assert len({*seeds, get_seed(store, student)}) == 3
    assert min(seeds) >= MIN_ASSIGNMENT_SEED > NUMERIC_SEED_LIMIT + 2**56


def test_the_attempt_limit_holds_for_concurrent_requests(student, store):
    with ThreadPoolExecutor(8) as executor:
        responses = executor.map(lambda answer: student.submit_answer("score", answer), range(1000, 1008))
    assert sorted(response.status_code for response in responses) == [200] * 3 + [409] * 5
    assert student.submit_answer("score", get_correct_answer(store, student, "score")).status_code == 409
    assert count_attempts(store) == 3


def test_an_unreadable_answer_is_no_attempt(student, store):
    assert "did not count" in student.submit_answer("slope", "x[i] * (").text
    assert student.submit_answer("loss", "1").status_code == 400  # not in the assignment
    assert count_attempts(store) == 0


def test_an_answer_after_the_due_time_is_refused(student, store, pass_due_time):
    pass_due_time()
    assert "due time has passed" in student.submit_answer("score", "1").text
    assert count_attempts(store) == 0


def test_an_id_needs_its_recovery_code_until_the_teacher_releases_it(teacher, student, create_client):
    student.submit_answer("score", "12345")
    code, device = student.open_assignment().select_one(".fm-recovery-code").text, create_client()
    assert "in use in another browser" in device.sign_in(student.assignment_id, "ｓ１ ").text
    assert device.sign_in(student.assignment_id, "S1", recovery_code="错误").status_code == 403
    assert device.sign_in(student.assignment_id, "S7", recovery_code=code).status_code == 403
    assert device.sign_in(student.assignment_id, "s1", "", recovery_code=code.lower()).ok
    assert "学生甲" in device.open_assignment().text

    teacher.send_command("release-student", student="S1")
    assert student.submit_answer("score", "1").status_code == 403
    replacement = create_client()
    assert replacement.sign_in(student.assignment_id, "S1").ok
    assert "12345" in replacement.open_assignment().text
    assert device.sign_in(student.assignment_id, "S1", recovery_code=code).status_code == 403


def test_an_outdated_tab_cannot_submit_as_the_next_student(student, store):
    student.send_command("sign-out")
    student.sign_in(student.assignment_id, "S2")
    student.student_id = "S1"
    assert (student.submit_answer("score", "1").status_code, count_attempts(store)) == (403, 0)


@pytest.mark.parametrize("student_id", ["s1", "Ｓ１", " S 1\t", "S\u30001", "\ufeffS1\u200b"])
def test_ids_that_differ_by_case_width_or_spaces_are_one_student(student, create_client, student_id):
    assert "in use in another browser" in create_client().sign_in(student.assignment_id, student_id).text


def test_an_opened_question_is_marked_while_the_job_slot_is_busy(teacher, create_client, store):
    key, client = next(key for key in EXERCISES if EXERCISES[key].kind == "tune"), create_client()
    client.sign_in(teacher.create_assignment(key), "S1")
    client.open_assignment()
    with JOB_QUEUE.acquire_slot():
        assert client.submit_answer(key, get_correct_answer(store, client, key)).ok
    assert count_attempts(store) == 1


@pytest.mark.parametrize(
    ("student_id", "status"), [("计科2301", 200), ("pb-007", 200), ("", 400), ("a/b", 400), ("=1", 400)]
)
def test_a_student_id_has_letters_digits_or_chinese(student, create_client, student_id, status):
    assert create_client().sign_in(student.assignment_id, student_id).status_code == status


@pytest.mark.parametrize(
    "changes", [{"title": " "}, {"task": "missing"}, {"due_at": 5}, {"attempt_limit": 0}]
)
def test_an_invalid_assignment_is_refused(teacher, changes):
    fields = {"title": "Homework", "task": "score", "due_at": 2**33, "attempt_limit": 1}
    assert teacher.send_command("create-assignment", **fields | changes).status_code == 400


def test_deleting_an_assignment_erases_its_data_and_keeps_the_rest(
    teacher, student, create_client, store, tmp_path
):
    classmate, deleted_id = create_client(), student.assignment_id
    classmate.sign_in(deleted_id, "S2", "Retained name")
    student.submit_answer("score", "918273645")
    classmate.assignment_id = teacher.create_assignment("loss")
    classmate.submit_answer("loss", "12345")
    assert teacher.open_view("teacher", assignment=deleted_id).select("[data-confirm]")
    teacher.send_command("delete-assignment", assignment=deleted_id)
    assert "no such assignment" in student.open_assignment().text
    assert "12345" in classmate.open_assignment().text
    store.fetch_rows("PRAGMA wal_checkpoint(TRUNCATE)")
    content = (tmp_path / "class.sqlite").read_bytes()
    assert [text.encode() in content for text in ("学生甲", "918273645", "Retained name")] == [
        False,
        False,
        True,
    ]


def test_deleting_a_student_frees_the_id_and_its_attempts(teacher, student, store):
    student.submit_answer("score", "12345")
    teacher.send_command("delete-student", student="S1")
    assert count_attempts(store) == 0
    assert student.open_assignment().select('[data-command="sign-in"]')
