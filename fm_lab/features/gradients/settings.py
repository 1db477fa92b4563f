"""The gradients page's query parameters, apart from the worked example's."""

from fm_core.derivations import GRADIENTS, SCORE_GRADIENTS
from fm_core.mistakes import GRADIENT_MISTAKES
from fm_lab.ui.scene.settings import ChoiceSetting, FlagSetting, NameListSetting, NumberSetting
from fm_lab.worked_example.settings import K, N

_MAX_STEPS = max(len(lines) + len(SCORE_GRADIENTS[kind]) for (_, kind), lines in GRADIENTS.items())

LOSS = ChoiceSetting("gradients", "loss", "logistic", ("squared", "logistic"))
PARAMETER_KIND = ChoiceSetting("gradients", "theta", "v", ("w0", "w", "v"))
FEATURE = NumberSetting("gradients", "i", 2, 1, N.maximum)
FACTOR = NumberSetting("gradients", "f", 1, 1, K.maximum)
DERIVATION_STEP = NumberSetting("gradients", "step", 1, 1, _MAX_STEPS)
SHOW_ALL = FlagSetting("gradients", "all", False)
MISTAKES = NameListSetting("gradients", "slips", (), tuple(GRADIENT_MISTAKES))
LEARNING_RATE = ChoiceSetting(
    "gradients", "eta", 0.01, (0.0001, 0.0003, 0.001, 0.003, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1.0)
)
