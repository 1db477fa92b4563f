"""Exercises: one at a time with automatic grading, or all of them on a printable sheet."""

import streamlit as st

from fm_lab.features.exercises import view
from fm_lab.features.exercises.answer_view import render_answer_form
from fm_lab.features.exercises.catalog import EXERCISES
from fm_lab.features.exercises.documents import build_sheet
from fm_lab.features.exercises.settings import EXERCISE, VIEW
from fm_lab.features.exercises.state import get_exercise_state
from fm_lab.ui.class_mode.session import is_student_session
from fm_lab.ui.job_slot import acquire_job_slot
from fm_lab.ui.page import get_settings, get_translator, render_section

settings, state = get_settings(), get_exercise_state()
map_container = st.container()  # filled last, when the records are up to date

if settings[VIEW] == "one":
    exercise = EXERCISES[settings[EXERCISE]]
    main_column, side_column = st.columns([3.6, 1], gap="medium")
    with main_column, st.container(key="exercise", border=True):
        view.render_heading(exercise)
        with st.container():
            exercise.prepare_instance(state.seed, acquire_job_slot)
            st.markdown(exercise.format_question(state.seed, settings.language))
        with st.container():
            state.revalidate_record(exercise, settings.language)
            render_answer_form(exercise, state)
        with st.container():
            view.render_topics(exercise, state)
        view.render_navigation(exercise, state)
    with side_column:
        render_section("controls")
        view.render_progress(state)
else:
    include_solutions = settings[VIEW] == "key" and not is_student_session()
    with st.container(key="paper-tools"):
        render_section("controls")
        if settings[VIEW] == "key" and not include_solutions:
            st.info(get_translator("classroom")("key_needs_token"), icon=":material/lock:")
        for exercise in EXERCISES.values():
            exercise.prepare_instance(state.seed, acquire_job_slot)
    with st.container(key="paper"):
        for block in build_sheet(state.student_id, settings.language, include_solutions):
            st.markdown(block)
    if include_solutions:
        for exercise in EXERCISES.values():
            state.mark_solution_viewed(exercise)

with map_container:
    view.render_exercise_map(state)
render_section("takeaway")
