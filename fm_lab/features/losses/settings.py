"""The losses page's query parameters."""

from fm_lab.ui.scene.settings import ChoiceSetting, NumberSetting

SCORE = NumberSetting("losses", "score", -1.5, -5.0, 5.0, 0.1)
TARGET = NumberSetting("losses", "target", 1.0, -2.0, 2.0, 0.5)
LABEL = ChoiceSetting("losses", "label", "plus", ("minus", "plus"))
MARGIN = ChoiceSetting("losses", "margin", 2, (-750, -710, -700, -40, -2, 0, 2, 20, 30, 40, 700, 710))
LOSS = ChoiceSetting("losses", "loss", "logistic", ("squared", "logistic"))
BETA = ChoiceSetting("losses", "beta", 0.1, (0.0, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0))
