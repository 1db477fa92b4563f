"""Convert typed text to ASCII Python source, with a map back to the original positions."""

import re
import string
import unicodedata
from functools import lru_cache

from .errors import MAX_BRACKET_DEPTH, MAX_LENGTH, FormulaError

# With a Chinese input method on, the ^ key types …… and the [ ] keys type 【 】.
REPLACEMENTS = {
    **dict.fromkeys("−–—‐", "-"),
    **dict.fromkeys("×·⋅∙∗", "*"),
    **{"^": "**", "…": "*", "÷": "/", "【": "[", "】": "]", "「": "[", "」": "]", "。": ".", "、": ","},
    **{"≠": "!=", "≤": "<=", "≥": ">=", "《": "<", "》": ">", "½": "(1/2)"},
    **{"β": "beta", "η": "eta", "θ": "theta", "σ": "sigmoid", "ŷ": "score", "\u0302": "_hat"},
    **dict.fromkeys("\u200b\ufeff", ""),
}
SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹⁻"
ALLOWED_CHARACTERS = frozenset(string.ascii_letters + string.digits + "_ .,+-*/@()[]<>=!:")
NUMBER_THEN_OPERAND = re.compile(
    r"(?>((?<!\w)\d+\.?\d*|\.\d+)([eE][-+]?\d+)?)(?=\w| +(?!for\b|if\b|and\b)\w)"
)


def normalize_source(text: str) -> tuple[str, list[int]]:
    """Return ASCII source, and the position in `text` of each of its characters and of its end."""
    if len(text) > MAX_LENGTH:
        raise FormulaError("too_long", MAX_LENGTH, limit=MAX_LENGTH)
    source = ""
    source_map: list[int] = []
    for position, character in enumerate(text):
        replacement = _normalize_character(character)
        if character in SUPERSCRIPTS and (position == 0 or text[position - 1] not in SUPERSCRIPTS):
            replacement = "**" + replacement
        if not ALLOWED_CHARACTERS.issuperset(replacement):
            display_text = character if character.isprintable() else f"U+{ord(character):04X}"
            raise FormulaError("character", position, text=display_text)
        if source or replacement != " ":
            source += replacement
            source_map += [position] * len(replacement)
    source_map.append(len(text))
    _check_syntax(source, source_map)
    return source, source_map


@lru_cache(maxsize=256)
def _normalize_character(character: str) -> str:
    if character.isspace():
        return " "
    if character in REPLACEMENTS:
        return REPLACEMENTS[character]
    return "".join(REPLACEMENTS.get(c, c) for c in unicodedata.normalize("NFKC", character))


def _check_syntax(source: str, source_map: list[int]) -> None:
    """Raise a specific error for common typos, which `ast.parse` reports only as invalid syntax."""
    if not source:
        raise FormulaError("empty")
    open_brackets: list[int] = []
    for position, character in enumerate(source):
        if character in "([":
            open_brackets.append(position)
            if len(open_brackets) > MAX_BRACKET_DEPTH:
                raise FormulaError("too_deep", source_map[position], limit=MAX_BRACKET_DEPTH)
        elif character in ")]" and (
            not open_brackets or source[open_brackets.pop()] + character not in ("()", "[]")
        ):
            raise FormulaError("bracket", source_map[position], text=character)
    if open_brackets:
        raise FormulaError("bracket", source_map[open_brackets[-1]], text=source[open_brackets[-1]])
    if match := re.search(r"(?<![<>=!])=(?!=)", source):
        raise FormulaError("equals", source_map[match.start()])
    if match := NUMBER_THEN_OPERAND.search(source) or re.search(r"[)\]](?= *(?!for\b|if\b|and\b)\w)", source):
        raise FormulaError("missing_operator", source_map[match.end()], text=match.group())
