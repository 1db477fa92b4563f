"""The end of a page: "Go deeper", the takeaway and the link to the next page."""

import inspect
from collections.abc import Callable
from functools import cache
from typing import Any

from markupsafe import Markup
from pygments import highlight
from pygments.formatters.html import HtmlFormatter
from pygments.lexers.python import PythonLexer

from fm_lab import i18n
from fm_lab.ui.page_registry import PAGES
from fm_lab.ui.scene.common_settings import OPEN, PRESENT
from fm_lab.ui.scene.controls import build_button
from fm_lab.ui.scene.definition import Topic
from fm_lab.ui.scene.header import build_page_link
from fm_lab.ui.scene.markup import Html, convert_markdown
from fm_lab.ui.scene.query import Changes, Settings
from fm_lab.ui.scene.translator import Translator


def is_topic_open(settings: Settings, name: str) -> bool:
    return name in settings[OPEN] or "all" in settings[OPEN]


def highlight_python(source: str) -> Html:
    return (
        t'<pre class="fm-code">{Markup(highlight(source, PythonLexer(), HtmlFormatter(nowrap=True)))}</pre>'
    )


@cache
def _build_listing(code: Callable[..., Any]) -> Html:
    source = inspect.cleandoc("\n" + inspect.getsource(code))
    return highlight_python(f"# {code.__module__.replace('.', '/')}.py\n{source}")


def _list_topics(settings: Settings) -> list[Topic]:
    """Return the scene's topics, the page's `faq` texts, presenter mode's prose and the source code."""
    page = settings.page
    topics = [topic for topic in page.scene.topics if topic.is_available(settings)]
    for name, entry in i18n.get_entry(settings.language, page.name).get("faq", {}).items():
        answer = t"<div>{convert_markdown(entry['a'])}</div>"
        topics.append(Topic(name, f"{page.name}.faq.{name}.q", lambda _, answer=answer: answer))  # type: ignore[misc]
    if settings[PRESENT]:
        topics.append(Topic("prose", "common.prose"))
    if source := page.scene.get_source(settings):
        topics.append(Topic("source", "common.source", lambda _: map(_build_listing, source)))
    return topics


def build_topics(settings: Settings) -> Html:
    buttons, panels = [], []
    for topic in _list_topics(settings):
        is_open = is_topic_open(settings, topic.name)
        title = convert_markdown(i18n.translate(settings.language, topic.title_key))
        changes: Changes = {OPEN: () if is_open else (topic.name,)}
        attributes = {"aria-expanded": str(is_open).lower(), "data-topic": topic.name}
        buttons.append(build_button(title, changes=changes, style="chip", attributes=attributes))
        if is_open and topic.build:
            panels.append(
                t'<section class="fm-panel fm-stack" data-key="{topic.name}">'
                t"<h3>{title}</h3>{topic.build(settings)}</section>"
            )
    if not buttons:
        return None
    heading = i18n.translate(settings.language, "common.go_deeper")
    return (
        t'<div class="fm-topics fm-stack"><div class="fm-row"><b>{heading}</b>{buttons}</div>{panels}</div>'
    )


def build_takeaway(settings: Settings) -> Html:
    page, tr = settings.page, Translator(settings.language, "common")
    links = [
        build_page_link(
            settings, following, f"{tr('next_page', page=tr(f'pages.{following.name}'))} →", "fm-button"
        )
        for following in PAGES[PAGES.index(page) + 1 :][:1]
    ]
    takeaway = Translator(settings.language, page.name).to_html("takeaway")
    return t'<div class="fm-callout fm-takeaway"><span><b>{tr("takeaway")}</b> {takeaway}</span>{links}</div>'
