"""The rewrite page's query parameters, apart from the worked example's."""

from fm_core.derivations import REWRITE
from fm_lab.ui.scene.settings import FlagSetting, NumberSetting

LINE_INDEX = NumberSetting("rewrite", "line", 0, 0, len(REWRITE) - 1)
SHOW_ALL = FlagSetting("rewrite", "all", False)
