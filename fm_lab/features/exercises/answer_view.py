"""The answer form of one exercise: its input widget, submit button, preview and grade."""

from dataclasses import replace
from typing import Any

import streamlit as st

from fm_core.formula import FormulaError
from fm_lab.classroom.assignments import is_solution_withheld
from fm_lab.features.exercises.exercise import Exercise, Grade
from fm_lab.features.exercises.figures import build_learning_curves
from fm_lab.features.exercises.formatting import format_equation
from fm_lab.features.exercises.kinds.find_slip import FindSlip
from fm_lab.features.exercises.kinds.multiple_choice import MultipleChoice
from fm_lab.features.exercises.kinds.tune import Tune
from fm_lab.features.exercises.kinds.write import Write
from fm_lab.features.exercises.state import ExerciseState
from fm_lab.ui.page import get_translator, render_html
from fm_lab.ui.scene.charts import build_chart
from fm_lab.ui.scene.markup import convert_markdown
from fm_lab.ui.scene.translator import Translator

HYPERPARAMETER_SYMBOLS = {"learning_rate": "η", "beta": "β", "k": "k"}  # accessible names have no LaTeX


def render_answer_form(exercise: Exercise, state: ExerciseState) -> None:
    tr, seed, record = get_translator("exercises"), state.seed, state.get_record(exercise)
    choices = exercise.get_choices(seed)
    is_restorable = record.attempt_count > 0 and (not choices or record.answer in choices)
    saved_answer = record.answer if is_restorable else None
    submission = state.submissions.get(exercise.key, saved_answer)
    initial_answer = exercise.initial_option if isinstance(exercise, Tune) else ""
    draft = state.drafts.get(exercise.key, saved_answer or initial_answer)
    widget_key = f"answer-{exercise.key}-{seed}"
    if isinstance(exercise, MultipleChoice):
        widget_key += f"-{tr.language}"  # the browser identifies the selected option by its translated label

    def submit_answer() -> None:
        state.submit_answer(exercise, st.session_state[widget_key] or "", tr.language)

    with st.container(
        key="answer",
        horizontal=not isinstance(exercise, FindSlip | MultipleChoice),
        vertical_alignment="bottom",
    ):
        _render_input(exercise, state, widget_key, draft, tr)
        label = tr("run" if isinstance(exercise, Tune) else "check")
        st.button(label, "check", on_click=submit_answer, type="primary")

    if isinstance(exercise, Write):
        with st.container(key="typeset"):
            st.markdown(_format_preview(exercise, draft))
    if isinstance(exercise, Tune):
        option = submission or initial_answer
        figure = build_learning_curves(
            exercise.get_sweep(seed), option, exercise.epochs, tr.get_entry("tune.figure")
        )
        caption = None if submission else convert_markdown(exercise.describe_run(seed, option, tr.language))
        render_html("run", build_chart("run", figure, caption))
    with st.container(key="verdict"):
        if submission is not None and (submission == draft or isinstance(exercise, Tune)):
            grade = state.get_grade(exercise, submission, tr.language)
            has_solution = grade.is_correct and isinstance(exercise, FindSlip | MultipleChoice)
            if has_solution and is_solution_withheld(st.context.cookies, exercise.key):
                grade = replace(grade, message=get_translator("classroom")("solution_withheld"))
            _render_grade(grade, tr)


def _render_input(
    exercise: Exercise, state: ExerciseState, widget_key: str, draft: str, tr: Translator
) -> None:
    def save_draft() -> None:
        state.drafts[exercise.key] = st.session_state[widget_key] or ""

    choices = exercise.format_choices(state.seed, tr.language)
    widget_value = draft or (None if choices else "")
    if widget_key not in st.session_state or st.session_state[widget_key] != widget_value:
        st.session_state[widget_key] = widget_value

    binding: dict[str, Any] = {"key": widget_key, "on_change": save_draft}
    text_options: dict[str, Any] = {**binding, "autocomplete": "off", "label_visibility": "collapsed"}
    if isinstance(exercise, FindSlip | MultipleChoice):
        st.radio(
            tr(f"{exercise.kind}.label"), list(choices), format_func=choices.get, width="stretch", **binding
        )
    elif isinstance(exercise, Tune):
        label = tr("tune.label", knob=HYPERPARAMETER_SYMBOLS.get(exercise.knob, exercise.knob))
        st.segmented_control(label, list(choices), required=True, wrap=True, **binding)
    elif isinstance(exercise, Write):
        st.text_input(tr("your_answer"), placeholder=tr("write.placeholder"), live=True, **text_options)
    else:
        st.text_input(tr("your_answer"), placeholder=tr("number.placeholder"), width=260, **text_options)


def _render_grade(grade: Grade, tr: Translator) -> None:
    match grade.status:
        case "correct":
            st.success(f"{tr('right')} {grade.message}", icon=":material/check_circle:")
        case "incorrect":
            st.warning(f"{tr('wrong')} {grade.message}", icon=":material/cancel:")
        case "invalid":
            st.info(grade.message, icon=":material/edit:")


def _format_preview(exercise: Write, draft: str) -> str:
    """Typeset `draft`. It may be incomplete, so a syntax error is reported only on submission."""
    try:
        return format_equation(exercise.left, exercise.parse_answer(draft).latex)
    except FormulaError:
        return format_equation(exercise.left, r"\ldots")
