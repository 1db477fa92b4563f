"""The bar at the top of every page: the product's name, the navigation, the language and sharing."""

import os
from itertools import groupby
from urllib.parse import urlencode, urlsplit

import segno

from fm_lab import i18n
from fm_lab.network import SHARED_HOST_VARIABLE
from fm_lab.ui.page_registry import PAGES, PageSpec
from fm_lab.ui.scene.common_settings import LANGUAGE, ONLY, PRESENT, SHARE_URL
from fm_lab.ui.scene.controls import build_checkboxes, build_options, build_toggle
from fm_lab.ui.scene.markup import Html
from fm_lab.ui.scene.query import Settings
from fm_lab.ui.scene.translator import Translator

LOOPBACK_HOSTS = ("localhost", "127.0.0.1")


def build_page_link(
    settings: Settings, page: PageSpec, label: Html = None, css_class: str | None = None, **query: object
) -> Html:
    """Return a link to `page`, within the Streamlit session. `query` overrides the remembered settings."""
    if settings[LANGUAGE]:
        query[LANGUAGE.code] = settings[LANGUAGE]
    attributes = {
        "href": f"./{page.url_path}{'?' if query else ''}{urlencode(query)}",
        "class": css_class,
        "data-page": page.name,
        "aria-current": page is settings.page and "page",
    }
    return t"<a {attributes}>{label or i18n.translate(settings.language, f'common.pages.{page.name}')}</a>"


def build_header(settings: Settings) -> Html:
    tr = Translator(settings.language, "common")
    tabs: list[Html] = []
    menu = []
    for chapter, pages in groupby(PAGES, lambda page: page.chapter):
        links = [build_page_link(settings, page) for page in pages]
        title = tr(f"chapters.{chapter}")
        tabs.append(t'<button popovertarget="fm-menu">{title}</button>')
        tabs.extend(links if chapter == settings.page.chapter else ())
        menu.append(t"<div><b>{title}</b>{links}</div>")
    menu.append(t'<div><a href="#term-all">{i18n.translate(settings.language, "glossary.title")}</a></div>')
    languages = [
        (code, i18n.translate(code, "common.language"), code == settings.language) for code in i18n.LANGUAGES
    ]
    return (
        t'<header class="fm-header">{build_page_link(settings, PAGES[0], "FM Lab", "fm-brand")}'
        t'<nav class="fm-tabs">{tabs}</nav>'
        t'<button class="fm-button fm-menu-button" popovertarget="fm-menu" '
        t'aria-label="{tr("menu")}">☰</button>'
        t'<nav class="fm-menu" id="fm-menu" popover>{menu}</nav>'
        t"{build_options(LANGUAGE.code, tr('settings.lang.label'), 'radio', languages)}"
        t'<button class="fm-button" popovertarget="fm-share">{tr("share.title")}</button></header>'
    )


def create_share_link(page_url: str, query: dict[str, str], shared_host: str | None) -> str:
    """Return the link for students. A loopback host is replaced by `shared_host`, which they can reach."""
    url = urlsplit(page_url)
    if shared_host and url.hostname in LOOPBACK_HOSTS:
        url = url._replace(netloc=url.netloc.replace(url.hostname, shared_host))
    return url._replace(query=urlencode(query)).geturl()


def build_qr_code(link: str, description: str) -> Html:
    source = segno.make(link, error="L", micro=False).svg_data_uri(light="white", omitsize=True)
    return t'<img class="fm-qr-code" src="{source}" alt="{description}">'


def build_share_dialog(settings: Settings) -> Html:
    content = _build_share_content(settings) if settings[SHARE_URL] else None
    return t'<div class="fm-dialog fm-share" id="fm-share" popover>{content}</div>'


def _build_share_content(settings: Settings) -> Html:
    tr = Translator(settings.language, "common.share")
    # Presenter mode is for the projector, not for the students' phones.
    query = {
        code: text for code, text in settings.to_query().items() if code[0] != "_" and code != PRESENT.code
    }
    link = create_share_link(settings[SHARE_URL], query, os.environ.get(SHARED_HOST_VARIABLE))
    labels = {
        code: label
        for code, setting in settings.page.settings.items()
        if setting.group not in ("common", "visit")
        and (
            label := i18n.get_entry(settings.language, setting.text_key.rpartition(".")[0])
            .get(code, {})
            .get("label")
        )
    }
    is_private = urlsplit(link).hostname in LOOPBACK_HOSTS
    return (
        t"<figure>{build_qr_code(link, tr('scan'))}<figcaption>{tr('scan')}</figcaption></figure>"
        t'<div class="fm-stack"><code>{link}</code>'
        t'<button class="fm-button" data-copy="{link}" data-done="{tr("copied")}">{tr("copy")}</button>'
        t"{is_private and t'<small>{tr.to_html("private")}</small>'}"
        t"{build_toggle(settings, PRESENT)}"
        t"{build_checkboxes(settings, ONLY, labels) if labels else None}</div>"
    )
