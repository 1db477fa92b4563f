"""SVG marks over a Plotly figure, for `build_chart(overlay=…)`."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from fm_lab.plotting import colors
from fm_lab.ui.scene.markup import Html

type Point = tuple[float, float]
type LabelSide = Literal["left", "right"]


@dataclass(frozen=True)
class PlotArea:
    """The axis ranges of one subplot, and the fraction of the figure's height that it occupies.

    For a logarithmic axis, give the range and the points as base-10 logarithms.
    """

    x_range: tuple[float, float]
    y_range: tuple[float, float]
    y_domain: tuple[float, float] = (0, 1)

    def format_position(self, point: Point) -> tuple[str, str]:
        """Return a point's SVG coordinates within the subplot, as percentages."""
        (x, y), (left, right), (bottom, top) = point, self.x_range, self.y_range
        return f"{100 * (x - left) / (right - left):.2f}%", f"{100 * (top - y) / (top - bottom):.2f}%"

    def build_viewport(self, content: Html, overflow: Literal["hidden", "visible"]) -> Html:
        bottom, top = self.y_domain
        return (
            t'<svg y="{1 - top:.1%}" height="{top - bottom:.1%}" style="overflow:{overflow}">{content}</svg>'
        )

    def build_line(
        self, start: Point, end: Point, color: str = colors.HIGHLIGHT, dashed: bool = False
    ) -> Html:
        """Return a line segment, clipped to the subplot."""
        (x1, y1), (x2, y2) = self.format_position(start), self.format_position(end)
        style = {"stroke": color, "stroke-width": 1 if dashed else 2.5, "stroke-dasharray": dashed and "3 3"}
        return self.build_viewport(t'<line x1="{x1}" y1="{y1}" x2="{x2}" y2="{y2}" {style} />', "hidden")

    def build_point(
        self,
        point: Point,
        label: str = "",
        side: LabelSide = "right",
        drag: Mapping[str, object] | None = None,
        color: str = colors.HIGHLIGHT,
    ) -> Html:
        """Return a labeled dot. With `drag`, from `get_drag_attributes`, it is a handle with a halo."""
        x, y = self.format_position(point)
        offset, anchor = (16, "start") if side == "right" else (-16, "end")
        halo = t'<circle cx="{x}" cy="{y}" r="17" />' if drag else None
        return self.build_viewport(
            t'<g class="{"fm-handle" if drag else "fm-point"}" style="color:{color}" {drag}>{halo}'
            t'<circle cx="{x}" cy="{y}" r="6.5" fill="{color}" stroke="var(--paper)" stroke-width="2" /></g>'
            t'<text x="{x}" y="{y}" dx="{offset}" dy="-10" text-anchor="{anchor}">{label}</text>',
            "visible",
        )


def build_drag_surface(drag: Mapping[str, object]) -> Html:
    """Return a transparent layer on which a click or a drag moves the value. Its axes need an `origin`."""
    if not drag:
        return None
    attributes = {"data-drag": drag["data-drag"]}  # the keyboard uses the handle instead
    return t'<rect class="fm-drag-surface" width="100%" height="100%" fill="transparent" {attributes} />'
