"""The terms of one prediction, and their views: the equation, the waterfall and the substituted sums."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import accumulate, combinations

import numpy as np
from markupsafe import Markup

from fm_core import sigmoid
from fm_core.derivations import MODEL_TERMS, SIGMOID
from fm_lab.plotting import colors
from fm_lab.plotting.figure import format_number, format_operand, format_subscript, round_up_axis_limit
from fm_lab.ui.scene.elements import build_check
from fm_lab.ui.scene.gestures import get_highlight_attributes
from fm_lab.ui.scene.markup import Html, build_math, format_attributes, to_markup
from fm_lab.ui.scene.query import Settings
from fm_lab.ui.scene.translator import Translator
from fm_lab.worked_example.example import get_example
from fm_lab.worked_example.parts import format_pair_part
from fm_lab.worked_example.settings import W0, K, N, V, W, X

TERM_COLORS = {"bias": colors.BIAS, "linear": colors.LINEAR, "pair": colors.INTERACTION}
MIN_AXIS_LIMIT = 5  # the waterfall's axis holds still while the running total is within this
ROUNDING_TOLERANCE = 1e-14  # a sum this small, relative to its terms, is 0


@dataclass(frozen=True)
class ScoreTerm:
    """`kind` is a key of TERM_COLORS. `highlight` is the attributes that link the term's views."""

    kind: str
    label: str
    part: str
    highlight: Markup
    factors: tuple[float, ...]
    value: float


def sum_values(values: Sequence[float]) -> float:
    """Return the sum, or 0 if the values cancel and only rounding error remains."""
    total = sum(values)
    return total if abs(total) > ROUNDING_TOLERANCE * sum(map(abs, values)) else 0.0


@cache
def _describe_term(*features: int) -> tuple[str, str, str, Markup]:
    """Return the kind, label, part and highlight attributes of the term of 0, 1 or 2 features."""
    subscripts = [format_subscript(i + 1) for i in features]
    if not features:
        kind, label, part, weights = "bias", "w₀", "bias", []
    elif len(features) == 1:
        kind, label = "linear", "w{0} x{0}".format(*subscripts)
        part, weights = f"linear-{features[0]}", [f"w-{features[0]}"]
    else:
        kind, label = "pair", "⟨v{0}, v{1}⟩ x{0} x{1}".format(*subscripts)
        part, weights = format_pair_part(*features), [f"v-{i}" for i in features]
    related = f"sum-{kind}", f"angle-{part}", *weights, *(f"x-{i}" for i in features)
    return kind, label, part, format_attributes(get_highlight_attributes(part, *related))


def get_pair_highlight(i: int, j: int) -> Markup:
    return _describe_term(min(i, j), max(i, j))[-1]


def list_score_terms(settings: Settings) -> list[ScoreTerm]:
    """Return every term of ŷ, including those equal to 0, so that no view changes size during a drag."""
    n = settings[N]
    return _compute_terms(settings[W0][0], settings[W][:n], settings[X][:n], settings[V], settings[K])


@lru_cache(maxsize=4)  # several sections of one request need the same terms
def _compute_terms(
    w0: float, w: tuple[float, ...], x: tuple[float, ...], stored_factors: tuple[float, ...], k: int
) -> list[ScoreTerm]:
    terms = [ScoreTerm(*_describe_term(), (w0,), w0)]
    terms += [ScoreTerm(*_describe_term(i), (w[i], x[i]), w[i] * x[i]) for i in range(len(x))]
    for i, j in combinations(range(len(x)), 2):
        weight = compute_inner_product(stored_factors, i, j, k)
        terms.append(ScoreTerm(*_describe_term(i, j), (weight, x[i], x[j]), weight * x[i] * x[j]))
    return terms


def get_latent_vector(stored_factors: Sequence[float], i: int, k: int) -> Sequence[float]:
    """Return vᵢ from the value of the setting V."""
    return stored_factors[i :: N.maximum][:k]


def compute_inner_product(stored_factors: Sequence[float], i: int, j: int, k: int) -> float:
    first, second = (get_latent_vector(stored_factors, index, k) for index in (i, j))
    return sum_values([a * b for a, b in zip(first, second, strict=True)])


def sum_terms(terms: Sequence[ScoreTerm], kind: str | None = None) -> float:
    """Return the sum of the terms of one `kind`, or of all of them."""
    return sum_values([term.value for term in terms if kind in (None, term.kind)])


def build_equation(settings: Settings) -> Html:
    """Return the model equation, with the current value under each of its three parts."""
    tr, terms = Translator(settings.language, "model"), list_score_terms(settings)
    parts: list[Html] = []
    for kind, color in TERM_COLORS.items():
        related = " ".join(term.part for term in terms if term.kind == kind)
        parts.append(
            t"<span>{'+' if parts else '='}</span>"
            t'<div data-part="sum-{kind}" data-related="{related}" tabindex="0" style="--color:{color}">'
            t"{build_math(rf'\displaystyle {MODEL_TERMS[kind].latex}')}"
            t"<small>{tr.to_html(f'parts.{kind}')}</small>"
            t"<b>{format_number(sum_terms(terms, kind))}</b></div>"
        )
    return (
        t'<div class="fm-equation"><div>{build_math(r"\hat y")}<small>{tr("parts.score")}</small>'
        t"<b>{format_number(sum_terms(terms))}</b></div>{parts}</div>"
    )


@lru_cache(maxsize=32)
def _build_sigmoid_curve(axis_limit: float) -> Markup:
    percentages = np.linspace(0, 100, 101)
    heights = 100 * (1 - sigmoid(axis_limit * (percentages / 50 - 1)))
    points = " ".join(f"{x:.0f},{y:.0f}" for x, y in zip(percentages, 10 * heights, strict=True))
    return to_markup(
        t'<svg viewBox="0 0 100 1000" preserveAspectRatio="none"><polyline points="{points}" /></svg>'
    )


def build_waterfall(settings: Settings) -> Html:
    """Return one bar for each term, starting at the sum of those before it, and then ŷ and σ(ŷ)."""
    tr, terms = Translator(settings.language, "model.waterfall"), list_score_terms(settings)
    totals = list(accumulate((term.value for term in terms), initial=0.0))
    limit = round_up_axis_limit(max(MIN_AXIS_LIMIT, *map(abs, totals)))

    def format_bar_style(start: float, value: float) -> str:
        left = 50 + 50 * min(start, start + value) / limit
        return f"left:{left:.1f}%;width:{50 * abs(value) / limit:.1f}%"

    rows = [
        t'<div {term.highlight} style="--color:{TERM_COLORS[term.kind]}"><span>{term.label}</span>'
        t'<div><i data-sign="{(term.value > 0) - (term.value < 0)}" '
        t'style="{format_bar_style(start, term.value)}"></i></div>'
        t"<b>{'+' if term.value > 0 else ''}{format_number(term.value, 3)}</b></div>"
        for term, start in zip(terms, totals, strict=False)
    ]
    score = sum_terms(terms)
    probability = float(sigmoid(score))
    return (
        t'<figure class="fm-waterfall" style="--row-count:{len(rows)}"><h3>{tr("title")}</h3>{rows}'
        t'<div class="fm-waterfall-total"><span>ŷ</span>'
        t'<div><i style="{format_bar_style(0, score)}"></i></div><b>{format_number(score)}</b></div>'
        t'<div class="fm-waterfall-sigmoid"><span>σ(ŷ)</span><div>{_build_sigmoid_curve(limit)}'
        t'<i style="left:{50 + 50 * score / limit:.1f}%;--probability:{probability:.1%}"></i></div>'
        t"<b>{probability:.3f}</b></div>"
        t'<div class="fm-waterfall-axis"><span></span><div><span>{format_number(-limit)}</span>'
        t"<span>0</span><span>{format_number(limit)}</span></div></div>"
        t"<figcaption>{tr.to_html('caption')}</figcaption></figure>"
    )


def build_substitution(settings: Settings) -> Html:
    """Return the equation with the example's values in place of its variables."""
    tr, terms = Translator(settings.language, "model"), list_score_terms(settings)
    lines = []
    for kind in ("linear", "pair"):
        products = [
            t" {'+' if index else '='} <span {term.highlight}>"
            t"{' · '.join(map(format_operand, term.factors))}</span>"
            for index, term in enumerate(term for term in terms if term.kind == kind)
        ]
        lines.append(
            t'<p style="--color:{TERM_COLORS[kind]}"><b>{tr(f"numbers.{kind}")}</b>{products} '
            t"<span>= <b>{format_number(sum_terms(terms, kind))}</b></span></p>"
        )
    score, example = sum_terms(terms), get_example(settings)
    addends = " + ".join(format_operand(sum_terms(terms, kind)) for kind in TERM_COLORS)
    sigmoid_formula = build_math(rf"\sigma(\hat y) = \displaystyle {SIGMOID.latex}")
    library_score = float(example.model.score(example.x[None])[0])
    check = build_check(
        settings, tr("numbers.by_formula"), score, tr.to_html("numbers.by_code"), library_score
    )
    return (
        t'<div class="fm-substitution">{lines}<p><b>ŷ</b> = {addends} = <b>{format_number(score)}</b></p>'
        t"<p>{tr('numbers.sigmoid')} {sigmoid_formula} = "
        t"<b>{format_number(float(sigmoid(score)))}</b></p></div>"
        t"{check}"
    )
