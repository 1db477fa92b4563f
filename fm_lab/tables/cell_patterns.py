"""Regular expressions that classify the text of a cell, and vectorized functions that apply them."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

PLAIN_NUMBER = r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
MISSING_VALUE = (
    r"(?i:|na|n/a|n\.a\.|<na>|nan|nat|null|none|nil|missing|\\n|\?|\.|-+|–|—|#[a-z/0]+[!?]?|缺失|未知)"
)
CURRENCY = r"(?:[A-Z]{0,2}[$€£¥₹₩] ?)"
UNIT = r"(?: ?[^-+0-9\s.,:;|()'_/][^0-9\s,:;|()]{0,7}[23]?)"
FORMATTED_NUMBER = rf"[-+(]?{CURRENCY}?[-+]?[.,]?[0-9](?:[0-9.,' ]*[0-9])?(?:[eE][-+]?[0-9]+)?[-)]?{UNIT}?\)?"
DATE = (
    r"(?:[0-9]{4}[-/.年][0-9]{1,2}[-/.月][0-9]{1,2}日?|[0-9]{1,2}[-/.][0-9]{1,2}[-/.][0-9]{4}"
    r"|[0-9]{1,2}/[0-9]{1,2}/[0-9]{2}|[0-9]{1,2}[- ][A-Za-z]{3,9}[- ][0-9]{2,4}"
    r"|[A-Za-z]{3,9} [0-9]{1,2},? [0-9]{4})(?:[ T][0-9]{1,2}:[0-9]{2}.*)?"
)
MAX_MAGNITUDE = 1e60  # a target of this magnitude still leaves V within the range of float32
SAMPLE_SIZE = 2_000


def match_cells(cells: pd.Series, pattern: str) -> NDArray[np.bool_]:
    """Return, for each cell, whether its whole text matches the RE2 `pattern`."""
    is_match = pc.match_substring_regex(pa.array(cells, pa.large_string()), f"^(?:{pattern})$")
    return np.array(is_match, dtype=bool)


def replace_pattern(cells: pd.Series, pattern: str, replacement: str) -> pd.Series:
    """Apply `str.replace` in Arrow. pandas evaluates some patterns in Python, one cell at a time."""
    text = pc.replace_substring_regex(pa.array(cells, pa.large_string()), pattern, replacement)
    return pd.Series(pd.array(text, dtype="str"), index=cells.index)


def sample_cells(cells: pd.Series) -> pd.Series:
    """Return at most SAMPLE_SIZE evenly spaced non-empty cells."""
    positions = np.flatnonzero(cells != "")
    return cells.iloc[positions[:: 1 + len(positions) // SAMPLE_SIZE]]


def is_numeric_text(cells: pd.Series) -> NDArray[np.bool_]:
    """Return, for each cell, whether it has the syntax of a number or a date."""
    return match_cells(normalize_characters(cells), f"{PLAIN_NUMBER}|{FORMATTED_NUMBER}|{DATE}")


def normalize_characters(cells: pd.Series) -> pd.Series:
    """Replace full-width digits and letters, and typographic minus signs and apostrophes, with ASCII."""
    if cells.str.isascii().all():
        return cells
    return cells.str.normalize("NFKC").str.replace("[−–]", "-", regex=True).str.replace("’", "'")
