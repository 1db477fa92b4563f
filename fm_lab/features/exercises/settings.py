"""The query parameters of /exercises."""

from fm_lab.features.exercises.catalog import EXERCISES
from fm_lab.features.exercises.student_id import normalize_student_id
from fm_lab.ui.scene.settings import ChoiceSetting, TextSetting

EXERCISE = ChoiceSetting("exercises", "ex", "score", tuple(EXERCISES))
STUDENT_ID = TextSetting("exercises", "seed", "1", normalize_student_id)
VIEW = ChoiceSetting("exercises", "view", "one", ("one", "sheet", "key"))
