"""Student ids, and the random seed that each one selects."""

import hashlib
import re
import unicodedata
from contextlib import suppress

from fm_lab.features.exercises.progress import sanitize_text

# An id that is an integer below this limit is its own seed. Every other id hashes to a seed above it.
NUMERIC_SEED_LIMIT = 10**15


def normalize_student_id(text: str) -> str:
    """Return the canonical id, which ignores letter case, character width and surrounding whitespace."""
    student_id = sanitize_text(unicodedata.normalize("NFKC", text).upper()).strip()
    with suppress(ValueError):
        if 0 <= int(student_id) < NUMERIC_SEED_LIMIT:
            return str(int(student_id))
    return student_id


def derive_seed(student_id: str) -> int:
    """Return the seed, below 2**64, of a canonical id. Printed sheets and saved progress depend on it."""
    if re.fullmatch("[0-9]+", student_id) and int(student_id) < NUMERIC_SEED_LIMIT:
        return int(student_id)
    digest = hashlib.sha256(student_id.encode()).digest()
    return NUMERIC_SEED_LIMIT + int.from_bytes(digest[:7])
