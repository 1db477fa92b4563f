"""The query parameters of /training."""

from fm_lab.features.training.datasets import DATASET_NAMES
from fm_lab.features.training.experiments import EXPERIMENTS
from fm_lab.live_training.settings import create_live_settings
from fm_lab.ui.scene.settings import ChoiceSetting, FlagSetting, NumberSetting, TextSetting

DATASET = ChoiceSetting("training", "data", "planted", DATASET_NAMES)
ENCODING = ChoiceSetting("training", "encoding", "bins", ("raw", "bins"))
BIN_COUNT = ChoiceSetting("training", "bins", 16, (2, 4, 6, 8, 12, 16, 24, 32))
ROW_COUNT = ChoiceSetting("training", "rows", 1000, (50, 100, 200, 500, 1000, 2000, 5000))
NOISE = NumberSetting("training", "noise", 0.3, 0.0, 2.0, 0.1)
UNSCALED = FlagSetting("training", "unscaled", False)
MIN_RATING_COUNT = ChoiceSetting("training", "fewest", 20, (1, 20, 100))
LIVE = create_live_settings("training", opens_finished=True)
EXPERIMENT = ChoiceSetting("training", "experiment", "", ("", *EXPERIMENTS))
SWEEP_PARAMETER = ChoiceSetting("training", "sweep", "k", ("k", "beta"))
REQUESTED_SWEEP = TextSetting("training", "_swept", "")  # a digest of the inputs of the sweep to display
ROW_NUMBER = NumberSetting("training", "row", 1, 1, 50)
