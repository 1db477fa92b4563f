"""Polls and "Follow the teacher", over HTTP."""

import pytest
from scenes import parse_settings

from fm_lab.classroom import lecture
from fm_lab.ui.scene.markup import to_markup

BAR_PATH = "fm-lab/class/bar"


def list_bars(client):
    return [bar.text for bar in client.open_view("poll").select(".fm-poll-bar")]


def test_two_rounds_are_counted_and_shown_side_by_side(teacher, create_client):
    teacher.send_command("open-poll", page="losses")
    first, second = create_client(), create_client()
    for client, option in (first, 2), (first, 0), (first, 0), (second, 1):
        assert client.cast_vote(option).ok
    assert teacher.open_view("poll").select_one(".fm-vote-count b").text == "2"
    teacher.advance_poll("votes")
    assert list_bars(teacher) == list_bars(first) == ["50% (1)", "50% (1)", "0% (0)"]
    teacher.advance_poll("again")
    assert list_bars(first) == []
    first.cast_vote(1)
    teacher.advance_poll("votes")
    assert list_bars(teacher) == ["50% (1)", "0% (0)", "50% (1)", "100% (1)", "0% (0)", "0% (0)"]
    teacher.advance_poll("close")
    assert not first.open_view("poll").select(".fm-poll")


@pytest.mark.parametrize("language", ["en", "zh"])
def test_the_answer_is_sent_only_after_its_reveal(teacher, create_client, language):
    settings, client = parse_settings("losses", lang=language), create_client()
    question = settings.page.scene.create_prediction(settings)

    def list_disclosures():
        scene = client.get("fm-lab/scene/losses", params={"_guess": 0, "lang": language}).json()
        polls = [browser.get("poll", params={"lang": language}).text for browser in (client, teacher)]
        texts = [scene["sections"]["prediction"]["html"], *polls]
        return [to_markup(question.explanation) in text or "data-correct" in text for text in texts]

    assert list_disclosures() == [True, False, False]
    teacher.send_command("open-poll", page="losses")
    teacher.advance_poll("answer")  # out of order
    assert list_disclosures() == [False] * 3
    teacher.advance_poll("votes")
    assert list_disclosures() == [False] * 3
    teacher.advance_poll("answer")
    assert list_disclosures() == [True] * 3
    rows = client.open_view("poll").select(".fm-poll-results > div")
    assert [
        index for index, row in enumerate(rows) if row.has_attr("data-correct")
    ] == question.correct_indices


def test_a_late_or_malformed_vote_is_refused(teacher, create_client):
    teacher.send_command("open-poll", page="losses")
    client = create_client()
    fields = client.get_form_fields("vote")
    assert [client.cast_vote(option).status_code for option in (3, -1, "x", "9" * 30)] == [400] * 4
    for step in "votes", "again", "close":
        teacher.advance_poll(step)
        assert client.send_command("vote", **fields, option=0).json() == {"message": "Voting has closed."}


def test_a_repeated_step_has_no_effect(teacher, store):
    teacher.send_command("open-poll", page="losses")
    fields = teacher.get_form_fields("advance-poll")
    for step in "votes", "again", "votes", "again":
        teacher.send_command("advance-poll", **fields, step=step)
    assert (lecture.get_poll(store).round, lecture.get_poll(store).stage) == (2, "voting")


def test_the_file_does_not_link_a_vote_to_a_student(teacher, student, store):
    teacher.send_command("open-poll", page="losses")
    student.cast_vote(0)
    keys = store.fetch_rows("SELECT voter_key FROM votes UNION ALL SELECT browser_key FROM browsers")
    assert len({*keys, (student.cookies[store.browser_cookie_name],)}) == 3


def test_a_page_without_a_question_cannot_be_polled(teacher):
    assert "no prediction question" in teacher.send_command("open-poll", page="exercises").text


def test_a_follower_gets_the_settings_until_the_teacher_stops(teacher, create_client):
    client = create_client()

    def list_targets():
        return [
            button["data-follow"] for button in client.open_view(BAR_PATH, lesson=1).select("[data-follow]")
        ]

    teacher.send_command("lead", step="start", page="losses", query="margin=40&present=1&lang=zh&_guess=1")
    assert list_targets() == ["/losses?margin=40"]
    teacher.send_command("lead", step="stop", page="losses")
    teacher.send_command("lead", step="move", page="model")
    assert list_targets() == []


def test_a_poll_that_was_left_open_expires(teacher, store, monkeypatch):
    teacher.send_command("open-poll", page="losses")
    monkeypatch.setattr(lecture, "EXPIRY_SECONDS", 0)
    assert not lecture.is_answer_withheld(store, "losses")
