"""Lab stages in an assignment. Here the test runs the code that a student's browser would."""

import json

import pytest

from fm_lab.autograder.execution import run_cases
from fm_lab.autograder.stages import STAGES
from fm_lab.features.lab.listings import get_solution

SOLVED_CODE = "\n".join(map(get_solution, STAGES))


@pytest.fixture
def lab_student(teacher, create_client):
    client = create_client()
    client.sign_in(teacher.create_assignment(*(f"lab.{key}" for key in STAGES)), "S1")
    return client


def compute_outputs(client, stage_key, code):
    form = client.open_assignment(task=f"lab.{stage_key}").select_one("[data-module]")
    exec(code, namespace := {})
    return json.dumps(run_cases(namespace, json.loads(form["data-argument"])["cases"]))


@pytest.mark.parametrize("stage_key", STAGES)
def test_the_reference_solution_passes_on_the_students_inputs(lab_student, stage_key):
    outputs = compute_outputs(lab_student, stage_key, SOLVED_CODE)
    lab_student.submit_answer(f"lab.{stage_key}", SOLVED_CODE, outputs=outputs)
    assert (
        lab_student.open_assignment(task=f"lab.{stage_key}").select_one(".fm-attempt > b").text == "Correct"
    )


def test_a_classmates_outputs_fail_and_the_code_is_never_run(lab_student, create_client, teacher, tmp_path):
    classmate, code = create_client(), f"open({str(tmp_path / 'executed')!r}, 'w')\nprint('<b>')"
    classmate.sign_in(lab_student.assignment_id, "S2")
    lab_student.submit_answer("lab.fast", code, outputs=compute_outputs(classmate, "fast", SOLVED_CODE))
    page = teacher.open_view("teacher", assignment=lab_student.assignment_id, student="S1")
    assert [element.text for element in page.select(".fm-attempt > :is(b, pre)")] == ["Incorrect", code]
    assert not (tmp_path / "executed").exists()


def test_a_known_mistake_reaches_the_gradebook_with_its_page(lab_student, teacher):
    code = "def predict_batch(X, w0, w, V): return w0 + X @ w + ((X @ V)**2 - X**2 @ V**2).sum(axis=1)"
    lab_student.submit_answer("lab.fast", code, outputs=compute_outputs(lab_student, "fast", code))
    (mistake,) = teacher.open_view("teacher", assignment=lab_student.assignment_id).select(".fm-mistake")
    assert mistake.a["href"] == "/rewrite?lang=en"


@pytest.mark.parametrize("outputs", ["", "{}", "[null, null]", "[" * 100_000], ids=range(4))
def test_code_without_any_output_is_no_attempt(lab_student, outputs):
    assert "did not count" in lab_student.submit_answer("lab.naive", "pass", outputs=outputs).text


def test_the_reference_solution_is_withheld_until_the_due_time(lab_student, teacher, pass_due_time):
    path = "fm-lab/lab/solutions/fast"
    assert [client.get(path).status_code for client in (lab_student, teacher)] == [403, 200]
    assert "def predict_batch" not in lab_student.open_assignment(task="lab.fast").text
    pass_due_time()
    assert lab_student.get(path).text in lab_student.open_assignment(task="lab.fast").text


def test_a_closed_assignment_withholds_a_solution_that_an_open_one_asks_for(
    lab_student, teacher, pass_due_time
):
    pass_due_time()
    teacher.create_assignment("lab.fast")
    assert "def predict_batch" not in lab_student.open_assignment(task="lab.fast").text
    assert "def predict_naive" in lab_student.open_assignment(task="lab.naive").text
