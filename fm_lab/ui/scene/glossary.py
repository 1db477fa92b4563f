"""The bilingual glossary. In any text, `[latent vector](#term-latent_vector)` opens that entry in place."""

from fm_lab import i18n
from fm_lab.ui.scene.common_settings import TERM
from fm_lab.ui.scene.markup import Html
from fm_lab.ui.scene.query import Settings
from fm_lab.ui.scene.translator import Translator


def _build_entry(language: str, key: str) -> Html:
    """Return the term's name in `language`, its names in the other languages, and its definition."""
    names = {other: i18n.translate(other, f"glossary.terms.{key}.name") for other in i18n.LANGUAGES}
    translations = (
        t' <span lang="{other}">{name}</span>' for other, name in names.items() if name != names[language]
    )
    definition = Translator(language, "glossary.terms").to_html(f"{key}.definition")
    return t"<div><dt><b>{names[language]}</b>{translations}</dt><dd>{definition}</dd></div>"


def build_glossary(settings: Settings) -> Html:
    tr, term = Translator(settings.language, "glossary"), settings[TERM]
    entries = [_build_entry(settings.language, key) for key in tr.get_entry("terms") if term in (key, "all")]
    content: Html = None
    if term == "all":
        close_button = t'<button class="fm-button" popovertarget="fm-glossary">{tr("close")}</button>'
        content = t'<div class="fm-row"><h3>{tr("title")}</h3>{close_button}</div><dl>{entries}</dl>'
    elif entries:
        content = t'<dl>{entries}</dl><a href="#term-all">{tr("all")}</a>'
    return t'<div class="fm-glossary" id="fm-glossary" data-term="{term}" popover>{content}</div>'
