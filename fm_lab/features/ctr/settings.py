"""The click-through rate page's query parameters."""

from fm_lab.ui.scene.settings import ChoiceSetting

SCENARIO = ChoiceSetting("ctr", "scenario", "sparse", ("sparse", "dense", "additive"))
METRIC = ChoiceSetting("ctr", "metric", "log_loss", ("log_loss", "auc"))
ROW_COUNT = ChoiceSetting("ctr", "rows", 16_000, (250, 1_000, 4_000, 16_000, 64_000))
KEEP_RATE = ChoiceSetting("ctr", "keep", 0.2, (0.01, 0.02, 0.05, 0.2, 0.5, 1.0))
DRIFT = ChoiceSetting("ctr", "drift", 0.5, (0.0, 0.1, 0.5))
BUCKET_COUNT = ChoiceSetting("ctr", "buckets", 256, (16, 64, 256, 1_024, 4_096, 16_384))
