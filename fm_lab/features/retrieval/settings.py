"""The retrieval page's query parameters."""

from fm_lab.features.retrieval.scoring import ScoringRule
from fm_lab.ui.scene.query import Settings
from fm_lab.ui.scene.settings import ChoiceSetting, FlagSetting, NumberListSetting, NumberSetting

USER_SUM = NumberListSetting("retrieval", "s", (1.0, 0.6), 2.2, decimals=1)  # s_U of the example
ITEM = ChoiceSetting("retrieval", "item", "A", tuple("ABCDEF"))
DROP_ITEM_TERM = FlagSetting("retrieval", "drop", False)
USE_COSINE = FlagSetting("retrieval", "cosine", False)
CUTOFF = NumberSetting("retrieval", "cutoff", 20, 1, 50)  # the K of Recall@K
USER_NUMBER = NumberSetting("retrieval", "user", 1, 1, 671)  # counts the evaluated users from 1


def get_scoring_rule(settings: Settings) -> ScoringRule:
    return ScoringRule(settings[DROP_ITEM_TERM], settings[USE_COSINE])
