"""FM Lab's entry: `streamlit run app.py`."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import streamlit as st

from fm_lab.features.assignment.routes import create_assignment_routes
from fm_lab.features.data import builtin_tables
from fm_lab.features.exercises.assignment_task import create_exercise_tasks
from fm_lab.features.exercises.homework_redirect import HomeworkRedirectRoute
from fm_lab.features.lab.assignment_task import create_lab_tasks, is_stage_solution_withheld
from fm_lab.features.lab.routes import create_lab_routes
from fm_lab.features.lecture.routes import create_lecture_routes
from fm_lab.features.teacher.routes import create_teacher_routes
from fm_lab.features.training.player import record_default_run
from fm_lab.ui import assets, shell, startup
from fm_lab.ui.document import create_document_routes
from fm_lab.ui.scene_route import create_scene_route


@asynccontextmanager
async def run_lifespan(_: object) -> AsyncIterator[None]:
    startup.initialize_server(
        [record_default_run, lambda: builtin_tables.get_experiment("films").get_default_model()]
    )
    yield


assignment_tasks = create_exercise_tasks() | create_lab_tasks()
class_routes = [
    *create_lecture_routes(),
    *create_teacher_routes(assignment_tasks),
    *create_assignment_routes(assignment_tasks),
]
routes = [
    create_scene_route(),
    assets.create_asset_route(),
    *class_routes,
    *create_lab_routes(is_stage_solution_withheld),
    HomeworkRedirectRoute(),
    *create_document_routes(),
]

# A callable, unlike a script, keeps Streamlit from treating pages/ as its own navigation.
app = st.App(
    shell.render_app,
    routes=routes,
    lifespan=run_lifespan,
)
