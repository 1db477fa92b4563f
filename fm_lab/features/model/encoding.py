"""One-hot encoding of a table's row, and matrix factorization as a special case of the FM."""

import numpy as np

from fm_core import FM
from fm_core.arrays import Vector
from fm_core.formula import Formula
from fm_lab.features.model.settings import HOURS, ITEM, USER
from fm_lab.plotting.figure import format_number, format_subscript
from fm_lab.ui.scene.controls import build_choice, build_control_group, build_slider, get_label
from fm_lab.ui.scene.elements import build_check, build_prose
from fm_lab.ui.scene.markup import Html, build_math
from fm_lab.ui.scene.query import Settings
from fm_lab.ui.scene.translator import Translator

MATRIX_FACTORIZATION = Formula("w0 + w[u] + w[t] + dot(v[u], v[t])")


def _get_feature_indices(settings: Settings) -> tuple[int, int]:
    """Return the indices in x of the selected user and item."""
    return USER.options.index(settings[USER]), len(USER.options) + ITEM.options.index(settings[ITEM])


def _encode_row(settings: Settings, hours: float) -> Vector:
    x = np.zeros(len(USER.options) + len(ITEM.options) + 1)
    x[[*_get_feature_indices(settings), -1]] = 1, 1, hours
    return x


def build_encoding(settings: Settings) -> Html:
    tr, x = Translator(settings.language, "model"), _encode_row(settings, settings[HOURS])
    feature_names = {
        get_label(settings, field): list(tr.get_entry(f"settings.{field.code}.options").values())
        for field in (USER, ITEM)
    } | {tr("encoding.numeric"): [tr("encoding.hours")]}
    fields, start = [], 0
    for field_name, names in feature_names.items():
        cells = [
            t"<div><b { ({'data-nonzero': bool(x[i])}) }>{format_number(x[i])}</b>"
            t"<small>x{format_subscript(i + 1)}<br>{name}</small></div>"
            for i, name in enumerate(names, start)
        ]
        fields.append(t'<div style="--size:{len(names)}"><span>{field_name}</span>{cells}</div>')
        start += len(names)
    controls = build_control_group(
        build_choice(settings, USER), build_choice(settings, ITEM), build_slider(settings, HOURS)
    )
    caption = tr.to_html("encoding.caption", nonzero_count=np.count_nonzero(x), n=len(x))
    return t"""
        <div class="fm-columns" style="--columns: 2fr 3fr">
            <div class="fm-stack">{build_prose(tr.to_html("encoding.text"))}{controls}</div>
            <figure><div class="fm-encoded-row">{fields}</div><figcaption>{caption}</figcaption></figure>
        </div>"""


def build_matrix_factorization(settings: Settings) -> Html:
    tr, x = Translator(settings.language, "model.mf"), _encode_row(settings, hours=0)
    user_index, item_index = _get_feature_indices(settings)
    rng = np.random.default_rng(3)
    model = FM(3.5, rng.normal(0, 0.5, len(x)).round(1), rng.normal(size=(len(x), 2)).round(1))
    variables = {"w0": model.w0, "w": model.w, "v": model.V, "u": user_index, "t": item_index}
    latex = rf"\hat y = {MATRIX_FACTORIZATION.latex} = {MATRIX_FACTORIZATION.to_latex(numbers=variables)}"
    fm_score = float(model.score([x])[0])
    return (
        t"<p>{tr.to_html('text', u=user_index + 1, t=item_index + 1)}</p>{build_math(latex, display=True)}"
        t"{build_check(settings, tr('name'), MATRIX_FACTORIZATION.value(**variables), 'FM', fm_score)}"
        t"<p>{tr.to_html('conclusion')}</p>"
    )
