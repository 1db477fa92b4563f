"""The guarantees that docs/classroom.md lists. test_processes.py has those that need a real server."""

import csv
import io
import re
from concurrent.futures import ThreadPoolExecutor

import pytest
import streamlit as st
from apps import get_page_text, list_component_data, open_page
from class_clients import ClassClient, get_correct_answer, get_seed

from app import class_routes
from fm_lab.classroom import text_fields
from fm_lab.classroom.store import CLASS_FILE_VARIABLE
from fm_lab.features.exercises.catalog import EXERCISES
from fm_lab.ui.class_mode import routing
from fm_lab.ui.scene.header import build_qr_code
from fm_lab.ui.scene.markup import to_markup

STUDENT_COMMANDS = {"vote", "sign-in", "sign-out", "submit"}


def dump_tables(store):
    names = store.fetch_rows("SELECT name FROM sqlite_schema WHERE type = 'table'")
    return [store.fetch_rows(f"SELECT * FROM {name}") for (name,) in names]


@pytest.mark.parametrize("is_signed_in", [False, True])
def test_without_the_token_no_route_gives_a_name_an_answer_or_a_solution(
    teacher, student, create_client, store, is_signed_in
):
    """Every client of these tests connects from the loopback address, as behind nginx."""
    student.submit_answer("score", "918273645")
    teacher.send_command("open-poll", page="losses")
    client = create_client()
    client.headers["X-Forwarded-For"] = "127.0.0.1"
    client.cookies.set(store.teacher_cookie_name, "0" * 32)
    client.sign_in(student.assignment_id, "S2" if is_signed_in else "S1")
    client.open_view("teacher", token="错误")
    fields = {"id": student.assignment_id, "assignment": student.assignment_id, "student": "S1"}
    fields |= {
        "student_id": "S1",
        "task": "slope",
        "answer": "1",
        "page": "model",
        "step": "start",
        "lesson": 1,
    }
    tables = dump_tables(store)
    for route in class_routes:
        name = route.path.rpartition("/")[2]
        if "GET" in route.methods:
            statuses = {
                client.get(route.path[1:], params=fields | extra).status_code
                for extra in ({}, {"_digest": ""})
            }
            assert statuses == ({403} if name in ("teacher", "grades.csv") else {200})
        elif name != "sign-out":
            assert client.send_command(name, **fields).status_code == 403 or name in STUDENT_COMMANDS
    assert dump_tables(store) == tables
    recovery_code = student.open_assignment().select_one(".fm-recovery-code").text
    solutions = [get_correct_answer(store, browser, "slope") for browser in (student, client)]
    for private_text in "学生甲", "918273645", recovery_code, store.teacher_token, *solutions:
        assert private_text not in client.received_text
    assert "918273645" in teacher.open_view("teacher", **fields).text


def test_a_solution_is_withheld_until_the_due_time(student, store, pass_due_time):
    student.submit_answer("numpy", get_correct_answer(store, student, "numpy"))
    for answer in "1", "2", "3":
        student.submit_answer("slope", answer)

    def list_disclosures():
        solution = EXERCISES["slope"].get_answer(get_seed(store, student))
        return [
            solution in student.open_assignment(task="slope").text,
            "The mistake is in line" in student.open_assignment(task="numpy").text,
        ]

    assert list_disclosures() == [False, False]
    pass_due_time()
    assert list_disclosures() == [True, True]


def test_practice_withholds_an_assigned_solution_and_the_answer_key(
    student, store, pass_due_time, monkeypatch
):
    def list_disclosures(cookies):
        monkeypatch.setattr(type(st.context), "cookies", cookies)
        pages = [open_page("exercises", ex="slope", open="solution"), open_page("exercises", view="key")]
        return [EXERCISES["slope"].get_text("en", "why") in get_page_text(page) for page in pages]

    assert list_disclosures({}) == [False, False]
    assert list_disclosures({store.teacher_cookie_name: store.teacher_token}) == [True, True]
    pass_due_time()
    assert list_disclosures({}) == [True, False]


@pytest.mark.parametrize("key", ["numpy", "fm_or_mf"])
def test_a_correct_practice_answer_does_not_disclose_an_assigned_solution(
    teacher, pass_due_time, monkeypatch, key
):
    monkeypatch.setattr(type(st.context), "cookies", {})
    teacher.create_assignment(key)
    exercise, page = EXERCISES[key], open_page("exercises", ex=key)
    solution = exercise.grade_answer(1, exercise.get_answer(1), "en").message
    page.radio[0].set_value(exercise.get_answer(1))
    page.button("check").click().run()
    assert solution not in page.success[0].value
    pass_due_time()
    assert solution in page.run().success[0].value


def test_a_lesson_document_is_not_cached_and_has_no_token_or_poll_answer(teacher, store):
    teacher.send_command("open-poll", page="losses")
    response = teacher.get("losses", params={"token": store.teacher_token, "_guess": 0})
    assert response.headers["cache-control"] == "no-store"
    assert 'id="fm-preview"' in response.text
    assert store.teacher_token not in response.text
    assert "data-verdict" not in response.text


def test_the_token_is_in_no_address_link_or_qr_code(teacher, student, store, base_url):
    token = store.teacher_token
    response = student.get("teacher", params={"token": token}, allow_redirects=False)
    assert response.headers["location"] == "/teacher?lang=en"
    assert re.search("HttpOnly.*SameSite=lax", response.headers["set-cookie"])
    teacher.send_command("open-poll", page="losses", query=f"token={token}")
    teacher.send_command("lead", step="start", page="losses", query=f"token={token}")
    assert teacher.send_command("teacher-sign-out").ok
    assert (
        teacher.open_view("fm-lab/class/bar", lesson=1).select_one("[data-follow]")["data-follow"]
        == "/losses?"
    )
    teacher.open_view("teacher", token=token)
    share_query = {"_share": f"{base_url}/losses?token={token}", "token": token}
    share_dialog = teacher.get("fm-lab/scene/losses", params=share_query).json()["sections"]["share"]["html"]
    for html, path in (
        (share_dialog, "losses"),
        (teacher.get("poll").text, "poll"),
        (
            teacher.get("teacher", params={"assignment": student.assignment_id, "handout": 1}).text,
            f"assignment?id={student.assignment_id}",
        ),
    ):
        image_source = to_markup(build_qr_code(f"{base_url}/{path}", "")).partition(" alt=")[0]
        assert str(image_source) in html
        assert token not in html


def test_a_command_needs_the_header_that_another_origin_cannot_send(teacher, student):
    response = teacher.post("fm-lab/class/delete-assignment", data={"assignment": student.assignment_id})
    assert response.status_code == 403


def test_a_repeated_request_counts_once(teacher, student, store):
    assignment_fields = {"title": "Repeated", "task": "score", "due_at": 2**33, "attempt_limit": 1}
    with ThreadPoolExecutor(4) as executor:
        responses = [*executor.map(lambda _: student.submit_answer("score", "12345"), range(4))]
        responses += executor.map(
            lambda _: teacher.send_command("create-assignment", **assignment_fields), range(4)
        )
    assert all(response.ok for response in [*responses, student.sign_in(student.assignment_id, "S1")])
    counts = [
        store.fetch_rows(f"SELECT count(*) FROM {name}") for name in ("attempts", "assignments", "students")
    ]
    assert counts == [[(1,)], [(2,)], [(1,)]]


def test_a_full_disk_gives_a_message_and_costs_no_attempt(student, store):
    """SQLite reports its page limit as it does a full disk. tests/browser checks that the text is kept."""
    store.submit_statements(
        [
            "CREATE TABLE padding (content)",
            "CREATE TRIGGER pad AFTER INSERT ON attempts BEGIN "
            "INSERT INTO padding VALUES (zeroblob(99999)); END",
            "PRAGMA max_page_count = 1",
        ]
    ).result()
    response = student.submit_answer("score", "12345")
    assert response.status_code == 507
    assert re.search("Not saved.*disk is full", response.text)
    assert "Attempts left: 3" in student.open_assignment().text
    store.submit_statements(["PRAGMA max_page_count = 100000"]).result()
    assert student.submit_answer("score", "12345").ok
    assert "Attempts left: 2" in student.open_assignment().text


@pytest.mark.parametrize("text", ["<img src=x>", '=1+1,"a"', "**$x$** [a](b) {id}", "007", "1/2"])
def test_names_and_titles_stay_text_in_the_page_and_the_csv(teacher, create_client, text):
    client = create_client()
    client.sign_in(teacher.create_assignment("slope", title=text), "007", text)
    assert not client.open_assignment().select("img")
    assert client.submit_answer("slope", text).ok
    client.submit_answer("slope", "-x[i]*x[i]*x[i]")
    query = {"assignment": client.assignment_id}
    for page in client.open_assignment(), teacher.open_view("teacher", **query, student="007"):
        assert f"{text} (007)" in page.text
        assert "-x[i]*x[i]*x[i]" in page.text
    assert [name.text for name in teacher.open_view("teacher", **query).select(".fm-user-text")] == [text] * 2
    (row,) = csv.DictReader(io.StringIO(teacher.get("grades.csv", params=query).content.decode("utf-8-sig")))
    expected = text if text[0] in "<*" else f"'{text}"
    assert (row["assignment"], row["name"], row["student_id"]) == (expected, expected, "'007")
    assert row["slope:answer"] == "'-x[i]*x[i]*x[i]"


def test_the_csv_protects_the_ids_that_a_spreadsheet_would_convert(teacher, student, create_client):
    converted_ids = ["202301010001", "2301.10", "01.5", "1.5E3", "MAR1", "1-SEPT", "TRUE"]
    unchanged_ids = ["20230101001", "2301.11", "PB2301", "计科2301"]
    for student_id in converted_ids + unchanged_ids:
        create_client().sign_in(student.assignment_id, student_id)
    content = teacher.get("grades.csv", params={"assignment": student.assignment_id}).content
    actual = {row["student_id"] for row in csv.DictReader(io.StringIO(content.decode("utf-8-sig")))}
    assert actual == {"S1", *unchanged_ids, *(f"'{student_id}" for student_id in converted_ids)}


def test_an_error_message_escapes_the_answer(student):
    assert "<img" not in student.submit_answer("slope", "x[i] <img src=x>").json()["message"]


def test_sizes_are_capped(student, create_client):
    client = create_client()
    assert "1 to 32" in client.sign_in(student.assignment_id, "1" * 33).text
    assert "1 to 100" in client.sign_in(student.assignment_id, "S2", "名" * 101).text
    assert client.sign_in(student.assignment_id, "1" * 32, "名" * 100).ok
    assert "at most 30000" in student.submit_answer("slope", "1" * (text_fields.MAX_ANSWER_LENGTH + 1)).text
    assert student.submit_answer("slope", "1" * routing.MAX_BODY_BYTES).status_code == 413


def test_each_browser_has_its_own_rate_limit(student, create_client):
    client = create_client()
    statuses = [client.send_command("vote").status_code for _ in range(routing.MAX_COMMANDS_PER_MINUTE + 1)]
    assert statuses.index(429) == routing.MAX_COMMANDS_PER_MINUTE
    assert student.submit_answer("score", "1").ok
    client.cookies.clear()
    assert "needs a cookie" in client.send_command("vote").text


def test_with_class_mode_off_nothing_is_requested_or_stored(base_url, monkeypatch):
    monkeypatch.delenv(CLASS_FILE_VARIABLE, raising=False)
    with ClassClient(base_url) as client:
        response = client.get("teacher", params={"token": "0" * 32})
        assert "Class mode is off" in response.text
        assert response.url == f"{base_url}/teacher"
        assert (client.send_command("vote").status_code, len(client.cookies)) == (404, 0)
    assert not any("url" in data for data in list_component_data(open_page("losses")))


def test_behind_tls_the_cookie_is_secure_and_links_use_https(teacher, store):
    teacher.send_command("open-poll", page="losses")
    teacher.headers["X-Forwarded-Proto"] = "https"
    assert teacher.open_view("poll").select_one("figure code").text.startswith("https://")
    response = teacher.get("teacher", params={"token": store.teacher_token}, allow_redirects=False)
    assert "Secure" in response.headers["set-cookie"]
