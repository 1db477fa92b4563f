"""The example's query parameters. Arrays are stored at the maximum n and k, so shrinking loses no edit."""

from fm_lab.ui.scene.settings import NumberListSetting, NumberSetting

MAX_ABS_VALUE = 10.0

N = NumberSetting("example", "n", 4, 2, 8)
K = NumberSetting("example", "k", 2, 1, 4)
X = NumberListSetting("example", "x", (1, 2, 0, 1, -1, 0.5, 0, 1), MAX_ABS_VALUE)
W0 = NumberListSetting("example", "w0", (0.5,), MAX_ABS_VALUE, control_code="x")
W = NumberListSetting("example", "w", (1, -1.5, 2, -0.5, 1, 2, -1, 0.5), MAX_ABS_VALUE, control_code="x")
V = NumberListSetting(
    "example",
    "v",
    (  # column-major: entry f · N.maximum + i is v[i, f]
        *(1, 2, -1, 0.5, 0.5, -1, 1, -0.5),
        *(2, -0.5, 1, -0.5, 1, 0.5, -1, 1),
        *(-1, 0.5, 1, 1, -0.5, 1, 0.5, 0.5),
        *(0.5, -1, 0.5, 1, 1, -0.5, 1, -1),
    ),
    MAX_ABS_VALUE,
    control_code="x",
)
Y = NumberListSetting("example", "y", (-1,), MAX_ABS_VALUE, control_code="x")
BETA = NumberSetting("example", "beta", 0.1, 0.0, 1.0, 0.05)
SELECTED_FEATURE = NumberSetting("example", "edited", 2, 1, N.maximum)  # the 1-based i of the selected vᵢ
