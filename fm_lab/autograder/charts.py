"""Line charts as SVG, which the page and a notebook can show without a plotting library."""

from dataclasses import dataclass
from html import escape

import numpy as np

CHART_WIDTH, CHART_HEIGHT = 420, 200
PLOT_LEFT, PLOT_RIGHT, PLOT_TOP, PLOT_BOTTOM = 58, 402, 10, 158


@dataclass(frozen=True)
class ChartAxis:
    """The first and last of `ticks`, {value: label}, are its limits. Values beyond them are clamped."""

    title: str
    ticks: dict[float, str]
    is_logarithmic: bool = False

    def to_pixel(self, value: float, start: float, end: float) -> float:
        points = np.array([value, min(self.ticks), max(self.ticks)])
        position, *limits = np.log(points) if self.is_logarithmic else points
        return round(float(np.interp(position, limits, [start, end])), 1)


@dataclass(frozen=True)
class ChartSeries:
    """`dashes` is an SVG dash array. A series without one is the subject: thicker, with markers."""

    label: str
    points: dict[int, float]
    color: str
    dashes: str = ""

    @property
    def stroke(self) -> str:
        pattern = f'stroke-dasharray="{self.dashes}"' if self.dashes else ""
        return f'fill="none" stroke="{self.color}" stroke-width="{1.8 if self.dashes else 2.5}" {pattern}'


def _build_label(x: float, y: float, text: str, anchor: str = "middle", transform: str = "") -> str:
    rotation = f' transform="{transform}"' if transform else ""
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}"{rotation}>{escape(text)}</text>'


def build_line_chart(title: str, x_axis: ChartAxis, y_axis: ChartAxis, series: list[ChartSeries]) -> str:
    middle_x, middle_y = (PLOT_LEFT + PLOT_RIGHT) / 2, (PLOT_TOP + PLOT_BOTTOM) / 2
    shapes = [
        _build_label(middle_x, CHART_HEIGHT - 6, x_axis.title),
        _build_label(12, middle_y, y_axis.title, transform=f"rotate(-90 12 {middle_y})"),
    ]
    for value, label in x_axis.ticks.items():
        shapes.append(_build_label(x_axis.to_pixel(value, PLOT_LEFT, PLOT_RIGHT), PLOT_BOTTOM + 18, label))
    for value, label in y_axis.ticks.items():
        y = y_axis.to_pixel(value, PLOT_BOTTOM, PLOT_TOP)
        shapes.append(f'<path d="M{PLOT_LEFT} {y}H{PLOT_RIGHT}" stroke="currentColor" opacity="0.15"/>')
        shapes.append(_build_label(PLOT_LEFT - 6, y + 4, label, "end"))
    legend = []
    for line in series:
        pixels = [
            (x_axis.to_pixel(x, PLOT_LEFT, PLOT_RIGHT), y_axis.to_pixel(y, PLOT_BOTTOM, PLOT_TOP))
            for x, y in line.points.items()
        ]
        coordinates = " ".join(f"{x},{y}" for x, y in pixels)
        shapes.append(f'<polyline points="{coordinates}" {line.stroke}/>')
        if not line.dashes:
            shapes += [f'<circle cx="{x}" cy="{y}" r="2.6" fill="{line.color}"/>' for x, y in pixels]
        swatch = f'<svg width="26" height="8" aria-hidden="true"><path d="M0 4H26" {line.stroke}/></svg>'
        legend.append(f"<div>{swatch} {escape(line.label)}</div>")
    return (
        f'<figure class="fm-lab-chart"><svg viewBox="0 0 {CHART_WIDTH} {CHART_HEIGHT}" '
        f'width="{CHART_WIDTH}" '
        f'font-size="12.5" fill="currentColor" role="img" '
        f'aria-label="{escape(title)}">{"".join(shapes)}</svg>'
        f"<figcaption><b>{escape(title)}</b>{''.join(legend)}</figcaption></figure>"
    )
