"""The prediction question at the top of a page."""

from collections.abc import Sequence

from fm_lab.classroom.lecture import is_answer_withheld
from fm_lab.classroom.store import get_class_store
from fm_lab.ui.scene.background import VOLATILE_MARKER
from fm_lab.ui.scene.common_settings import GUESS
from fm_lab.ui.scene.controls import build_options
from fm_lab.ui.scene.definition import PredictionQuestion
from fm_lab.ui.scene.markup import Html
from fm_lab.ui.scene.query import Settings
from fm_lab.ui.scene.translator import Translator, format_markdown


def create_question(settings: Settings, correct: int | Sequence[int], **values: object) -> PredictionQuestion:
    """Return the page's `predict.question`, `options` and `why` texts, filled with `values`."""
    tr = Translator(settings.language, f"{settings.page.name}.predict")
    return PredictionQuestion(
        tr.to_html("question", **values),
        [format_markdown(option, **values) for option in tr.get_entry("options")],
        [correct] if isinstance(correct, int) else correct,
        tr.to_html("why", **values),
    )


def build_prediction(settings: Settings) -> Html:
    """In class mode the feedback depends on the current poll, so it is never cached."""
    if (question := settings.page.scene.create_prediction(settings)) is None:
        return None
    tr, guess = Translator(settings.language, "common.predict"), settings[GUESS]
    entries = [(str(index), option, index == guess) for index, option in enumerate(question.options)]
    feedback: Html = None
    store = get_class_store() if 0 <= guess < len(entries) else None
    if store and is_answer_withheld(store, settings.page.name):
        feedback = Translator(settings.language, "classroom")("answer_after_poll")
    elif 0 <= guess < len(entries):
        verdict = "right" if guess in question.correct_indices else "wrong"
        answer = question.options[guess if verdict == "right" else question.correct_indices[0]]
        feedback = (
            t'<b data-verdict="{verdict}">{tr.to_html(verdict, answer=answer)}</b> {question.explanation}'
        )
    return (
        t'<div class="fm-callout fm-prediction"><div class="fm-row fm-chips">'
        t"<span><b>{tr('title')}</b> {question.question}</span>"
        t"{build_options(GUESS.code, tr('title'), 'radio', entries)}</div>"
        t'<div role="status">{feedback}</div>{store and VOLATILE_MARKER}</div>'
    )
