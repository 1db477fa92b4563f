"""The data page's query parameters. None holds anything from an uploaded file."""

from fm_lab.live_training.settings import create_live_settings
from fm_lab.ui.scene.query import Settings
from fm_lab.ui.scene.settings import ChoiceSetting, FlagSetting, NameListSetting, NumberSetting

TABLE = ChoiceSetting("data", "table", "films", ("films", "titanic", "own"))
STEP = ChoiceSetting("data", "step", "learned", ("x", "train", "learned", "explain", "away", "films"))
COLUMN_KINDS = NameListSetting("data", "kinds", ())  # overrides for a built-in table, such as "year-ignored"
ROW_NUMBER = NumberSetting("data", "row", 2, 1, 2_000_000)
LIVE = create_live_settings("data", opens_finished=False)
INSPECTION_VIEW = ChoiceSetting("data", "view", "map", ("map", "pairs", "fit"))
MOVIE_ID = NumberSetting("data", "film", 1, 1, 999_999)  # selected on the map
MAP_FIELD = NumberSetting("data", "field", 0, 0, 9_999)  # an index into the mappable columns
MAP_POINT = NumberSetting("data", "point", 0, 0, 9_999_999, control_code="film")  # selected on other maps
FIELD_PAIR = NumberSetting("data", "pair", 0, 0, 9)  # an index into the field pairs, strongest first
TEST_ROW_NUMBER = NumberSetting("data", "case", 1, 1, 200_000)
COLD_START_VIEW = ChoiceSetting("data", "try", "unseen", ("unseen", "recommend"))
USE_GENRES = FlagSetting("data", "genres", True)
USE_YEAR = FlagSetting("data", "year", True)
HOLD_OUT_MOVIES = FlagSetting("data", "whole", True)
# ratings.py describes the entries.
RATINGS = NameListSetting("data", "rated", ("1-5", "588-5", "296-2", "593-2", "260-0", "2571-0", "597-0"))
RANKING = ChoiceSetting("data", "rank", "personal", ("personal", "stars"))


def list_steps(settings: Settings) -> list[str]:
    """Return the steps of the selected table. Only MovieLens has the cold start step."""
    return [step for step in STEP.options if step != "films" or settings[TABLE] == "films"]


def get_step(settings: Settings) -> str:
    return settings[STEP] if settings[STEP] in list_steps(settings) else STEP.default
