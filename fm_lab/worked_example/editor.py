"""The worked example's editor: a table of numbers to drag or type. `web/grid.css` styles it."""

from fm_lab.plotting import colors
from fm_lab.plotting.figure import format_subscript
from fm_lab.ui.scene.controls import build_button, build_control_group, build_slider, is_shown
from fm_lab.ui.scene.gestures import DragAxis, get_highlight_attributes, get_number_cell_attributes
from fm_lab.ui.scene.markup import Html
from fm_lab.ui.scene.query import Settings
from fm_lab.ui.scene.translator import Translator
from fm_lab.worked_example.example import get_factor_index, randomize_example
from fm_lab.worked_example.parts import list_pair_parts
from fm_lab.worked_example.settings import BETA, W0, K, N, V, W, X, Y

# A scene that shows the editor includes these in its actions.
EDITOR_ACTIONS = {"randomize": randomize_example}


def _build_cell(settings: Settings, label: str, axis: DragAxis, color: str, *parts: str) -> Html:
    attributes = get_number_cell_attributes(settings, label, axis) | get_highlight_attributes(*parts)
    style = f"--color:{color};--length:{len(str(attributes['value']))}"
    return t'<td><input style="{style}" {attributes}></td>'


def _build_feature_row(settings: Settings, i: int) -> Html:
    """The cells' highlight parts are those of `parts.py`: a number, and the terms that contain it."""
    subscript, pair_parts = format_subscript(i + 1), list_pair_parts(i, settings[N])
    cells = [
        _build_cell(
            settings, f"x{subscript}", DragAxis(X, i), colors.BIAS, f"x-{i}", f"linear-{i}", *pair_parts
        ),
        _build_cell(settings, f"w{subscript}", DragAxis(W, i), colors.LINEAR, f"w-{i}", f"linear-{i}"),
    ]
    for f in range(settings[K]):
        label, axis = f"v{subscript},{format_subscript(f + 1)}", DragAxis(V, get_factor_index(i, f))
        cells.append(_build_cell(settings, label, axis, colors.INTERACTION, f"v-{i}", *pair_parts))
    return t'<tr data-key="{i}"><th><i>i</i> = {i + 1}</th>{cells}</tr>'


def _build_grid(settings: Settings, include_target: bool) -> Html:
    factor_titles = (t"<th><i>v</i><sub><i>i</i>,{f + 1}</sub></th>" for f in range(settings[K]))
    rows = [_build_feature_row(settings, i) for i in range(settings[N])]
    bias_cell = _build_cell(settings, "w₀", DragAxis(W0), colors.BIAS, "bias")
    rows.append(t'<tr data-key="w0"><th><i>w</i><sub>0</sub></th><td></td>{bias_cell}</tr>')
    if include_target:
        target_cell = _build_cell(settings, "y", DragAxis(Y), colors.BIAS, "target")
        rows.append(t'<tr data-key="y"><th><i>y</i></th>{target_cell}</tr>')
    return (
        t'<table class="fm-grid" data-key="grid" style="--column-count:{2 + settings[K]}">'
        t"<tbody><tr><th></th><th><i>x<sub>i</sub></i></th>"
        t"<th><i>w<sub>i</sub></i></th>{factor_titles}</tr>{rows}</tbody></table>"
    )


def build_example_editor(settings: Settings, include_target: bool = False) -> Html:
    """Return the example's controls, for a column about 300 px wide. `include_target` adds y and β."""
    tr = Translator(settings.language, "example")
    table: Html = None
    if is_shown(settings, X):
        defaults = {each: each.default for each in settings.page.settings.values() if each.group == "example"}
        buttons = (
            build_button(tr("randomize"), action="randomize"),
            build_button(tr("reset"), changes=defaults),
        )
        table = (
            _build_grid(settings, include_target),
            t"<small>{tr('hint')}</small>",
            build_control_group(*buttons),
        )
    return build_control_group(
        build_control_group(build_slider(settings, N), build_slider(settings, K)),
        table,
        build_slider(settings, BETA) if include_target else None,
        css_class="fm-stack fm-editor",
    )
