"""The `Figure` type, and the formatting of numbers and text in figures.

A figure is a dictionary, {"data": [...], "layout": {"height": ..., ...}}, and may hold NumPy arrays. That is
thirty times cheaper to build than plotly.express. Labels are passed in already translated.
"""

import html
import math
from functools import cache
from typing import Any

Figure = dict[str, Any]

_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def format_number(value: float, digits: int = 4) -> str:
    """Round to `digits` significant digits for display: −2.5, 12346 or 4.2×10⁻¹⁸."""
    text = f"{value + 0.0:.{digits}g}"  # adding 0.0 turns −0 into 0
    if "e" not in text:
        return text.replace("-", "−").replace("inf", "∞")
    is_long_integer = 10**digits <= abs(value) < 1e7
    mantissa, _, exponent = (f"{value:.0f}" if is_long_integer else text).partition("e")
    return mantissa.replace("-", "−") + (exponent and "×10" + str(int(exponent)).translate(_SUPERSCRIPTS))


def format_fixed(value: float, decimals: int, sign: str = "") -> str:
    """Round to `decimals` decimal digits, with no negative zero. `sign="+"` also signs positive values."""
    return f"{value:{sign}z.{decimals}f}".replace("-", "−")


def format_metric(value: float | None) -> str:
    """Format an error or an AUC, with three decimals where those suit its size. None is an undefined one."""
    if value is None:
        return "–"
    return f"{value:.3f}" if 0.1 <= value < 10 else format_number(value)


def format_operand(value: float) -> str:
    """Format `value` to follow an operator: in parentheses if it is negative."""
    return f"({format_number(value)})" if value < 0 else format_number(value)


@cache
def format_subscript(number: int) -> str:
    return str(number).translate(_SUBSCRIPTS)


def escape_figure_text(value: object) -> str:
    """Escape user input for a Plotly label. The result is not safe inside a `hovertemplate`."""
    return html.escape(str(value), quote=False)


def round_up_axis_limit(extent: float) -> float:
    """Return the least of 1, 2, 5, 10, 20… that is at least `extent`, so that small edits keep the axis."""
    if extent <= 0:
        return 1.0
    power = 10.0 ** math.floor(math.log10(extent))
    return next(step * power for step in (1, 2, 5, 10) if step * power >= extent)
