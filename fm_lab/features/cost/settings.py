"""The cost page's query parameters."""

from fm_lab.ui.scene.settings import ChoiceSetting, NumberSetting

N = ChoiceSetting("cost", "n", 512, (4, 8, 16, 32, 64, 128, 256, 512, 1024))
K = ChoiceSetting("cost", "k", 8, (2, 4, 8, 16, 32))
ROW_COUNT = ChoiceSetting("cost", "rows", 64, (32, 48, 64, 96, 128))
ZERO_PERCENT = ChoiceSetting("cost", "zeros", 0, (0, 90, 95, 98, 99))
SEED = NumberSetting("cost", "seed", 0, 0, 999)
DIMENSION = ChoiceSetting(
    "cost", "against", "n", ("n", "k", "nonzeros")
)  # the x axis: a field of ProblemSize
FEATURE_SCALE = ChoiceSetting("cost", "large", 10_000, tuple(10**exponent for exponent in range(9)))

# The sizes and the index of the measurement on screen. "Measure again" sets them; a link has none of them.
TIMED_N = ChoiceSetting("visit", "_timed_n", N.default, N.options)
TIMED_K = ChoiceSetting("visit", "_timed_k", K.default, K.options)
TIMED_ROW_COUNT = ChoiceSetting("visit", "_timed_rows", ROW_COUNT.default, ROW_COUNT.options)
RUN_INDEX = NumberSetting("visit", "_run", 0, 0, 10**9)

# The active value of each one-hot field, in the row whose update is drawn.
FIELDS = (
    NumberSetting("cost", "user", 2, 1, 6),
    NumberSetting("cost", "item", 4, 1, 6),
    NumberSetting("cost", "device", 1, 1, 3),
)
