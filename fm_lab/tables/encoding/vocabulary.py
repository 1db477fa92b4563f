"""Decide when two cells are the same value: 12.0 is 12, and a rare `Male.` is `male`, but 007 is not 7."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fm_lab.tables.cell_patterns import match_cells, normalize_characters, replace_pattern

# Words in lower, upper or title case. Codes with mixed case or digits do not match.
WORDS = r"(?:(?:\p{Lu}?\p{Ll}+|\p{Lu}+|\p{Lo}+)(?:[ -]|[.。]?$))+"


def factorize_values(cells: pd.Series) -> tuple[NDArray[np.intp], pd.Series]:
    """Return each cell's index among the distinct values, and those values with 12.0 as 12, TRUE as true."""
    codes, distinct = pd.factorize(cells)
    values = replace_pattern(pd.Series(distinct), r"^(-?[0-9]+)[.,]00?$", r"\1")
    return codes, values.mask(match_cells(values, "(?i:true|false)"), values.str.lower())


def normalize_spelling(values: pd.Series) -> pd.Series:
    """Remove a word's case and final period, full-width forms, and thousands separators."""
    values = normalize_characters(values)
    is_grouped_integer = match_cells(values, r"[1-9][0-9]{0,2}(?:[,. ][0-9]{3})+")
    values = values.mask(is_grouped_integer, replace_pattern(values, "[,. ]", ""))
    is_word = match_cells(values, WORDS) & match_cells(values, r".{3,}|(?i:no)|\p{Lo}.*")
    return values.mask(is_word, replace_pattern(values.str.lower(), "[.。]$", ""))


def build_vocabulary(values: pd.Series, counts: NDArray[np.intp]) -> list[str]:
    """Return the values in natural order (9 before 10), without rare spellings of another value."""
    totals = pd.Series(counts).groupby(values.array).sum()
    keys = normalize_spelling(pd.Series(totals.index))
    is_kept = (4 * totals > totals.groupby(keys.array).transform("max")).to_numpy()
    pairs = zip(keys[is_kept].tolist(), totals.index[is_kept].tolist(), strict=True)
    ordered = sorted((len(key) if key.isdecimal() else 0, key, value) for key, value in pairs)
    return [value for _, _, value in ordered]


def find_indices(values: pd.Series, vocabulary: list[str]) -> NDArray[np.intp]:
    """Return each value's index in `vocabulary`, by exact or else normalized spelling; −1 if absent."""
    known_values = pd.Series(vocabulary, dtype="str")
    indices = pd.Index(known_values).get_indexer(pd.Index(values))
    if (indices < 0).any() and vocabulary:
        keys = normalize_spelling(known_values).drop_duplicates()
        key_indices = pd.Index(keys).get_indexer(pd.Index(normalize_spelling(values[indices < 0])))
        indices[indices < 0] = np.where(key_indices < 0, -1, keys.index[key_indices])
    return indices
