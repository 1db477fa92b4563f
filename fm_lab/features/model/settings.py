"""The model page's query parameters, apart from the worked example's."""

from fm_lab.ui.scene.settings import ChoiceSetting, NumberSetting

USER = ChoiceSetting("model", "viewer", "b", ("a", "b", "c"))
ITEM = ChoiceSetting("model", "film", "toy", ("toy", "alien", "titanic"))
HOURS = NumberSetting("model", "hours", 1.5, 0.0, 3.0, 0.5)
FEATURE_COUNT = ChoiceSetting(
    "model", "features", 10_000, (10, 30, 100, 300, 1000, 3000, 10_000, 30_000, 100_000)
)
FACTOR_COUNT = ChoiceSetting("model", "factors", 8, (1, 2, 4, 8, 16, 32, 64))

# The two latent factors, counted from 1, that the arrows show. Those within each k come first.
PLANE = ChoiceSetting("model", "plane", "12", ("12", "13", "23", "14", "24", "34"))
# The least half-width of the arrows' axes. A drag sets it, so that they hold still, and Reset clears it.
MIN_EXTENT = ChoiceSetting("example", "_extent", 2.5, (2.5, 5.0, 10.0))
