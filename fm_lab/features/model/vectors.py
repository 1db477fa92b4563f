"""The latent vectors as arrows that can be dragged, and the matrix of their inner products.

With k = 1 each arrow has a row of its own on a number line. With k > 2 the arrows are projections onto two
of the factors, whose angles do not determine the inner products, so angles and signs are not drawn.
"""

import math
from functools import cache
from itertools import combinations

from markupsafe import Markup

from fm_lab.features.model.settings import MIN_EXTENT, PLANE
from fm_lab.features.model.terms import compute_inner_product, get_latent_vector, get_pair_highlight
from fm_lab.plotting.figure import format_number, format_operand, format_subscript
from fm_lab.ui.scene.axes import build_centered_axes
from fm_lab.ui.scene.controls import build_choice
from fm_lab.ui.scene.gestures import DragAxis, get_drag_attributes, get_highlight_attributes
from fm_lab.ui.scene.markup import Html, format_attributes, to_markup
from fm_lab.ui.scene.query import Settings, serialize_changes
from fm_lab.ui.scene.translator import Translator
from fm_lab.worked_example.example import get_factor_index
from fm_lab.worked_example.parts import format_pair_part, list_pair_parts
from fm_lab.worked_example.settings import SELECTED_FEATURE, K, N, V

# Lengths in SVG units. The origin is at the center, and y grows downward.
AXIS_RADIUS = 130
VIEW_RADIUS = 150
HEAD_LENGTH = 11
LABEL_OFFSET = 19
LABEL_ANGLE = math.radians(50)
ANGLE_RADIUS = 34
SATURATED_INNER_PRODUCT = 5  # the magnitude at which a matrix cell's color saturates

type Position = tuple[float, float]


def _format_vector_name(i: int) -> str:
    return f"v{format_subscript(i + 1)}"


def get_selected_feature(settings: Settings) -> int:
    return min(settings[SELECTED_FEATURE], settings[N]) - 1


@cache
def _get_vector_highlight(i: int, n: int) -> Markup:
    return format_attributes(get_highlight_attributes(f"v-{i}", *list_pair_parts(i, n)))


@cache
def _build_axes(extent: float, factors: tuple[int, ...], axis_title: str) -> Markup:
    """Return the grid lines, ticks and axis titles. `axis_title` has the placeholder `f`."""
    tick_values = (index * extent / 2.5 for index in (-2, -1, 1, 2))
    tick_offsets = {value: round(value * AXIS_RADIUS / extent) for value in tick_values}
    is_plane = len(factors) == 2
    marks = [build_centered_axes(VIEW_RADIUS, tick_offsets, has_y_axis=is_plane)]
    if is_plane:
        x_title, y_title = (axis_title.format(f=f + 1) for f in factors)
        marks += [
            t'<text x="{VIEW_RADIUS - 4}" y="-5" text-anchor="end">{x_title}</text>',
            t'<text x="-5" y="{13 - VIEW_RADIUS}" text-anchor="end">{y_title}</text>',
        ]
    return to_markup(t'<g class="fm-plane-axes" text-anchor="middle">{marks}</g>')


def _build_sign_regions(direction: Position) -> Html:
    """Shade the half-planes whose vectors have a positive and a negative inner product with `direction`."""
    degrees, size = math.degrees(math.atan2(direction[1], direction[0])), 2 * VIEW_RADIUS
    return (
        t'<g class="fm-plane-signs" transform="rotate({degrees:.1f})" opacity="{int(any(direction))}">'
        t'<path d="M0 -{size}h{size}V{size}H0" /><path d="M0 -{size}h-{size}V{size}H0" />'
        t'<path d="M0 -{size}V{size}" /></g>'
    )


def _build_angle(part: str, first: Position, second: Position) -> Html:
    """Return the sector between two arrows. It is visible while their interaction term is pointed at."""
    path = ""
    if any(first) and any(second):
        start, end = (
            "{:.1f} {:.1f}".format(*(ANGLE_RADIUS * value / math.hypot(*tip) for value in tip))
            for tip in (first, second)
        )
        is_clockwise = first[0] * second[1] > first[1] * second[0]
        path = f"M0 0L{start}A{ANGLE_RADIUS} {ANGLE_RADIUS} 0 0 {is_clockwise:d} {end}z"
    return t'<path class="fm-plane-angle" data-part="angle-{part}" d="{path}" />'


def _build_arrow(offset: Position, tail_y: float, name: str, attributes: Html) -> Html:
    """Return an arrow from (0, `tail_y`) to that point plus `offset`, with a handle at its tip."""
    length, angle = math.hypot(*offset), math.atan2(offset[1], offset[0])
    head = min(HEAD_LENGTH, length)
    # A label is beyond the tip, to one side so that a longer parallel arrow does not cross it.
    label_angle = angle - LABEL_ANGLE
    label_x, label_y = (
        max(8 - VIEW_RADIUS, min(VIEW_RADIUS - 8, tip + LABEL_OFFSET * direction))
        for tip, direction in zip(offset, (math.cos(label_angle), math.sin(label_angle)), strict=True)
    )
    shape = f"M0 0H{length - head:.1f}m0 -3.5l{head:.1f} 3.5l-{head:.1f} 3.5z"
    return (
        t'<g class="fm-arrow" transform="translate(0 {tail_y:.0f})" {attributes}>'
        t'<circle cx="{offset[0]:.1f}" cy="{offset[1]:.1f}" r="17" />'
        t'<path transform="rotate({math.degrees(angle):.1f})" d="{shape}" />'
        t'<text x="{label_x:.1f}" y="{label_y + 5:.1f}">{name}</text></g>'
    )


def build_arrows(settings: Settings) -> Html:
    tr, n, k = Translator(settings.language, "model.arrows"), settings[N], settings[K]
    planes = PLANE.options[: math.comb(k, 2)]
    plane = settings[PLANE] if settings[PLANE] in planes else PLANE.default
    factors = tuple(int(digit) - 1 for digit in plane)[:k]
    coordinates = [[settings[V][get_factor_index(i, f)] for f in factors] for i in range(n)]
    largest = max(settings[MIN_EXTENT], *(abs(value) for vector in coordinates for value in vector))
    extent = next(option for option in MIN_EXTENT.options if option >= largest)
    scale, selected = AXIS_RADIUS / extent, get_selected_feature(settings)
    offsets = [(scale * vector[0], -scale * vector[1] if k > 1 else 0.0) for vector in coordinates]

    marks: list[Html] = [_build_sign_regions(offsets[selected]) if k <= 2 else None]
    marks.append(_build_axes(extent, factors, tr("axis")))
    if k == 2:
        pairs = combinations(range(n), 2)
        marks += [_build_angle(format_pair_part(i, j), offsets[i], offsets[j]) for i, j in pairs]
    for i, offset in enumerate(offsets):
        name, span = _format_vector_name(i), 2 * VIEW_RADIUS / scale
        axes = (DragAxis(V, get_factor_index(i, f), span, bounds=(-extent, extent)) for f in factors)
        attributes = get_drag_attributes(settings, tr("label", name=name), *axes) | {
            "data-key": name,
            "data-set": serialize_changes({SELECTED_FEATURE: i + 1, MIN_EXTENT: extent}),
            "data-selected": i == selected,
        }
        tail_y = AXIS_RADIUS * ((2 * i + 1) / n - 1) if k == 1 else 0
        marks.append(_build_arrow(offset, tail_y, name, t"{_get_vector_highlight(i, n)} {attributes}"))

    plane_choice = None
    if k > 2:
        plane_choice = build_choice(settings, PLANE, value=plane, options=planes, format_option=",".join)
    caption_key = {1: "line", 2: "plane"}.get(k, "projection")
    if k <= 2 and not any(offsets[selected]):
        caption_key = "zero"
    return (
        t'<figure class="fm-plane"><h3>{tr("title")}</h3><div data-drag-area>'
        t'<svg viewBox="-{VIEW_RADIUS} -{VIEW_RADIUS} {2 * VIEW_RADIUS} {2 * VIEW_RADIUS}">'
        t"{marks}</svg></div>{plane_choice}<figcaption>"
        t"{tr.to_html(f'captions.{caption_key}', name=_format_vector_name(selected), k=k)}"
        t"</figcaption></figure>"
    )


def _build_matrix_cell(i: int, j: int, value: float, digits: int, is_selected: bool) -> Html:
    if i == j:  # a feature does not interact with itself
        return t"<td></td>"
    intensity = min(1, abs(value) / SATURATED_INNER_PRODUCT) ** 0.5
    style = f"--hue:var(--{'positive' if value > 0 else 'negative'});--intensity:{intensity:.0%}"
    return (
        t'<td {get_pair_highlight(i, j)} style="{style}"{" data-selected" if is_selected else ""}>'
        t"{format_number(value, digits)}</td>"
    )


def build_inner_products(settings: Settings) -> Html:
    """Return VVᵀ without its diagonal, and the calculation of the selected vector's row."""
    tr, n, k = Translator(settings.language, "model.matrix"), settings[N], settings[K]
    selected, names = get_selected_feature(settings), [_format_vector_name(i) for i in range(n)]
    values = {pair: compute_inner_product(settings[V], *pair, k) for pair in combinations(range(n), 2)}
    values |= {(j, i): value for (i, j), value in values.items()}
    headers = [
        to_markup(
            t"<th {_get_vector_highlight(i, n)} "
            t"{ ({'data-set': serialize_changes({SELECTED_FEATURE: i + 1})}) }>{name}</th>"
        )
        for i, name in enumerate(names)
    ]
    rows = []
    for i in range(n):
        cells = [
            _build_matrix_cell(i, j, values.get((i, j), 0), 3 if n < 6 else 2, selected in (i, j))
            for j in range(n)
        ]
        rows.append(t"<tr>{headers[i]}{cells}</tr>")
    lines = []
    operands = [list(map(format_operand, get_latent_vector(settings[V], i, k))) for i in range(n)]
    for j in range(n):
        if j != selected:
            products = [
                t"<span>{'+' if f else '='} {operands[selected][f]}·{operands[j][f]}</span> "
                for f in range(k)
            ]
            lines.append(
                t"<p {get_pair_highlight(selected, j)}>⟨{names[selected]}, {names[j]}⟩ {products}"
                t"<span>= <b>{format_number(values[selected, j])}</b></span></p>"
            )
    return (
        t'<figure class="fm-inner-products" style="--n:{n};--line-count:{math.ceil(k / 2)}">'
        t"<h3>{tr('title')}</h3>"
        t"<table><tbody><tr><th></th>{headers}</tr>{rows}</tbody></table><div>{lines}</div>"
        t"<figcaption>{tr.to_html('caption', name=names[selected])}</figcaption></figure>"
    )
