"""Split multi-valued cells into their members: `a|b`, `a b`, or a list literal such as `['a', 'b']`."""

import re
from dataclasses import dataclass

import pandas as pd

from fm_lab.tables.cell_patterns import match_cells, replace_pattern

SEPARATORS = "|;,、，；"
BRACKETED = r"(?s)\[.*\]|\(.*\)|\{.*\}"
QUOTED = r"""'((?:[^'\\]|\\.)*)'|"((?:[^"\\]|\\.)*)["]"""
ESCAPE = re.compile(r"""\\(?:u([0-9a-fA-F]{4})|(['"\\/]))""")


@dataclass(frozen=True)
class SetSyntax:
    separator: str
    is_bracketed: bool = False  # the cell is enclosed in brackets, and its members may be quoted


def detect_set_syntax(cells: pd.Series) -> SetSyntax:
    """Return the syntax of distinct cells. The separator is a space if none of SEPARATORS occurs."""
    cells = cells[cells != ""]
    is_bracketed = bool(match_cells(cells, BRACKETED).sum() > 0.9 * len(cells))
    if is_bracketed:
        cells = replace_pattern(cells, QUOTED, "")
    counts = {separator: int(cells.str.contains(separator, regex=False).sum()) for separator in SEPARATORS}
    frequent = (separator for separator, count in counts.items() if 2 * count > max(counts.values()))
    return SetSyntax(next(frequent, " "), is_bracketed)


def split_members(cells: pd.Series, syntax: SetSyntax) -> pd.Series:
    """Return the distinct members of each cell, indexed by the cell's index."""
    if syntax.is_bracketed:
        separator = re.escape(syntax.separator)
        member_pattern = re.compile(rf"{QUOTED}|([^\s{separator}][^{separator}]*)")
        contents = cells.mask(match_cells(cells, BRACKETED), cells.str.slice(1, -1)).tolist()
        lists = pd.Series([_parse_list(text, member_pattern) for text in contents], cells.index, dtype=object)
    else:
        lists = cells.str.split(syntax.separator, regex=False)
    members = lists.explode().astype("str").fillna("").str.strip()
    return members[(members != "") & ~members.reset_index().duplicated().to_numpy()]


def _parse_list(text: str, member_pattern: re.Pattern[str]) -> list[str]:
    return [
        bare or _decode_escapes(single or double) for single, double, bare in member_pattern.findall(text)
    ]


def _decode_escapes(text: str) -> str:
    if "\\" not in text:
        return text
    text = ESCAPE.sub(lambda match: match[2] or chr(int(match[1], 16)), text)
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # joins JSON's surrogate pairs
