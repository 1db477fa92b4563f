"""HTML from template strings and from Markdown. Every interpolated `str` is escaped."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from string.templatelib import Template
from typing import Any

import msgspec
from markdown_it import MarkdownIt
from markupsafe import Markup
from mdit_py_plugins.dollarmath import dollarmath_plugin

type Html = Template | str | Iterable[Html] | None

_JSON_ENCODER = msgspec.json.Encoder(enc_hook=lambda numpy_scalar: numpy_scalar.item())


def to_markup(content: Html) -> Markup:
    """Serialize `content`.

    In a template, a mapping becomes attributes (see `format_attributes`), an iterable is concatenated, and
    None and False are omitted. Example: `t"<p {attributes}>{name}: {value:.2f}</p>"`.
    """
    parts: list[str] = []
    _append_html(content, parts)
    return Markup("".join(parts))


def _escape_text(text: str) -> str:
    """Equal to `markupsafe.escape`, which spends most of its time constructing a `Markup`."""
    text = text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return text.replace('"', "&#34;").replace("'", "&#39;")


def _append_html(content: Any, parts: list[str]) -> None:
    """The cases are in order of frequency, because a change of settings makes about 1,000 calls."""
    if isinstance(content, str):
        parts.append(content if type(content) is Markup else _escape_text(content))
    elif type(content) is Template:
        for item in content:
            if isinstance(item, str):
                parts.append(item)
            else:
                _append_html(format(item.value, item.format_spec) if item.format_spec else item.value, parts)
    elif content is None or content is False:
        pass
    elif isinstance(content, (int, float)):
        parts.append(str(content))
    elif isinstance(content, (dict, Mapping)):
        parts.append(_join_attributes(content))
    else:
        for item in content:
            _append_html(item, parts)


def format_attributes(attributes: Mapping[str, object]) -> Markup:
    """True is a boolean attribute, None and False are omitted, and a dict or a list is written as JSON."""
    return Markup(_join_attributes(attributes))


def _join_attributes(attributes: Mapping[str, object]) -> str:
    parts = []
    for name, value in attributes.items():
        if value is True:
            parts.append(name)
        elif value is not None and value is not False:
            text = _JSON_ENCODER.encode(value).decode() if isinstance(value, (dict, list)) else str(value)
            parts.append(f'{name}="{_escape_text(text)}"')
    return " ".join(parts)


def build_math(latex: str, *, display: bool = False) -> Markup:
    r"""Return a formula, which the browser typesets.

    `display` puts it on its own line at full size; it wraps at operators and scrolls if it still overflows.
    `\htmlData{part=NAME}{…}` makes a term take part in highlighting.
    """
    return Markup(f'<fm-math tex="{_escape_text(latex)}"{" display" if display else ""}></fm-math>')


_MARKDOWN = (
    MarkdownIt("commonmark", {"html": False}).enable("table").use(dollarmath_plugin, double_inline=True)
)
_MARKDOWN.add_render_rule("math_inline", lambda _, tokens, index, *__: build_math(tokens[index].content))
for _rule in "math_block", "math_inline_double":
    _MARKDOWN.add_render_rule(
        _rule, lambda _, tokens, index, *__: build_math(tokens[index].content, display=True)
    )


@lru_cache(maxsize=4096)
def convert_markdown(source: str) -> Markup:
    """Convert the project's own Markdown, with `$…$` formulas. A single line is not wrapped in `<p>`."""
    return Markup(_MARKDOWN.render(source) if "\n" in source.strip() else _MARKDOWN.renderInline(source))
