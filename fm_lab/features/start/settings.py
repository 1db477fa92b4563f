"""The start page's query parameters."""

from fm_lab.features.start.comparison import MAX_K
from fm_lab.features.start.ratings import CELL_COUNT, MAX_TRAIN_FRACTION, TABLE_SIZE
from fm_lab.ui.scene.settings import NumberSetting

TRAIN_PERCENT = NumberSetting("start", "seen", 50, 10, round(100 * MAX_TRAIN_FRACTION), 5)
K = NumberSetting("start", "k", 2, 1, MAX_K)
NOISE = NumberSetting("start", "noise", 0.2, 0.0, 1.0, 0.1)
SEED = NumberSetting("start", "seed", 0, 0, 999)
SELECTED_CELL = NumberSetting("start", "cell", 0, 0, CELL_COUNT)  # 1-based; 0 selects the default cell
# 1-based. Unless it is 0, each replaces one coordinate of SELECTED_CELL.
SELECTED_USER = NumberSetting("start", "user", 0, 0, TABLE_SIZE, control_code="cell")
SELECTED_ITEM = NumberSetting("start", "item", 0, 0, TABLE_SIZE, control_code="cell")
