"""The proof diagram's HTML. `web/rewrite.css` positions and animates its tiles."""

import math
from functools import cache
from typing import Any

import numpy as np
from markupsafe import Markup

from fm_lab.features.rewrite.proof_layout import COMPONENTS, SQUARE, Box, Placement, ProofLayout, list_tiles
from fm_lab.features.rewrite.proof_terms import ProofTerms
from fm_lab.plotting.figure import format_number, round_up_axis_limit
from fm_lab.ui.scene.gestures import get_highlight_attributes
from fm_lab.ui.scene.markup import Html, format_attributes
from fm_lab.ui.scene.translator import Translator


@cache
def _format_box(box: Box) -> str:
    position = f"--x:{box.x:.4f};--y:{box.y:.4f};--w:{box.width:.4f};--h:{box.height:.4f}"
    return position if box.panel is None else f"{position};--component:{box.panel};--in-panel:1"


def _list_operand_parts(tile: Placement, layout: ProofLayout) -> list[str]:
    """Return the highlight parts of the tiles and the editor's cells that `tile` is computed from."""
    features = range(layout.n)
    match tile.kind, tile.indices:
        case "pair", (i, j):
            return [f"pair-{j}-{i}", f"x-{i}", f"x-{j}", f"v-{i}", f"v-{j}"]
        case "diagonal", (i,):
            return [f"pair-{i}-{i}", f"x-{i}", f"v-{i}"]
        case "product", (f, i, j):
            return [f"column-{f}-{i}", f"row-{f}-{j}", f"x-{i}", f"x-{j}"]
        case "component_diagonal", (f, i):
            return [f"product-{f}-{i}-{i}", f"column-{f}-{i}"]
        case "row" | "column", (f, i):
            return [f"row-{f}-{i}", f"column-{f}-{i}", f"x-{i}", f"v-{i}"]
        case "square", (row, f):
            return [f"sum-{row}-{f}", *(f"column-{f}-{i}" for i in features)]
        case "sum" | "sum_of_squares", (row, f):
            return [part for i in features for part in (f"input-{row}-{i}", f"latent-{i}-{f}")]
        case "result", (row, _):
            return [f"{kind}-{row}-{f}" for kind in ("square", "sum_of_squares") for f in range(layout.k)]
    return []


@cache
def _list_opening_tags(layout: ProofLayout) -> list[str]:
    """Return the part of each tile's tag that does not depend on values. It ends inside `style`."""
    tags = []
    for tile in list_tiles(layout):
        name = "-".join(map(str, (tile.kind, *tile.indices)))
        attributes: dict[str, object] = {"data-key": name, "class": f"fm-proof-{tile.kind}"}
        if tile.is_visible:
            is_diagonal = tile.kind in ("pair", "product") and tile.indices[-1] == tile.indices[-2]
            attributes |= get_highlight_attributes(name, *_list_operand_parts(tile, layout))
            attributes["data-diagonal"] = is_diagonal
        else:
            attributes["inert"] = True
        tags.append(f'<label {format_attributes(attributes)} style="{_format_box(tile.box)}')
    return tags


def _build_tiles(layout: ProofLayout, terms: ProofTerms) -> Markup:
    """Plain strings are several times faster than templates, and these hold only numbers and symbols."""
    color_limit = round_up_axis_limit(float(np.abs(terms.values["pair"]).max()) / 2)
    parts = []
    for tile, opening_tag in zip(list_tiles(layout), _list_opening_tags(layout), strict=True):
        value = terms.values[tile.kind].item(tile.indices)
        text, shade = format_number(value), math.copysign(min(1, abs(value) / color_limit) ** 0.5, value)
        parts.append(f'{opening_tag};--shade:{shade:.2f};--length:{len(text)}">{text}')
        if tile.is_visible:
            # A radio group has one tab stop, and the arrow keys move within it.
            term = f"{terms.describe_tile(tile.kind, tile.indices)} = {format_number(value)}"
            parts.append(f'<input type="radio" name="proof-tile"><span>{term}</span>')
        parts.append("</label>")
    return Markup("".join(parts))


def build_proof_diagram(tr: Translator, line: int, variables: dict[str, Any]) -> Html:
    """Return the diagram of `REWRITE[line]`, for the example in `variables`."""
    layout, terms = ProofLayout(variables["n"], variables["k"], line), ProofTerms(variables)
    labels = (
        t'<div data-label="{label.kind}" style="{_format_box(label.box)}">'
        t"{terms.build_label(tr, line, label.kind, label.indices)}</div>"
        for label in layout.iterate_labels()
    )
    attributes = {
        "data-line": line,
        "data-split": COMPONENTS <= line <= SQUARE,
        "style": f"--k:{layout.k}",
        "role": "group",
        "aria-label": tr("name"),
    }
    return (
        t'<div class="fm-proof" {attributes}><div class="fm-proof-tiles">{_build_tiles(layout, terms)}</div>'
        t'<div class="fm-proof-labels" data-key="labels-{line}">{labels}</div>'
        t'<p class="fm-proof-summary">{tr("summary", value=terms.format_summary(line))}</p></div>'
    )
