"""The computation graph of one row's loss, as SVG: values flow down, and derivatives flow back up."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

from fm_lab.features.gradients.selection import PARAMETER_COLORS, get_parameter, get_row_objective
from fm_lab.features.gradients.settings import PARAMETER_KIND
from fm_lab.plotting import colors
from fm_lab.plotting.figure import format_number
from fm_lab.ui.scene.controls import is_shown
from fm_lab.ui.scene.markup import Html
from fm_lab.ui.scene.query import Settings, serialize_changes
from fm_lab.ui.scene.translator import Translator

NODE_WIDTH, NODE_HEIGHT = 140, 42
COLUMN_CENTERS = {"w0": 72, "w": 220, "v": 368}
PARAMETER_TOP, TERM_TOP, SCORE_TOP, LOSS_TOP = 2, 96, 176, 260


class GraphPoint(NamedTuple):
    x: float
    y: float


@dataclass(frozen=True)
class GraphNode:
    """`position` is the middle of the top edge, and `derivative` is ∂loss/∂node."""

    key: str
    label: str
    position: GraphPoint
    value: float
    derivative: float
    color: str = "currentColor"
    derivative_label: str = ""
    subscript: str = ""


def _build_equation(symbol: str, value: float, subscript: str = "") -> Html:
    """Return the content of an SVG text element, in which `<sub>` is not available."""
    right_side = f" = {format_number(value, 3)}"
    if not subscript:
        return symbol + right_side
    return (
        t'{symbol}<tspan class="fm-graph-subscript" dy="4">{subscript}</tspan>'
        t'<tspan dy="-4">{right_side}</tspan>'
    )


def _build_node(node: GraphNode, attributes: dict[str, object] | None = None) -> Html:
    (x, y), equation = node.position, _build_equation(node.label, node.value, node.subscript)
    return (
        t'<g class="fm-graph-node" data-node="{node.key}" transform="translate({x} {y})" {attributes}>'
        t'<rect x="{-NODE_WIDTH / 2}" width="{NODE_WIDTH}" height="{NODE_HEIGHT}" rx="8" '
        t'style="color:{node.color}"/><text y="17">{equation}</text>'
        t'<text y="35" class="fm-graph-derivative">'
        t"↑ {node.derivative_label}{format_number(node.derivative, 3)}</text></g>"
    )


def _build_arrow(start: GraphPoint, end: GraphPoint, css_class: str, width: float) -> Html:
    length = math.dist(start, end)
    angle = math.degrees(math.atan2(end.y - start.y, end.x - start.x))
    return (
        t'<g class="{css_class}" transform="translate({end.x} {end.y}) rotate({angle:.1f})">'
        t'<path d="M{-length:.1f} 0H-8" stroke-width="{width:.1f}"/>'
        t'<path d="M0 0l-9 {2.5 + width:.1f}V{-2.5 - width:.1f}z" stroke="none"/></g>'
    )


def _build_edge(source: GraphNode, target: GraphNode, is_selected: bool, label: Html = None) -> Html:
    """Return a forward and a backward arrow. The latter widens with the derivative that it carries."""
    (start_x, start_y), (end_x, end_y) = source.position, target.position
    start_y += NODE_HEIGHT
    end_x += (start_x - end_x) * 0.35
    label_x = start_x + (end_x - start_x) / 8 - 14
    width = 1 + 3.5 * math.tanh(abs(source.derivative) / 3)
    forward = GraphPoint(start_x - 8, start_y), GraphPoint(end_x - 8, end_y)
    backward = GraphPoint(end_x + 8, end_y), GraphPoint(start_x + 8, start_y)
    return (
        t'<g opacity="{1 if is_selected else 0.45}">{_build_arrow(*forward, "fm-graph-forward", 1.2)}'
        t"{_build_arrow(*backward, 'fm-graph-backward', width)}</g>"
        t'<text class="fm-graph-label" x="{label_x}" y="{start_y + 30}">{label}</text>'
    )


def build_computation_graph(settings: Settings) -> Html:
    """Return the paths from w₀, wᵢ and vᵢ to the loss. A click on a parameter selects it as θ."""
    tr = Translator(settings.language, "gradients.graph")
    row, selected = get_row_objective(settings), get_parameter(settings)
    g, center = row.loss_derivative, COLUMN_CENTERS["w"]
    linear = float(row.model.w @ row.x)
    interaction = float(row.variables["s"] @ row.variables["s"] - (row.x**2 @ row.model.V**2).sum()) / 2
    loss = GraphNode("loss", tr("loss"), GraphPoint(center, LOSS_TOP), row.loss_value, 1)
    score = GraphNode("score", "ŷ", GraphPoint(center, SCORE_TOP), row.score, g, derivative_label="g = ")
    terms = {
        kind: GraphNode(key, tr(key), GraphPoint(COLUMN_CENTERS[kind], TERM_TOP), value, g, color, "g = ")
        for kind, key, value, color in (
            ("w", "linear", linear, colors.LINEAR),
            ("v", "interaction", interaction, colors.INTERACTION),
        )
    }
    edges = [_build_edge(score, loss, True, f"y = {format_number(row.y)}")]
    edges += [_build_edge(term, score, kind == selected.kind) for kind, term in terms.items()]
    nodes = [_build_node(node) for node in (loss, score, *terms.values())]
    for kind, x in COLUMN_CENTERS.items():
        parameter = replace(selected, kind=kind)
        index = parameter.get_index(row)
        value, local_derivative = float(row.parameters[index]), float(row.score_gradient[index])
        position, color = GraphPoint(x, PARAMETER_TOP), PARAMETER_COLORS[kind]
        letter, subscript = parameter.letter, parameter.subscript
        node = GraphNode(kind, letter, position, value, g * local_derivative, color, subscript=subscript)
        label = _build_equation(f"∂ŷ/∂{letter}", local_derivative, subscript)
        edges.append(_build_edge(node, terms.get(kind, score), kind == selected.kind, label))
        changes = is_shown(settings, PARAMETER_KIND) and serialize_changes({PARAMETER_KIND: kind})
        nodes.append(_build_node(node, {"data-set": changes, "data-selected": kind == selected.kind}))
    return (
        t'<figure class="fm-graph"><svg viewBox="0 0 440 304" role="group" aria-label="{tr("name")}">'
        t"{edges}{nodes}</svg><figcaption>{tr.to_html('caption')}</figcaption></figure>"
    )
