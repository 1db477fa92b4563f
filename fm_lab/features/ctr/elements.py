"""HTML elements that several sections of the click-through rate page use."""

from collections.abc import Iterable, Sequence

from fm_lab.features.ctr.experiments import ExperimentResult
from fm_lab.ui.scene.background import build_pending
from fm_lab.ui.scene.markup import Html
from fm_lab.ui.scene.query import Settings
from fm_lab.ui.scene.translator import Translator

MISSING_VALUE = "…"


def format_count(count: int) -> str:
    return f"{count:,}"


def build_progress(settings: Settings, results: Sequence[ExperimentResult | None]) -> Html:
    """Return a progress notice while any of `results` is missing, and None afterwards."""
    if all(results):
        return None
    finished_count = sum(result is not None for result in results)
    return build_pending(
        Translator(settings.language, "ctr")("progress", done=finished_count, total=len(results))
    )


def build_number_table(header: Iterable[Html], rows: Iterable[Sequence[Html]]) -> Html:
    """Return a table of short cells, which keeps its columns on a phone. Each row starts with its title."""
    head = (t'<th scope="col">{title}</th>' for title in header)
    body = (
        t'<tr><th scope="row">{row[0]}</th>{(t"<td>{cell}</td>" for cell in row[1:])}</tr>' for row in rows
    )
    return t'<table class="fm-ctr-table"><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>'
