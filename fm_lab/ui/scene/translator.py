"""Access to the texts under one key prefix, in one language."""

from dataclasses import dataclass
from string.templatelib import Template
from typing import Any

from markupsafe import Markup

from fm_lab import i18n
from fm_lab.ui.scene.markup import convert_markdown, to_markup


@dataclass(frozen=True)
class Translator:
    """Example: `tr = Translator("en", "model")`, then `tr("title")` or `tr.to_html("count", n=4)`."""

    language: str
    prefix: str

    def __call__(self, key: str, /, **values: object) -> str:
        """Return the text as it is written, with `values` in its placeholders."""
        return i18n.translate(self.language, f"{self.prefix}.{key}", **values)

    def to_html(self, key: str, /, **values: object) -> Markup:
        """Return the text as HTML. Markdown is converted before `values` are inserted, so they stay text."""
        return format_markdown(self(key), **values)

    def get_entry(self, key: str) -> Any:
        """Return a whole list or table, such as a figure's labels."""
        return i18n.get_entry(self.language, f"{self.prefix}.{key}")


def format_markdown(source: str, /, **values: object) -> Markup:
    """Convert a Markdown format string to HTML, and fill it. A value that is HTML is inserted as such."""
    html = convert_markdown(source)
    arguments = {
        name: to_markup(value) if isinstance(value, Template) else value for name, value in values.items()
    }
    return html.format(**arguments) if values else html
