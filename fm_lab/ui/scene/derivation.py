"""The lines of a derivation, as LaTeX and as cards. `web/derivation.css` styles the cards."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, Literal

from fm_core.derivations import DerivationLine
from fm_lab.plotting import colors
from fm_lab.ui.scene.elements import build_prose
from fm_lab.ui.scene.markup import Html, build_math


@cache
def highlight_changes(line: DerivationLine) -> str:
    """Return the line's LaTeX, with the subexpressions that differ from the previous line in color."""
    return line.formula.to_latex(colors=dict.fromkeys(line.highlights, colors.HIGHLIGHT))


def substitute_values(
    line: DerivationLine, variables: Mapping[str, Any], evaluated: Sequence[str] = (), max_terms: int = 6
) -> str:
    """Return the line's LaTeX with values in place of variables. Products do not wrap.

    Each subexpression in `evaluated` is shown as one number, and a sum shows at most `max_terms` terms.
    """
    highlights = dict.fromkeys(line.highlights, colors.HIGHLIGHT)
    latex = line.formula.to_latex(numbers=variables, colors=highlights, fold=evaluated, terms=max_terms)
    return latex.replace(r"\cdot ", r"\cdot\nobreak ")


def build_line_card(
    state: Literal["current", "previous", "other"],
    formulas: Sequence[str],
    title: Html = None,
    explanation: Html = None,
    footer: Html = None,
) -> Html:
    """Return one line's card. A stepper scrolls the current card into view; the previous one is dimmed."""
    attributes = {"class": f"fm-line fm-line-{state}", "aria-current": state == "current" and "step"}
    return (
        t"<div {attributes}>{title and t'<b>{title}</b>'}"
        t"{(build_math(latex, display=True) for latex in formulas)}"
        t"{explanation and build_prose(explanation)}{footer and t'<div>{footer}</div>'}</div>"
    )
