"""A teacher and three students, each in a browser of their own."""

import re
import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest
from browser_helpers import PHONE_SIZE, get_url_query, list_clipped_formulas, step_slider, wait_until_idle
from playwright.sync_api import expect
from servers import run_server

from fm_lab.classroom.assignments import derive_assignment_seed, get_assignment
from fm_lab.classroom.store import ClassStore
from fm_lab.features.exercises.catalog import EXERCISES
from fm_lab.features.lab.listings import get_solution


@pytest.fixture(scope="module")
def class_path(tmp_path_factory):
    return tmp_path_factory.mktemp("class") / "class.sqlite"


@pytest.fixture(scope="module")
def store(class_path):
    with closing(ClassStore(class_path, create=True)) as store:
        yield store


@pytest.fixture(scope="module")
def class_url(class_path, store):
    with run_server(class_path.parent, "--class", class_path) as url:
        yield url


@pytest.fixture
def browsers(class_url, store, get_context):
    """The teacher's page, signed in, and three blank pages of a phone's size."""
    pages, errors = [get_context(index, "en-US").new_page() for index in range(4)], []
    for page, (width, height) in zip(pages, [(1366, 768), *[PHONE_SIZE] * 3], strict=True):
        page.set_viewport_size({"width": width, "height": height})
        page.set_default_timeout(60_000)
        page.on("pageerror", lambda error: errors.append(str(error)))
        page.on("dialog", lambda dialog: dialog.accept())
    pages[0].goto(f"{class_url}/teacher?token={store.teacher_token}")
    yield pages
    for page in pages:
        page.context.clear_cookies()
        page.close()
    assert not errors


def click_button(page, name):
    page.get_by_role("button", name=name).click()


def test_a_poll_in_two_rounds_and_following_the_teacher(browsers, class_url, store):
    teacher, follower, *voters = browsers
    assert store.teacher_token not in teacher.evaluate("location.href + document.cookie + document.referrer")
    teacher.goto(f"{class_url}/losses")
    follower.goto(f"{class_url}/model?lang=zh")
    click_button(teacher, "Ask as a poll")
    for page in voters:
        page.goto(teacher.locator(".fm-link-figure code").inner_text())
    for options, step in ((0, 1, 1), "Ask again"), ((2, 2, 1), "Show the answer"):
        for page, option in zip([follower, *voters], options, strict=True):
            expect(page.locator('.fm-poll [aria-pressed="false"]')).to_have_count(3)
            page.locator(f'.fm-poll button[value="{option}"]').dblclick()
        expect(teacher.locator(".fm-vote-count b")).to_have_text("3")
        click_button(teacher, "Show the votes")
        for page in follower, *voters:
            expect(page.locator(".fm-poll-results")).to_be_visible()
        click_button(teacher, step)
    expected_bars = ["33% (1)", "0% (0)", "67% (2)", "33% (1)", "0% (0)", "67% (2)"]
    expect(teacher.locator(".fm-poll-bar")).to_have_text(expected_bars)
    expect(follower.locator("[data-correct]")).to_have_count(1)
    click_button(teacher, "Close")

    click_button(teacher, "Let students follow")
    click_button(follower, "跟随老师")
    follower.wait_for_url("**/losses?lang=zh")
    step_slider(teacher, "margin")
    follower.wait_for_url("**/losses?*margin*")
    assert get_url_query(follower) == get_url_query(teacher) | {"lang": "zh"}
    click_button(teacher, "Let students follow")
    expect(follower.locator("[data-follow]")).to_have_count(0)

    for page in teacher, follower:
        page.goto(f"{class_url}/exercises?view=key&lang=en")
        assert ("only the teacher" in wait_until_idle(page).inner_text("body")) == (page is follower)


def test_an_assignment_from_its_creation_to_its_deletion(browsers, store, class_path):
    teacher, *students = browsers
    for page, time_zone in (teacher, "Asia/Shanghai"), (students[0], "America/New_York"):
        page.context.new_cdp_session(page).send("Emulation.setTimezoneOverride", {"timezoneId": time_zone})
    teacher.get_by_label("Title").fill("Homework 1")
    for key in "score", "slope", "lab.naive":
        teacher.locator(f'input[value="{key}"]').check()
    teacher.get_by_label("Due time").fill("2099-01-01T12:00")
    click_button(teacher, "Create")
    link = teacher.locator(".fm-link-figure code").inner_text()
    expect(teacher.locator("fm-time")).to_have_text("Jan 1, 2099, 12:00 PM GMT+8")
    assignment = get_assignment(store, parse_qs(urlsplit(link).query)["id"][0])
    assert assignment.due_at == datetime(2099, 1, 1, 4, tzinfo=UTC).timestamp()
    teacher.get_by_role("link", name="Gradebook").click()
    for index, page in enumerate(students):
        page.goto(link)
        page.get_by_label("Student id").fill(f"S{index}")
        page.get_by_label("Name").fill(f"<b>学生{index}")
        click_button(page, "Start")
        answer = EXERCISES["score"].get_answer(derive_assignment_seed(store, assignment, f"S{index}"))
        page.get_by_label("Your answer").fill(answer if index else "12345")
        click_button(page, "Submit")
        expect(page.locator(".fm-attempt > b")).to_have_text("Correct" if index else "Incorrect")
    expect(teacher.locator('.fm-gradebook [data-status="solved"]')).to_have_count(2)
    expect(teacher.locator(".fm-gradebook a").first).to_have_text("<b>学生0")

    page = students[0]
    expect(page.locator("fm-time").first).to_have_text("Dec 31, 2098, 11:00 PM EST")
    page.get_by_role("link", name="Next question").click()
    page.wait_for_url(re.compile("task=slope"))
    page.get_by_label("Your answer").fill("x[i]")
    with closing(sqlite3.connect(class_path)) as connection:  # makes every insertion fail
        connection.execute("CREATE TRIGGER fail AFTER INSERT ON attempts BEGIN SELECT * FROM missing; END")
        click_button(page, "Submit")
        expect(page.locator('[data-command="submit"] fm-message')).to_contain_text("Not saved")
        connection.execute("DROP TRIGGER fail")
    page.context.set_offline(True)
    click_button(page, "Submit")
    expect(page.locator('[data-command="submit"] fm-message')).to_contain_text("did not reply")
    page.context.set_offline(False)
    click_button(page, "Submit")
    expect(page.locator(".fm-attempt > pre")).to_have_text("x[i]")
    expect(page.locator(".katex").first).to_be_visible()
    assert list_clipped_formulas(page) == []

    page.evaluate("(code) => localStorage.setItem('fm-lab.lab.naive.code', code)", get_solution("naive"))
    page.get_by_role("link", name="Next question").click()
    click_button(page, "Run my code and submit")
    expect(page.locator(".fm-attempt")).to_contain_text(re.compile("Correct.*def predict_naive", re.DOTALL))

    with teacher.expect_download() as download:
        teacher.get_by_role("link", name="Export CSV").click()
    assert "<b>学生2,1,3" in Path(download.value.path()).read_text("utf-8-sig")
    click_button(teacher, "Delete")
    expect(teacher.get_by_text("None yet.")).to_be_visible()
