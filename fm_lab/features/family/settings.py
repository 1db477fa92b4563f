"""The family page's query parameters, apart from the worked example's."""

from fm_lab.ui.scene.settings import ChoiceSetting, FlagSetting, NumberSetting

MODEL = ChoiceSetting("family", "model", "fm", ("lr", "poly2", "mf", "fm", "ffm", "nfm", "deepfm"))
REDUCED = FlagSetting("family", "reduced", False)
RANK = NumberSetting("family", "rank", 2, 1, 8)
FIELD_COUNT = ChoiceSetting("family", "fields", 40, (5, 10, 20, 40, 80))
FACTOR_COUNT = ChoiceSetting("family", "factors", 8, (2, 4, 8, 16, 32, 64))
