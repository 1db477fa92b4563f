"""Validation of the text that users type."""

import re
import unicodedata

from fm_lab.classroom.errors import ClassRequestError

MAX_ID_LENGTH = 32
MAX_NAME_LENGTH = 100  # also for an assignment's title
MAX_ANSWER_LENGTH = 30_000  # a cell in Excel holds 32,767 characters


def parse_student_id(text: str) -> str:
    """Return the canonical id, which keeps leading zeros.

    It ignores letter case, character width, whitespace, and invisible characters such as U+200B.
    """
    normalized = unicodedata.normalize("NFKC", text).upper()
    student_id = "".join(filter(str.isprintable, normalized)).replace(" ", "")
    if len(student_id) > MAX_ID_LENGTH or not re.fullmatch(r"[^\W_][\w.-]*", student_id):
        raise ClassRequestError("invalid_id", maximum=MAX_ID_LENGTH)
    return student_id


def parse_name(text: str, error_code: str) -> str:
    """Return `text` on one line, without control characters."""
    name = "".join(filter(str.isprintable, " ".join(text.split()))).strip()
    if not 0 < len(name) <= MAX_NAME_LENGTH:
        raise ClassRequestError(error_code, maximum=MAX_NAME_LENGTH)
    return name


def parse_answer(text: str) -> str:
    """Return `text` without control characters other than tabs and line feeds."""
    if len(text) > MAX_ANSWER_LENGTH:
        raise ClassRequestError("answer_too_long", maximum=MAX_ANSWER_LENGTH)
    return re.sub(r"[\x00-\x08\x0b-\x1f]", "", text).strip()
