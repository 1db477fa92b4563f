"""Builds the Markdown that the page and the printed sheet share."""

import re
from collections.abc import Mapping
from itertools import groupby
from typing import Any

import numpy as np

from fm_core.formula import format_number_latex
from fm_lab import i18n
from fm_lab.features.exercises.formulas import to_formula

INDEX_VARIABLES = ("i", "j", "f")


def format_message(language: str, key: str, /, **values: object) -> str:
    """Return the message `key` of exercises.toml, with `values` substituted."""
    return i18n.translate(language, f"exercises.{key}", **values)


def get_text_entry(language: str, key: str) -> Any:
    """Return the list or table `key` of exercises.toml."""
    return i18n.get_entry(language, f"exercises.{key}")


def join_paragraphs(*paragraphs: str) -> str:
    return "\n\n".join(filter(None, paragraphs))


def format_equation(*sides: str) -> str:
    """Return a = b = c without consecutive duplicates, as inline math, which wraps on a narrow screen."""
    return rf"$\displaystyle {' = '.join(side for side, _ in groupby(sides))}$"


def format_code_span(value: object) -> str:
    """Return `value` as a one-line code span, which escapes any Markdown in it."""
    line = " ".join(str(value).split())
    fence = "`" * (1 + max(map(len, re.findall("`+", line)), default=0))
    return f"{fence} {line} {fence}" if line else ""


def format_value(value: Any, digits: int = 4) -> str:
    """Return the LaTeX of a scalar or a vector."""
    if np.ndim(value):
        return "(" + r",\ ".join(format_number_latex(number, digits) for number in value) + ")"
    return format_number_latex(value, digits)


def format_variables(variables: Mapping[str, Any]) -> str:
    """Return one inline equation per variable, and one per row of V. Indices are displayed 1-based."""
    equations = []
    for name, value in variables.items():
        if np.ndim(value) == 2:
            equations += [f"v_{i} = {format_value(row)}" for i, row in enumerate(value, start=1)]
        else:
            displayed_value = value + 1 if name in INDEX_VARIABLES else value
            equations.append(f"{to_formula(name).latex} = {format_value(displayed_value)}")
    return " ".join(rf"${{{equation}\quad}}$" for equation in equations)
