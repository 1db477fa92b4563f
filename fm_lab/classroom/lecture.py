"""The state of a lecture: the current poll with its votes, and the page that students can follow."""

import sqlite3
import time
from concurrent.futures import Future
from dataclasses import dataclass
from http import HTTPStatus
from typing import Literal

import msgspec

from fm_lab.classroom.errors import ClassRequestError
from fm_lab.classroom.store import ClassStore

EXPIRY_SECONDS = 3 * 3600  # for a poll or a location that the teacher left open


class PollQuestion(msgspec.Struct, frozen=True):
    """A question in one language. Its texts are HTML that the server built."""

    question: str
    options: list[str]
    correct_indices: list[int]
    explanation: str


@dataclass(frozen=True)
class Poll:
    id: int
    page: str
    questions: dict[str, PollQuestion]  # by language
    round: int  # from 1
    stage: Literal["voting", "votes", "answer"]  # revealed: nothing, the votes, the answer too


def get_poll(store: ClassStore) -> Poll | None:
    statement = "SELECT id, page, questions, round, stage FROM polls WHERE opened_at > ?"
    for poll_id, page, questions, *progress in store.fetch_rows(statement, time.time() - EXPIRY_SECONDS):
        return Poll(poll_id, page, msgspec.json.decode(questions, type=dict[str, PollQuestion]), *progress)
    return None


def is_answer_withheld(store: ClassStore, page: str) -> bool:
    """Return whether the prediction question of `page` is a poll whose answer is not revealed yet."""
    poll = get_poll(store)
    return poll is not None and poll.page == page and poll.stage != "answer"


def open_poll(store: ClassStore, page: str, questions: dict[str, PollQuestion]) -> Future[None]:
    """Replace the current poll and its votes."""
    statements = [
        "DELETE FROM polls",
        "INSERT INTO polls VALUES (NULL, :page, :questions, 1, 'voting', :now)",
    ]
    questions_json = msgspec.json.encode(questions).decode()
    return store.submit_statements(statements, page=page, questions=questions_json, now=time.time())


def advance_poll(store: ClassStore, poll_id: int, round_number: int, step: str) -> Future[None]:
    """Apply `step`. It has no effect unless the poll is in `round_number` and in the stage before `step`."""
    statement = {
        "votes": "UPDATE polls SET stage = 'votes' WHERE stage = 'voting' AND",
        "again": "UPDATE polls SET stage = 'voting', round = round + 1 WHERE stage = 'votes' AND",
        "answer": "UPDATE polls SET stage = 'answer' WHERE stage = 'votes' AND",
        "close": "DELETE FROM polls WHERE",
    }.get(step)
    if statement is None:
        raise ClassRequestError("malformed")
    return store.submit_statements(
        [f"{statement} id = :id AND round = :round"], id=poll_id, round=round_number
    )


def cast_vote(
    store: ClassStore, browser_id: str, poll_id: int, round_number: int, option: int
) -> Future[None]:
    """Record the browser's one vote in this round, replacing its earlier choice."""
    poll = get_poll(store)
    if poll is None or poll.id != poll_id:
        raise ClassRequestError("voting_closed", HTTPStatus.CONFLICT)
    if not 0 <= option < len(poll.questions["en"].options):
        raise ClassRequestError("malformed")
    values = (_derive_voter_key(store, browser_id, poll_id), option, poll_id, round_number)

    def insert_vote(connection: sqlite3.Connection) -> None:
        statement = (
            "INSERT OR REPLACE INTO votes SELECT id, round, ?, ? FROM polls "
            "WHERE id = ? AND round = ? AND stage = 'voting'"
        )
        if not connection.execute(statement, values).rowcount:
            raise ClassRequestError("voting_closed", HTTPStatus.CONFLICT)

    return store.submit_write(insert_vote)


def get_vote(store: ClassStore, browser_id: str, poll: Poll) -> int | None:
    """Return the option that the browser chose in the current round."""
    statement = "SELECT option FROM votes WHERE poll_id = ? AND round = ? AND voter_key = ?"
    rows = store.fetch_rows(statement, poll.id, poll.round, _derive_voter_key(store, browser_id, poll.id))
    return rows[0][0] if rows else None


def count_votes(store: ClassStore, poll: Poll, round_number: int) -> list[int]:
    """Return the number of votes for each option."""
    statement = "SELECT option, count(*) FROM votes WHERE poll_id = ? AND round = ? GROUP BY option"
    counts = dict(store.fetch_rows(statement, poll.id, round_number))
    return [counts.get(index, 0) for index in range(len(poll.questions["en"].options))]


def _derive_voter_key(store: ClassStore, browser_id: str, poll_id: int) -> str:
    """`browser_id` is never stored, so the file cannot link this key to a student."""
    return store.derive_key("voter", poll_id, browser_id)


def get_teacher_location(store: ClassStore) -> tuple[str, str] | None:
    """Return the page name and the query string that students can follow."""
    statement = "SELECT page, query FROM teacher_location WHERE updated_at > ?"
    return next(iter(store.fetch_rows(statement, time.time() - EXPIRY_SECONDS)), None)


def set_teacher_location(store: ClassStore, page: str, query: str, step: str) -> Future[None]:
    """`step` is "start", "move" or "stop". A move that arrives after a stop has no effect."""

    def replace_location(connection: sqlite3.Connection) -> None:
        was_started = connection.execute("DELETE FROM teacher_location").rowcount
        if step == "start" or (step == "move" and was_started):
            connection.execute("INSERT INTO teacher_location VALUES (?, ?, ?)", (page, query, time.time()))

    return store.submit_write(replace_location)
