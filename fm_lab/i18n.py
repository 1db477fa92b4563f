"""Translations: `text/` has one directory for each language, with the same TOML files and keys in each."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any

TEXT_DIRECTORY = Path(__file__).parent / "text"
LANGUAGES = sorted(path.parent.name for path in TEXT_DIRECTORY.glob("*/common.toml"))


@cache
def _load_text_file(language: str, name: str) -> dict[str, Any]:
    return tomllib.loads((TEXT_DIRECTORY / language / f"{name}.toml").read_text(encoding="utf-8"))


@cache
def get_entry(language: str, key: str) -> Any:
    """Return the string, list or table under a dotted `key`, whose first part names the file."""
    name, *path = key.split(".")
    entry: Any = _load_text_file(language, name)
    for part in path:
        entry = entry[part]
    return entry


def translate(language: str, key: str, /, **values: object) -> str:
    """Return the text under `key`. With `values` it is a `str.format` template, with doubled braces."""
    text: str = get_entry(language, key)
    return text.format(**values) if values else text
