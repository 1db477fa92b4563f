"""The identities between the FM and the other models, and the rewrite's failure for FFM."""

import math

from fm_core import FM, pair_term
from fm_lab.features.family import models
from fm_lab.features.family.diagram import build_vector_name
from fm_lab.features.family.example import get_row_and_model
from fm_lab.features.family.low_rank import factorize_weights
from fm_lab.features.family.models import FEATURE_COUNT, FIELDS, evaluate_model
from fm_lab.features.family.settings import MODEL
from fm_lab.plotting.figure import format_number
from fm_lab.ui.scene.controls import get_option_label
from fm_lab.ui.scene.elements import build_check, build_prose
from fm_lab.ui.scene.markup import Html, to_markup
from fm_lab.ui.scene.query import Settings
from fm_lab.ui.scene.translator import Translator

REDUCIBLE_MODELS = ("poly2", "ffm", "nfm", "deepfm")
_POLY2_VECTORS = factorize_weights(models.POLY2_WEIGHTS)


def build_model_check(settings: Settings, name: str, score: float, fm_score: float) -> Html:
    """Return a comparison of the `score` of the model `name` with the FM's."""
    return build_check(settings, get_option_label(settings, MODEL, name), score, "FM", float(fm_score))


def build_reductions(settings: Settings) -> Html:
    """Check each model's own forward pass against `FM.score`."""
    tr, (x, fm) = Translator(settings.language, "family.reductions"), get_row_and_model(settings)
    mf_score = models.MATRIX_FACTORIZATION.value(
        w0=fm.w0, w=fm.w, v=fm.V, u=models.USER_INDEX, t=models.ITEM_INDEX
    )
    fm_score, one_hot_score = fm.score([x, models.create_user_item_row()])
    checks = [
        ("lr", "lr", evaluate_model("lr", x, fm).score, FM(fm.w0, fm.w, 0 * fm.V).score([x])[0]),
        ("mf", "mf", mf_score, one_hot_score),
        (
            "any_matrix",
            "poly2",
            evaluate_model("poly2", x, fm).score,
            FM(fm.w0, fm.w, _POLY2_VECTORS).score([x])[0],
        ),
        *(
            (name, name, evaluate_model(name, x, fm, reduced=True).score, fm_score)
            for name in REDUCIBLE_MODELS
        ),
    ]
    rows = []
    for key, name, value, expected in checks:
        check = build_model_check(settings, name, value, expected)
        rows.append(t"<div><p>{tr.to_html(key)}</p>{check}</div>")
    return t'{build_prose(tr.to_html("text"))}<div class="fm-family-reductions">{rows}</div>'


def _build_vector_table(title: str, is_field_aware: bool) -> Html:
    """Return the vector that feature i (a row) uses with feature j (a column)."""
    indices = range(FEATURE_COUNT)
    rows = []
    for i in indices:
        fields = [FIELDS[j] if is_field_aware else None for j in indices]
        cells = [
            t"<td></td>" if i == j else t'<td data-field="{field or 0}">{build_vector_name(i, field)}</td>'
            for j, field in enumerate(fields)
        ]
        rows.append(t"<tr><th>{i + 1}</th>{cells}</tr>")
    header = (t"<th>{j + 1}</th>" for j in indices)
    return to_markup(t"<table><caption>{title}</caption><tr><td></td>{header}</tr>{rows}</table>")


_VECTOR_TABLES = _build_vector_table("FM", False), _build_vector_table("FFM", True)


def build_rewrite_failure(settings: Settings) -> Html:
    """Apply the rewrite to each field's vectors in turn, and compare it with FFM's interaction term."""
    tr, (x, fm) = Translator(settings.language, "family.rewrite"), get_row_and_model(settings)
    forward_pass = evaluate_model("ffm", x, fm)
    assert forward_pass.vectors is not None
    expected, attempts = forward_pass.terms["interaction"], []
    for field_name, vectors in zip(models.FIELD_NAMES, forward_pass.vectors.swapaxes(0, 1), strict=True):
        value = float(pair_term(x[None], vectors)[0])
        verdict, sign = ("agree", "=") if math.isclose(value, expected, abs_tol=1e-9) else ("differ", "≠")
        comparison = f"{format_number(value, 6)} {sign} {format_number(expected, 6)}"
        attempts.append(
            t'<li data-verdict="{verdict}">{tr(f"attempt.{field_name}")} '
            t'<span class="fm-badge">{comparison}</span></li>'
        )
    return t"""
        <div class="fm-columns">
            <figure>
                <div class="fm-family-vectors">{_VECTOR_TABLES}</div>
                <figcaption>{tr.to_html("caption")}</figcaption>
            </figure>
            <div class="fm-stack">
                {build_prose(tr.to_html("text"))}
                <p>{tr.to_html("attempts", value=format_number(expected, 6))}</p>
                <ul class="fm-family-attempts">{attempts}</ul>
            </div>
        </div>"""
