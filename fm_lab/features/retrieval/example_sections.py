"""The sections on the small example: the draggable user vector, the product Zq, and the derivation."""

import math
from functools import cache, lru_cache

import numpy as np
from markupsafe import Markup

from fm_core import Formula
from fm_core.arrays import Vector
from fm_lab.features.retrieval.example import USER_ROW, RetrievalExample, compute_ranks, create_example
from fm_lab.features.retrieval.formulas import DEFINITIONS, SPLIT, SPLIT_SCORE, SPLIT_SYMBOLS
from fm_lab.features.retrieval.scoring import EXACT_RULE, transform_vectors
from fm_lab.features.retrieval.settings import DROP_ITEM_TERM, ITEM, USE_COSINE, USER_SUM, get_scoring_rule
from fm_lab.plotting import colors
from fm_lab.plotting.figure import format_number
from fm_lab.ui.scene.axes import build_centered_axes
from fm_lab.ui.scene.controls import build_choice, build_control_group, build_toggle, get_label
from fm_lab.ui.scene.elements import build_check, build_prose
from fm_lab.ui.scene.gestures import DragAxis, get_drag_attributes
from fm_lab.ui.scene.markup import Html, build_math, to_markup
from fm_lab.ui.scene.query import Settings
from fm_lab.ui.scene.translator import Translator

VIEW_RADIUS, UNIT_LENGTH = 150, 60  # in SVG units
MAX_BAR_SCORE = 5.5

_get_example = lru_cache(maxsize=4)(create_example)


def _format_entry(value: float) -> str:
    return format_number(round(value, 2))


def _format_value(value: float | list[float]) -> str:
    return f"({', '.join(map(_format_entry, value))})" if isinstance(value, list) else _format_entry(value)


def build_mistake_switches(settings: Settings) -> Html:
    return build_control_group(build_toggle(settings, DROP_ITEM_TERM), build_toggle(settings, USE_COSINE))


@cache
def _build_axes() -> Markup:
    axes = build_centered_axes(VIEW_RADIUS, {tick: tick * UNIT_LENGTH for tick in (-2, -1, 1, 2)})
    return to_markup(t'<g class="fm-retrieval-axes">{axes}</g>')


def _build_plane(settings: Settings, example: RetrievalExample, ranks: list[int]) -> Html:
    """Return each item's s_I with its projection onto the direction of s_U, and s_U as a handle."""
    x, y = settings[USER_SUM][0] * UNIT_LENGTH, -settings[USER_SUM][1] * UNIT_LENGTH
    length, angle = math.hypot(x, y), math.atan2(y, x)
    cosine, sine = (x / length, y / length) if length else (0, 0)
    projections, points = f"M{-250 * cosine:.1f} {-250 * sine:.1f}L{250 * cosine:.1f} {250 * sine:.1f}", []
    for name, (_, first, second), rank in zip(
        ITEM.options, example.item_vectors.tolist(), ranks, strict=True
    ):
        item_x, item_y = first * UNIT_LENGTH, -second * UNIT_LENGTH
        distance = item_x * cosine + item_y * sine
        projections += f"M{item_x:.0f} {item_y:.0f}L{distance * cosine:.1f} {distance * sine:.1f}"
        points.append(
            t'<g class="fm-retrieval-item" data-rank="{rank}" '
            t'transform="translate({item_x:.0f} {item_y:.0f})">'
            t'<circle r="11" /><text y="4.5">{name}</text></g>'
        )
    axes = (DragAxis(USER_SUM, index, span=2 * VIEW_RADIUS / UNIT_LENGTH) for index in range(2))
    drag, head = get_drag_attributes(settings, get_label(settings, USER_SUM), *axes), min(11, length)
    arrow = f"M0 0H{length - head:.1f}m0 -3.5l{head:.1f} 3.5l-{head:.1f} 3.5z"
    return t"""
        <figure class="fm-retrieval-plane"><div data-drag-area>
            <svg viewBox="-{VIEW_RADIUS} -{VIEW_RADIUS} {2 * VIEW_RADIUS} {2 * VIEW_RADIUS}">
                {_build_axes()}<path class="fm-retrieval-projections" d="{projections if length else ""}" />
                {points}
                <g class="fm-handle fm-retrieval-user" {drag}><circle cx="{x:.1f}" cy="{y:.1f}" r="19" />
                    <path transform="rotate({math.degrees(angle):.1f})" d="{arrow}" />
                    <text x="{x:.1f}" y="{y + (30 if y < 100 else -22):.1f}">s<tspan dy="4">U</tspan></text>
                </g>
            </svg></div>
            <figcaption>{Translator(settings.language, "retrieval").to_html("example.plane")}</figcaption>
        </figure>"""


def _build_entries(values: Vector) -> Html:
    return (t"<span>{_format_entry(value)}</span>" for value in values.tolist())


def _build_score_bar(score: float, rank: int) -> Html:
    fraction = max(-1, min(1, score / MAX_BAR_SCORE)) / 2
    style = f"left:{0.5 + min(fraction, 0):.1%};width:{abs(fraction):.1%}"
    return (
        t'<span data-rank="{rank}">{_format_entry(score)}</span>'
        t'<span class="fm-retrieval-bar" data-rank="{rank}"><i style="{style}"></i></span>'
        t'<span data-rank="{rank}">#{rank}</span>'
    )


def build_example(settings: Settings) -> Html:
    tr, rule = Translator(settings.language, "retrieval.example"), get_scoring_rule(settings)
    example = _get_example(settings[USER_SUM])
    Z, q = transform_vectors(example.item_vectors, rule), transform_vectors(example.user_vectors, rule)[0]
    scores, full_scores = Z @ q, example.score_full_rows()
    ranks, full_ranks = compute_ranks(scores), compute_ranks(full_scores)
    score_cells = map(_build_score_bar, scores.tolist(), ranks, strict=True)
    full_cells = (
        t"<span>{_format_entry(score)}</span><span>#{full_rank}</span>"
        t"<b data-verdict={'right' if rank == full_rank else 'wrong'}>{'✓' if rank == full_rank else '✗'}</b>"
        for score, rank, full_rank in zip(full_scores.tolist(), ranks, full_ranks, strict=True)
    )
    wrong_count = sum(rank != full_rank for rank, full_rank in zip(ranks, full_ranks, strict=True))
    outcome = "exact" if rule == EXACT_RULE else "reordered" if wrong_count else "unchanged"
    user_term = float(example.fm.score(USER_ROW[None])[0]) - example.fm.w0
    errors = example.fm.w0 + user_term + scores - full_scores
    checked_index = int(np.abs(errors).round(9).argmax())  # without a mistake, the first item
    check = build_check(
        settings,
        build_math(SPLIT_SCORE.latex),
        SPLIT_SCORE.value(w0=example.fm.w0, b_U=user_term, q=q, z=Z[checked_index]),
        tr("check", item=ITEM.options[checked_index]),
        float(full_scores[checked_index]),
    )
    explanation = tr.to_html(outcome, constant=_format_entry(example.fm.w0 + user_term), count=wrong_count)
    return t"""
        {build_prose(tr.to_html("lead"))}
        <div class="fm-columns fm-retrieval" style="--columns: minmax(0, 19rem) minmax(0, 1fr)">
            {_build_plane(settings, example, ranks)}
            <div class="fm-stack">
                <div class="fm-retrieval-product">
                    <small>{tr.to_html(f"items.{rule.name}")}</small>
                    <small>{tr.to_html(f"user.{rule.name}")}</small>
                    <small>{tr.to_html("scores")}</small><small>{tr.to_html("full")}</small>
                    <div data-column="names">{(t"<b>{name}</b>" for name in ITEM.options)}</div>
                    <div data-column="items">{_build_entries(Z.ravel())}</div>
                    <b>×</b>
                    <div data-column="user">{_build_entries(q)}</div>
                    <b>=</b>
                    <div data-column="scores">{score_cells}</div><div data-column="full">{full_cells}</div>
                </div>
                {build_mistake_switches(settings)}
                <p class="fm-retrieval-outcome">{explanation}</p>
                {check}
            </div>
        </div>"""


@cache
def _format_latex(formula: Formula, highlights: tuple[str, ...] = ()) -> str:
    return formula.to_latex(colors=dict.fromkeys(highlights, colors.HIGHLIGHT), symbols=SPLIT_SYMBOLS)


def build_derivation(settings: Settings) -> Html:
    tr, item_index = Translator(settings.language, "retrieval.derivation"), ITEM.options.index(settings[ITEM])
    example = _get_example(settings[USER_SUM])
    variables = example.build_variables(item_index)
    values = [line.formula.value(**variables) for line in SPLIT]

    def build_line(latex: str, value: float | list[float], explanation: Html = None) -> Html:
        return (
            t'<div class="fm-line"><p class="fm-row">{build_math(latex, display=True)}'
            t"<b>= {_format_value(value)}</b></p>{explanation}</div>"
        )

    lines = (
        build_line(
            rf"\hat y = {_format_latex(line.formula, line.highlights)}",
            value,
            t"<small>{tr.to_html(line.key)}</small>",
        )
        for line, value in zip(SPLIT, values, strict=True)
    )
    definitions = (
        build_line(f"{name} = {_format_latex(formula)}", np.asarray(variables[name]).tolist())
        for name, formula in DEFINITIONS.items()
    )
    return t"""
        <div class="fm-columns fm-retrieval-derivation">
            <div class="fm-stack">{lines}</div>
            <div class="fm-stack fm-first-on-phone">
                <p>{tr.to_html("text")}</p>{build_choice(settings, ITEM)}{definitions}
            </div>
        </div>
        {build_check(settings, tr("first"), values[0], tr("last"), values[-1])}"""
