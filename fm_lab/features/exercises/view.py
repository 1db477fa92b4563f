"""The exercise map, the navigation, and the progress panel with its summary download."""

import re
from datetime import date

import streamlit as st

from fm_lab.classroom.assignments import is_solution_withheld
from fm_lab.features.exercises.catalog import EXERCISES, TOPICS
from fm_lab.features.exercises.documents import build_summary, format_title
from fm_lab.features.exercises.exercise import Exercise
from fm_lab.features.exercises.settings import EXERCISE, STUDENT_ID, VIEW
from fm_lab.features.exercises.state import ExercisesPageState, ExerciseState, get_exercise_state
from fm_lab.ui import assets, job_slot
from fm_lab.ui.page import get_settings, get_translator, render_html, render_section, request_changes
from fm_lab.ui.page_registry import PAGES_BY_NAME
from fm_lab.ui.scene.charts import encode_json
from fm_lab.ui.scene.common_settings import OPEN
from fm_lab.ui.scene.controls import build_button, is_shown
from fm_lab.ui.scene.footer import is_topic_open
from fm_lab.ui.scene.header import build_page_link
from fm_lab.ui.scene.query import Changes
from fm_lab.ui.scene.translator import Translator
from fm_lab.ui.session_state import get_state

MAP_KEY = "exercise-map"
NAME_INPUT_KEY = "student-name"


def render_exercise_map(state: ExerciseState) -> None:
    """Render a button per exercise. The same component synchronizes the records with localStorage."""
    settings = get_settings()
    tr = get_translator("exercises")

    def describe_button(exercise: Exercise) -> dict[str, str]:
        status = state.get_record(exercise).status
        label = f"{format_title(exercise, tr.language)}{tr('comma')}{tr(f'states.{status}')}"
        return {"key": exercise.key, "state": status, "label": label}

    topics = [
        {"name": tr(f"topics.{topic}"), "stops": list(map(describe_button, exercises))}
        for topic, exercises in TOPICS.items()
    ]
    data = {
        "topics": topics if settings[VIEW] == "one" and is_shown(settings, EXERCISE) else [],
        "label": tr("map"),
        "current": settings[EXERCISE],
        **state.build_storage_message(),
    }
    assets.get_component("exercises")(
        key=MAP_KEY, data=encode_json(data), on_stored_change=_handle_storage_message
    )


def render_heading(exercise: Exercise) -> None:
    tr = get_translator("exercises")
    with st.container(horizontal=True, vertical_alignment="center"):
        st.header(format_title(exercise, tr.language), anchor=False)
        st.badge(tr(f"kinds.{exercise.kind}"), color="gray")


def render_topics(exercise: Exercise, state: ExerciseState) -> None:
    """Render the buttons for the syntax, the hint and the solution, and the text of those that are open."""
    settings, tr, page_state = get_settings(), get_translator("exercises"), get_state(ExercisesPageState)
    render_section("topics")
    page_state.is_closing_topics &= bool(settings[OPEN])
    if page_state.is_closing_topics:
        request_changes({OPEN: ()})
        return
    if exercise.kind == "write" and is_topic_open(settings, "syntax"):
        st.container(key="topic-syntax").markdown(tr("write.syntax"))
    if is_topic_open(settings, "hint"):
        st.container(key="topic-hint").markdown(exercise.get_text(tr.language, "hint"))
    if is_topic_open(settings, "solution") and is_solution_withheld(st.context.cookies, exercise.key):
        st.info(get_translator("classroom")("solution_withheld"), icon=":material/lock:")
    elif is_topic_open(settings, "solution"):
        st.container(key="topic-solution").markdown(exercise.format_solution(state.seed, tr.language))
        state.mark_solution_viewed(exercise)
    if exercise.page:
        link = build_page_link(settings, PAGES_BY_NAME[exercise.page])
        render_html("lesson-link", t"<p>{tr.to_html('lesson', page=link)}</p>")


def render_navigation(exercise: Exercise, state: ExerciseState) -> None:
    if not is_shown(get_settings(), EXERCISE):
        return
    tr = get_translator("exercises")
    is_first, is_last = (exercise.key == EXERCISE.options[index] for index in (0, -1))
    previous_button = build_button(
        f"← {tr('previous')}", action="previous", attributes={"aria-disabled": is_first and "true"}
    )
    next_button = build_button(
        f"{tr('next')} →",
        action="next",
        style="primary" if state.get_record(exercise).solved else "plain",
        attributes={"aria-disabled": is_last and "true"},
    )
    render_html("navigation", t'<div class="fm-stepper">{previous_button}{next_button}</div>')


def render_progress(state: ExerciseState) -> None:
    """Render the solved count, a shortcut to the last student id, and the submission panel."""
    tr = get_translator("exercises")
    solved_count = sum(state.get_record(exercise).solved for exercise in EXERCISES.values())
    st.progress(solved_count / len(EXERCISES), tr("solved", solved=solved_count, all=len(EXERCISES)))
    if not state.is_storage_available:
        st.warning(tr("not_kept"))
    can_resume = not state.has_attempts and state.last_student_id not in ("", state.student_id)
    with st.container(key="resume"):
        if can_resume and is_shown(get_settings(), STUDENT_ID):
            changes: Changes = {STUDENT_ID: state.last_student_id, OPEN: ()}
            render_html("resume", build_button(tr("resume", seed=state.last_student_id), changes=changes))
    # A popover would take its height before its lazily rendered content arrives.
    expander = st.expander(tr("summary.title"), icon=":material/task:", key="hand-in", on_change="rerun")
    if expander.open:
        with expander:
            _render_submission_panel(state, tr)


def _render_submission_panel(state: ExerciseState, tr: Translator) -> None:
    page_state = get_state(ExercisesPageState)

    def save_name() -> None:
        page_state.student_name = st.session_state[NAME_INPUT_KEY]

    def encode_summary() -> bytes:
        """Streamlit calls this at the click, on a thread that has no session state."""
        summary = build_summary(
            state.student_id, tr.language, state.records, page_state.student_name, date.today()
        )
        return summary.encode("utf-8-sig")

    for exercise in EXERCISES.values():
        if state.get_record(exercise).attempt_count:
            exercise.prepare_instance(state.seed, job_slot.acquire_job_slot)
    st.text_input(
        tr("summary.name"), key=NAME_INPUT_KEY, live="0ms", persist_state="session", on_change=save_name
    )
    st.caption(f"{tr('summary.note')} {tr('kept') if state.is_storage_available else ''}")
    st.download_button(
        tr("summary.download"),
        encode_summary,
        f"fm-lab-exercises-{re.sub(r'\W+', '-', state.student_id)[:60]}.txt",
        "text/plain",
        key="summary",
        on_click="ignore",
        type="primary",
        icon=":material/download:",
    )
    with st.expander(tr("summary.forget")):
        render_html("erase-note", t"<p>{tr('summary.forget_note', seed=state.student_id)}</p>")
        st.button(
            tr("summary.forget_yes"),
            key="erase",
            icon=":material/delete:",
            on_click=_erase_progress,
            args=[state],
        )


def _handle_storage_message() -> None:
    was_erased = get_exercise_state().apply_storage_message(st.session_state[MAP_KEY].get("stored"))
    if was_erased:
        _reset_name_and_topics()


def _erase_progress(state: ExerciseState) -> None:
    state.erase_progress()
    _reset_name_and_topics()


def _reset_name_and_topics() -> None:
    page_state = get_state(ExercisesPageState)
    page_state.student_name = st.session_state[NAME_INPUT_KEY] = ""
    page_state.is_closing_topics = True  # an open solution would be recorded as viewed again
