"""Coordinate axes for an SVG diagram whose origin is at its center."""

from collections.abc import Mapping

from fm_lab.plotting.figure import format_number
from fm_lab.ui.scene.markup import Html


def build_centered_axes(radius: int, tick_offsets: Mapping[float, int], has_y_axis: bool = True) -> Html:
    """Return the grid lines, the axes and the tick labels, for a group that styles them.

    Parameters
    ----------
    radius : half the side of the view box, in SVG units
    tick_offsets : each tick's value, and its offset from the origin in SVG units
    has_y_axis : if False, only the vertical lines are drawn, with their labels at the bottom edge
    """

    def format_lines(offset: int) -> str:
        vertical = f"M{offset} {-radius}v{2 * radius}"
        return f"{vertical}M{-radius} {offset}h{2 * radius}" if has_y_axis else vertical

    ticks = [(format_number(value), offset) for value, offset in tick_offsets.items()]
    label_y = 12 if has_y_axis else radius - 4
    labels = [t'<text x="{offset}" y="{label_y}">{label}</text>' for label, offset in ticks]
    if has_y_axis:
        labels += [t'<text x="-9" y="{4 - offset}">{label}</text>' for label, offset in ticks]
    grid = "".join(map(format_lines, tick_offsets.values()))
    return t'<path d="{grid}" opacity=".45" /><path d="{format_lines(0)}" />{labels}'
