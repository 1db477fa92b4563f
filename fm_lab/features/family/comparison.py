"""The models' parameter and multiplication counts, in the diagram and at a million features."""

import math

import numpy as np

from fm_core.arrays import Vector
from fm_lab.features.family.counts import PARAMETER_COUNTS, ModelSize, count_multiplications, count_parameters
from fm_lab.features.family.models import FEATURE_COUNT, FIELD_NAMES, FIELDS, LATENT_DIMENSION, NFM_PERCEPTRON
from fm_lab.features.family.settings import FACTOR_COUNT, FIELD_COUNT, MODEL
from fm_lab.ui.scene.controls import build_control_group, build_slider, get_option_label
from fm_lab.ui.scene.elements import build_prose
from fm_lab.ui.scene.markup import Html, build_math
from fm_lab.ui.scene.query import Settings
from fm_lab.ui.scene.translator import Translator

LARGE_FEATURE_COUNT, LARGE_HIDDEN_UNIT_COUNT = 1_000_000, 200
# For each count, its function and the base-10 logarithm at which its bar is full.
_COUNTS = {"parameters": (count_parameters, 12), "multiplications": (count_multiplications, 6.1)}


def _get_large_size(settings: Settings) -> ModelSize:
    """Each field is one-hot, so a row has as many non-zeros as there are fields."""
    field_count = settings[FIELD_COUNT]
    return ModelSize(
        LARGE_FEATURE_COUNT, field_count, settings[FACTOR_COUNT], LARGE_HIDDEN_UNIT_COUNT, field_count
    )


def build_model_counts(settings: Settings, name: str, x: Vector) -> Html:
    """Return the counts of the model `name` for the diagram's row `x`, and at a million features."""
    tr = Translator(settings.language, "family.scale")
    n = FEATURE_COUNT - FIELDS.count(FIELD_NAMES.index("context")) * (name == "mf")
    small = ModelSize(n, len(FIELD_NAMES), LATENT_DIMENSION, len(NFM_PERCEPTRON.c), int(np.count_nonzero(x)))
    large = _get_large_size(settings)
    note = tr(f"notes.{name}", H=large.H) if name in tr.get_entry("notes") else None
    rows = (
        t"<tr><th>{tr(key)}</th><td>{count(name, small):,}</td><td>{count(name, large):,}</td></tr>"
        for key, (count, _) in _COUNTS.items()
    )
    return t"""
        <table class="fm-family-counts">
            <thead><tr><td></td><th>{tr("here")}</th><th>{tr("million")}</th></tr></thead><tbody>{rows}</tbody>
        </table>
        <small>{tr.to_html("assumptions", F=large.F, k=large.k)} {note}</small>"""


def build_scale(settings: Settings) -> Html:
    tr, size = Translator(settings.language, "family.scale"), _get_large_size(settings)
    rows = []
    for name in MODEL.options:
        formulas = build_math(PARAMETER_COUNTS[name].latex), build_math(tr(f"complexity.{name}"))
        cells = []
        for formula, (count, full_length) in zip(formulas, _COUNTS.values(), strict=True):
            value = count(name, size)
            bar = t'<span style="--length:{math.log10(value) / full_length:.1%}">{value:,}</span>'
            cells.append(t"<td><div>{bar}{formula}</div></td>")
        label = get_option_label(settings, MODEL, name)
        rows.append(t"<tr { ({'data-selected': name == settings[MODEL]}) }><th>{label}</th>{cells}</tr>")
    controls = build_control_group(build_slider(settings, FIELD_COUNT), build_slider(settings, FACTOR_COUNT))
    return t"""
        <div class="fm-columns" style="--columns: 3fr 2fr">
            {build_prose(tr.to_html("text", H=size.H))}{controls}
        </div>
        <table class="fm-family-scale">
            <thead><tr><td></td>{(t"<th>{tr(key)}</th>" for key in _COUNTS)}</tr></thead><tbody>{rows}</tbody>
        </table>
        <small>{tr.to_html("caption")}</small>"""
