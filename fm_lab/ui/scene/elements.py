"""Small HTML elements that several pages use."""

import math
from collections.abc import Iterable

from fm_lab.plotting.figure import format_number
from fm_lab.ui.scene.markup import Html
from fm_lab.ui.scene.query import Settings
from fm_lab.ui.scene.translator import Translator


def build_prose(content: Html) -> Html:
    """Return an explanation, which presenter mode hides until its `prose` topic is opened."""
    return t'<div class="fm-prose">{content}</div>'


def build_check(
    settings: Settings, label: Html, value: float, other_label: Html, other: float, tolerance: float = 1e-9
) -> Html:
    """Return two numbers that should agree, their difference, and a verdict computed from them."""
    verdict = "agree" if math.isclose(value, other, rel_tol=tolerance, abs_tol=tolerance) else "differ"
    tr = Translator(settings.language, "common.check")
    entries = (
        (label, format_number(value, 6)),
        (other_label, format_number(other, 6)),
        (tr("difference"), format_number(abs(value - other), 2)),
    )
    numbers = (t"<span>{name}{tr('colon')}<b>{number}</b></span>" for name, number in entries)
    badge = t'<span class="fm-badge">{tr(verdict)}</span>'
    return t'<p class="fm-check" data-verdict="{verdict}">{badge}{numbers}</p>'


def build_table(header: Iterable[Html], rows: Iterable[Iterable[Html]]) -> Html:
    """Return a table. On a narrow screen each row becomes a card, so that no cell is clipped."""
    titles = list(header)
    head = (t"<th>{title}</th>" for title in titles)
    body = []
    for row in rows:
        pairs = zip(titles, row, strict=True)
        cells = [t"<td><small>{title}</small><div>{cell}</div></td>" for title, cell in pairs]
        body.append(t"<tr>{cells}</tr>")
    return t'<table class="fm-table"><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>'
