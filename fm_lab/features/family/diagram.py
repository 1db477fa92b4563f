"""The HTML of the computation diagram. `web/family.css` positions and animates its nodes."""

from functools import cache, lru_cache
from itertools import groupby

import numpy as np

from fm_core import sigmoid
from fm_lab.features.family import layout
from fm_lab.features.family.models import FIELD_NAMES, FIELDS, PAIRS, ForwardPass
from fm_lab.plotting.figure import format_number, format_subscript
from fm_lab.ui.scene.gestures import DragAxis, get_highlight_attributes, get_number_cell_attributes
from fm_lab.ui.scene.markup import Html, to_markup
from fm_lab.ui.scene.query import Settings
from fm_lab.ui.scene.translator import Translator
from fm_lab.worked_example.example import get_factor_index
from fm_lab.worked_example.parts import format_pair_part
from fm_lab.worked_example.settings import W0, V, W, X

MAX_EDGE_VALUE = 6  # edges widen with the magnitude of their value, up to this


def _get_field_symbol(field_index: int) -> str:
    return FIELD_NAMES[field_index][0].upper()


@cache
def build_vector_name(i: int, field_index: int | None = None) -> Html:
    """Return v with the subscript i, and for FFM also the initial of the field that the vector is for."""
    suffix = "" if field_index is None else f",{_get_field_symbol(field_index)}"
    return to_markup(t"v<sub>{i + 1}{suffix}</sub>")


def _build_input(settings: Settings, label: str, axis: DragAxis) -> Html:
    attributes = get_number_cell_attributes(settings, label, axis)
    return t'<input style="--length:{len(str(attributes["value"]))}" {attributes}>'


def _build_constant(value: float) -> Html:
    text = format_number(round(value, 4))
    return t'<output style="--length:{len(text)}">{text}</output>'


def _build_card(settings: Settings, name: str, forward_pass: ForwardPass, i: int) -> Html:
    """Return feature i's value, its weight and its latent vectors, one in each row."""
    subscript = format_subscript(i + 1)
    x_name, w_name = f"x{subscript}", f"w{subscript}"
    x_cell = (
        _build_constant(forward_pass.x[i]) if name == "mf" else _build_input(settings, x_name, DragAxis(X, i))
    )
    w_cell = _build_input(settings, w_name, DragAxis(W, i))
    rows = [
        t'<p data-kind="bias"><i>x<sub>{i + 1}</sub></i>{x_cell}</p>',
        t'<p data-kind="linear"><i>w<sub>{i + 1}</sub></i>{w_cell}</p>',
    ]
    for field_index, vector in enumerate(() if forward_pass.vectors is None else forward_pass.vectors[i]):
        label = build_vector_name(i, field_index if name == "ffm" else None)
        cells = [
            _build_constant(value)
            if field_index
            else _build_input(
                settings, f"v{subscript},{format_subscript(f + 1)}", DragAxis(V, get_factor_index(i, f))
            )
            for f, value in enumerate(vector)
        ]
        partners = (j for j, field in enumerate(FIELDS) if j != i and (name != "ffm" or field == field_index))
        part = get_highlight_attributes(f"v-{i}-{field_index}", *(format_pair_part(i, j) for j in partners))
        rows.append(t'<p data-kind="interaction" {part}><i>{label}</i>{cells}</p>')
    return rows


@cache
def _build_pair_name(name: str, i: int, j: int) -> Html:
    left, right = (FIELDS[j], FIELDS[i]) if name == "ffm" else (None, None)
    weight = t"⟨{build_vector_name(i, left)},{build_vector_name(j, right)}⟩"
    if name == "poly2":
        weight = t"W<sub>{i + 1},{j + 1}</sub>"
    return to_markup(t"<i>{weight}<span>x<sub>{i + 1}</sub>x<sub>{j + 1}</sub></span></i>")


def _build_pair(name: str, forward_pass: ForwardPass, i: int, j: int) -> Html:
    if forward_pass.pair_weights is None:
        return None
    weight, product = forward_pass.pair_weights[i, j], forward_pass.x[i] * forward_pass.x[j]
    return (
        _build_pair_name(name, i, j),
        t"<small>{format_number(weight, 3)} × {format_number(product, 3)}</small>"
        t"<b>{format_number(weight * product)}</b>",
    )


def _build_contents(settings: Settings, name: str, forward_pass: ForwardPass) -> dict[str, Html]:
    """Return the content of each node that the model has, by key."""
    tr, score = Translator(settings.language, "family.diagram"), forward_pass.score
    contents: dict[str, Html] = {
        term: t"<small>{tr(term)}</small><b>{format_number(value)}</b>"
        for term, value in forward_pass.terms.items()
    }
    contents["bias"] = t'<p data-kind="bias"><i>w₀</i>{_build_input(settings, "w₀", DragAxis(W0))}</p>'
    contents["score"] = t"<b>ŷ = {format_number(score)}</b><small>σ(ŷ) = {float(sigmoid(score)):.3f}</small>"
    contents["fm"] = t"<b>FM</b><small>{tr('all_pairs')}</small>"
    for i in range(len(FIELDS)):
        contents[f"feature-{i}"] = _build_card(settings, name, forward_pass, i)
    for pair in PAIRS:
        contents[format_pair_part(*pair)] = _build_pair(name, forward_pass, *pair)
    if forward_pass.mlp_input is not None and forward_pass.hidden_units is not None:
        cells = map(_build_constant, forward_pass.mlp_input)
        contents["input"] = t"<small>{tr(f'{name}_input')}</small><p>{cells}</p>"
        for index, value in enumerate(forward_pass.hidden_units):
            contents[f"hidden-{index}"] = (
                t"<i>h{format_subscript(index + 1)}</i><b>{format_number(value, 3)}</b>"
            )
    return contents


def _get_node_attributes(name: str, x: np.ndarray) -> dict[str, dict[str, object]]:
    """Return the highlighting of each pair, and the marker of each node that a zero in `x` switches off."""
    attributes: dict[str, dict[str, object]] = {
        f"feature-{i}": {"data-zero": not x[i]} for i in range(len(x))
    }
    for i, j in PAIRS:
        left, right = (FIELDS[j], FIELDS[i]) if name == "ffm" else (0, 0)
        pair = format_pair_part(i, j)
        highlight = get_highlight_attributes(pair, f"v-{i}-{left}", f"v-{j}-{right}")
        attributes[pair] = highlight | {"data-zero": not x[i] * x[j]}
    return attributes


@lru_cache(maxsize=1024)  # a drag changes few of the edges
def _build_edge(key: str, edge: layout.Edge) -> Html:
    state = {"data-hidden": not edge.is_visible, "data-zero": not edge.value, "data-part": edge.part}
    style = f"--width:{1 + min(abs(edge.value), MAX_EDGE_VALUE) / 2:.1f}px"
    return to_markup(
        t'<path data-key="{key}" data-kind="{edge.kind}" d="{edge.path}" style="{style}" {state}/>'
    )


def _build_headings(tr: Translator, boxes: dict[str, layout.NodeBox]) -> Html:
    """Return the name of each stage in the margin, and of each field above its features."""
    headings = [
        t'<span class="fm-family-stage" style="--y:{top}">{tr(f"stages.{stage}")}</span>'
        for stage, top in layout.STAGE_TOPS.items()
    ]
    for field_index, indices in groupby(range(len(FIELDS)), FIELDS.__getitem__):
        cards = [boxes[f"feature-{i}"] for i in indices]
        left, width = cards[0].x - cards[0].width / 2, cards[-1].x - cards[0].x + cards[0].width
        attributes = {"style": f"left:{left}%;width:{width}%", "data-hidden": not cards[0].is_visible}
        label = f"{tr(f'fields.{FIELD_NAMES[field_index]}')} ({_get_field_symbol(field_index)})"
        headings.append(t'<span class="fm-family-field" {attributes}>{label}</span>')
    return headings


def build_diagram(settings: Settings, name: str, forward_pass: ForwardPass) -> Html:
    tr, geometry = Translator(settings.language, "family.diagram"), layout.compute_layout(name, forward_pass)
    contents, attributes = (
        _build_contents(settings, name, forward_pass),
        _get_node_attributes(name, forward_pass.x),
    )
    nodes = []
    for key, box in geometry.boxes.items():
        state = attributes.get(key, {}) | {"data-hidden": not box.is_visible, "inert": not box.is_visible}
        style = f"--x:{box.x};--y:{box.y};--width:{box.width};--height:{box.height}"
        nodes.append(
            t'<div data-key="{key}" data-node="{key.partition("-")[0]}" style="{style}" {state}>'
            t"{contents.get(key)}</div>"
        )
    edges = (_build_edge(key, edge) for key, edge in geometry.edges.items())
    return (
        t'<div class="fm-family-diagram" role="group" aria-label="{tr("label")}" '
        t'style="--height:{layout.HEIGHT}">'
        t'<svg viewBox="0 0 100 {layout.HEIGHT}" preserveAspectRatio="none" aria-hidden="true">{edges}</svg>'
        t"{_build_headings(tr, geometry.boxes)}{nodes}</div>"
    )
