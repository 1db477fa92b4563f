"""The rewrite page's scene."""

from itertools import count
from typing import Any

from fm_core import pair_term, pair_term_naive
from fm_core.derivations import FAST_INTERACTION, MODEL_TERMS, REWRITE
from fm_lab.features.rewrite.proof_diagram import build_proof_diagram
from fm_lab.features.rewrite.proof_layout import OUTER_PRODUCT, SQUARE
from fm_lab.features.rewrite.settings import LINE_INDEX, SHOW_ALL
from fm_lab.features.rewrite.topics import LARGE_N, build_mistakes, build_substitution, build_third_order
from fm_lab.plotting.figure import format_number
from fm_lab.ui.scene.controls import build_control_group, build_stepper, build_toggle, is_shown
from fm_lab.ui.scene.definition import PredictionQuestion, Scene, Topic
from fm_lab.ui.scene.derivation import build_line_card, highlight_changes
from fm_lab.ui.scene.elements import build_check
from fm_lab.ui.scene.markup import Html
from fm_lab.ui.scene.prediction import create_question
from fm_lab.ui.scene.query import Settings, serialize_changes
from fm_lab.ui.scene.translator import Translator
from fm_lab.worked_example.editor import EDITOR_ACTIONS, build_example_editor
from fm_lab.worked_example.example import get_example
from fm_lab.worked_example.settings import K, N

NAIVE_INTERACTION = MODEL_TERMS["pair"]


def create_prediction(settings: Settings) -> PredictionQuestion:
    n, k = settings[N], settings[K]
    naive, fast = NAIVE_INTERACTION.multiplications(n, k), FAST_INTERACTION.multiplications(n, k)
    break_even_n = next(
        size
        for size in count(2)
        if FAST_INTERACTION.multiplications(size, k) < NAIVE_INTERACTION.multiplications(size, k)
    )
    correct_index = [naive < fast, fast < naive, naive == fast].index(True)
    return create_question(settings, correct_index, n=n, break_even_n=break_even_n, naive=naive, fast=fast)


def _build_line_cards(settings: Settings, values: dict[int, float]) -> Html:
    """Return a card for each line index in `values`, preceded by the previous line's formula."""
    tr, current_index = Translator(settings.language, "rewrite"), settings[LINE_INDEX]
    cards = []
    for index, line in enumerate(REWRITE):
        equals_sign = "= " if index else ""
        if index in values:
            value = format_number(values[index], 6)
            card = build_line_card(
                "current" if index == current_index else "other",
                [equals_sign + highlight_changes(line)],
                tr.to_html("line_title", line=index, title=tr(f"lines.{line.key}.title")),
                tr.to_html(f"lines.{line.key}.explanation"),
                tr.to_html(
                    "line_summary", value=value, count=line.formula.multiplications(settings[N], settings[K])
                ),
            )
            cards.append(card)
        elif index == current_index - 1:
            cards.append(build_line_card("previous", [equals_sign + line.formula.latex]))
    return cards


def _build_count_bars(settings: Settings) -> Html:
    """Return each line's multiplication count at LARGE_N as a bar. A click on a bar selects its line."""
    tr = Translator(settings.language, "rewrite.counts")
    counts = [line.formula.multiplications(LARGE_N, settings[K]) for line in REWRITE]
    bars = []
    for index, multiplication_count in enumerate(counts):
        attributes = {
            "data-set": serialize_changes({LINE_INDEX: index}),
            "disabled": not is_shown(settings, LINE_INDEX),
            "aria-pressed": str(index == settings[LINE_INDEX]).lower(),
            "style": f"--fraction:{multiplication_count / max(counts):.4f}",
        }
        bars.append(t"<button {attributes}>{multiplication_count:,}<i></i>{tr('line', line=index)}</button>")
    caption = tr.to_html("caption", n=LARGE_N, ratio=counts[0] / counts[SQUARE])
    return t'<figure class="fm-line-counts"><div>{bars}</div><figcaption>{caption}</figcaption></figure>'


def _build_line_check(settings: Settings, variables: dict[str, Any], value: float) -> Html:
    """Compare the current line's `value` with fm_core's implementation of the derivation's other end."""
    index = settings[LINE_INDEX]
    reference = pair_term if index < OUTER_PRODUCT else pair_term_naive
    reference_value = float(reference(variables["x"][None, :], variables["V"])[0])
    label = Translator(settings.language, "rewrite")("check", line=index)
    return build_check(settings, label, value, t"<code>{reference.__name__}</code>", reference_value, 1e-8)


def build_proof(settings: Settings) -> Html:
    tr, index = Translator(settings.language, "rewrite"), settings[LINE_INDEX]
    variables = get_example(settings).variables
    shown_indices = range(len(REWRITE)) if settings[SHOW_ALL] else [index]
    values = {shown: REWRITE[shown].formula.value(**variables) for shown in shown_indices}
    stepper = build_stepper(settings, LINE_INDEX) if is_shown(settings, LINE_INDEX) else None
    controls = build_control_group(
        stepper, build_toggle(settings, SHOW_ALL), css_class="fm-row fm-rewrite-controls"
    )
    diagram = build_proof_diagram(Translator(settings.language, "rewrite.diagram"), index, variables)
    caption = tr.to_html(f"lines.{REWRITE[index].key}.caption"), t"<br>", tr("diagram.hint")
    return t"""
        <div class="fm-rewrite">
            {controls}
            <div class="fm-stack fm-rewrite-lines">{_build_line_cards(settings, values)}</div>
            {_build_line_check(settings, variables, values[index])}
            <div class="fm-stack fm-rewrite-diagram">
                <figure>{diagram}<figcaption>{caption}</figcaption></figure>{_build_count_bars(settings)}
            </div>
            {build_example_editor(settings)}
        </div>"""


SCENE = Scene(
    sections={"proof": build_proof},
    create_prediction=create_prediction,
    topics=[
        Topic("substitution", "rewrite.substitution", build_substitution),
        Topic("slips", "rewrite.mistakes.title", build_mistakes),
        Topic("triples", "rewrite.third_order.title", build_third_order),
    ],
    actions=EDITOR_ACTIONS,
    get_source=lambda settings: (pair_term, pair_term_naive),
    first_screen=("prediction", "proof"),
)
