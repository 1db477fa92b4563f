"""The exercises page's scene: the parts that do not depend on a student's progress."""

from functools import partial

from fm_lab.features.exercises.catalog import EXERCISES
from fm_lab.features.exercises.settings import EXERCISE, STUDENT_ID, VIEW
from fm_lab.ui.scene.common_settings import OPEN
from fm_lab.ui.scene.controls import build_button, build_choice, build_control_group, build_text_input
from fm_lab.ui.scene.definition import Scene, Topic
from fm_lab.ui.scene.markup import Html
from fm_lab.ui.scene.query import Changes, Settings
from fm_lab.ui.scene.translator import Translator


def select_adjacent_exercise(offset: int, settings: Settings) -> Changes:
    """Move by `offset`, if there is such an exercise. An open solution would be recorded as viewed."""
    index = EXERCISE.options.index(settings[EXERCISE]) + offset
    return {EXERCISE: EXERCISE.options[index], OPEN: ()} if 0 <= index < len(EXERCISE.options) else {}


def build_controls(settings: Settings) -> Html:
    label = Translator(settings.language, "exercises")("print")
    print_button = build_button(label, style="primary", attributes={"data-print": True})  # see exercises.js
    return build_control_group(
        build_text_input(settings, STUDENT_ID, commit_changes={OPEN: ()}),
        build_choice(settings, VIEW, "menu"),
        None if settings[VIEW] == "one" else print_button,
        css_class="fm-row fm-exercise-controls",
    )


def _has_formula_answer(settings: Settings) -> bool:
    return settings[VIEW] == "one" and EXERCISES[settings[EXERCISE]].kind == "write"


# The page script renders the topics, because a solution may need training and is recorded as viewed.
SCENE = Scene(
    sections={"controls": build_controls},
    topics=[
        Topic("syntax", "exercises.syntax", is_available=_has_formula_answer),
        Topic("hint", "exercises.hint", is_available=lambda settings: settings[VIEW] == "one"),
        Topic("solution", "exercises.solution", is_available=lambda settings: settings[VIEW] == "one"),
    ],
    actions={"previous": partial(select_adjacent_exercise, -1), "next": partial(select_adjacent_exercise, 1)},
)
