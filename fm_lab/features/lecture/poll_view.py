"""A poll on a student's phone and on the projector. Neither has the votes or the answer before its reveal."""

from functools import lru_cache
from string import ascii_uppercase

from markupsafe import Markup

from fm_lab.classroom.lecture import Poll, count_votes, get_vote
from fm_lab.ui.class_mode.elements import build_form, build_link_figure
from fm_lab.ui.class_mode.request import ClassRequest
from fm_lab.ui.scene.markup import Html

_build_cached_link_figure = lru_cache(maxsize=8)(build_link_figure)


def build_ballot(request: ClassRequest, poll: Poll) -> Html:
    tr, choice = request.get_translator("poll"), get_vote(request.store, request.browser_id, poll)
    if poll.stage == "voting":
        buttons = [
            t'<button class="fm-button fm-poll-option" name="option" value="{index}" '
            t'aria-pressed="{str(index == choice).lower()}">{label}</button>'
            for index, label in enumerate(_build_option_labels(request, poll))
        ]
        status = t'<small role="status">{tr("anonymous" if choice is None else "received")}</small>'
        fields = {"poll": poll.id, "round": poll.round}
        content = build_form(request, "vote", (buttons, status), fields, {"class": "fm-stack"})
    else:
        own_vote = None if choice is None else tr("own_vote", letter=ascii_uppercase[choice])
        content = t"{_build_results(request, poll)}<small>{own_vote}</small>"
    # A new key opens the panel again for a student who has collapsed it.
    return _build_panel(request, poll, content, "fm-ballot", f"{poll.id}-{poll.round}-{poll.stage}")


def build_projection(request: ClassRequest, poll: Poll) -> Html:
    tr = request.get_translator("poll")
    if poll.stage == "voting":
        options = [t'<p class="fm-poll-option">{label}</p>' for label in _build_option_labels(request, poll)]
        vote_count = sum(count_votes(request.store, poll, poll.round))
        content: Html = (
            t'<div class="fm-poll-voting"><div class="fm-stack">{options}'
            t'<p class="fm-vote-count" role="status">{tr("vote_count")} <b>{vote_count}</b></p></div>'
            t"{_build_cached_link_figure(request.create_public_link('poll'))}</div>"
        )
    else:
        content = _build_results(request, poll)
    # The buttons keep their positions, so that a double click cannot reveal the answer.
    enabled_steps = {"voting": ("votes",), "votes": ("again", "answer"), "answer": ()}[poll.stage]
    buttons = [
        t'<button class="fm-button{step in enabled_steps and " fm-primary"}" name="step" value="{step}" '
        t"{ {'disabled': step not in (*enabled_steps, 'close')} }>{tr(f'steps.{step}')}</button>"
        for step in ("votes", "again", "answer", "close")
    ]
    fields = {"poll": poll.id, "round": poll.round}
    form = build_form(request, "advance-poll", buttons, fields, {"class": "fm-row", "data-key": "steps"})
    return _build_panel(request, poll, (content, form), "fm-projection", str(poll.id))


def _build_panel(request: ClassRequest, poll: Poll, content: Html, css_class: str, key: str) -> Html:
    tr = request.get_translator("poll")
    title = tr("title") if poll.round == 1 else tr("title_with_round", round=poll.round)
    return (
        t'<details class="fm-poll {css_class}" data-key="poll-{key}" open><summary>{title}</summary>'
        t'<div class="fm-stack"><p class="fm-poll-question">'
        t"{Markup(poll.questions[request.language].question)}</p>{content}</div></details>"
    )


def _build_option_labels(request: ClassRequest, poll: Poll) -> list[Html]:
    options = poll.questions[request.language].options
    return [
        t"<b>{ascii_uppercase[index]}</b><span>{Markup(text)}</span>" for index, text in enumerate(options)
    ]


def _build_results(request: ClassRequest, poll: Poll) -> Html:
    """Return a bar for each option, in the current round and the one before it."""
    tr, question = request.get_translator("poll"), poll.questions[request.language]
    rounds = range(max(1, poll.round - 1), poll.round + 1)
    counts_by_round = [count_votes(request.store, poll, number) for number in rounds]
    headings = [t"<small>{tr('round', round=number)}</small>" for number in rounds]
    rows: list[Html] = [t"<div><span></span>{headings}</div>"] if len(rounds) > 1 else []
    for index, label in enumerate(_build_option_labels(request, poll)):
        is_correct = poll.stage == "answer" and index in question.correct_indices
        bars = [_build_bar(counts[index], sum(counts)) for counts in counts_by_round]
        rows.append(
            t'<div { {"data-correct": is_correct} }><p class="fm-poll-option">{label}{is_correct and "✓"}</p>'
            t"{bars}</div>"
        )
    explanation = poll.stage == "answer" and t'<p class="fm-callout">{Markup(question.explanation)}</p>'
    return t'<div class="fm-poll-results" style="--rounds: {len(rounds)}">{rows}</div>{explanation}'


def _build_bar(count: int, total: int) -> Html:
    share = count / max(total, 1)
    return t'<span class="fm-poll-bar" style="--share: {share:.1%}"><b>{share:.0%}</b> ({count})</span>'
