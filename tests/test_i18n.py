"""Every language has the same message keys, with the same placeholders."""

import re
import tomllib

import pytest

from fm_lab.i18n import LANGUAGES, TEXT_DIRECTORY


def load_messages(language):
    def flatten_entry(key, value):
        if isinstance(value, str):
            yield key, value
        else:
            for name, child in value.items() if isinstance(value, dict) else enumerate(value):
                yield from flatten_entry(f"{key}.{name}", child)

    files = sorted((TEXT_DIRECTORY / language).glob("*.toml"))
    return dict(
        pair for file in files for pair in flatten_entry(file.stem, tomllib.loads(file.read_text("utf-8")))
    )


def find_placeholders(message):
    outside_formulas = re.sub(r"\$[^$]*\$|\\[a-z]+\{\w+\}", "", message)
    return set(re.findall(r"(?<!\{)\{([a-zA-Z_]+)[:!}]", outside_formulas))


@pytest.mark.parametrize("language", sorted(set(LANGUAGES) - {"en"}))
def test_same_keys_and_placeholders_as_english(language):
    english, translated = load_messages("en"), load_messages(language)
    assert translated.keys() == english.keys()
    for key in english:
        for source, target in ((english[key], translated[key]), (translated[key], english[key])):
            assert all("{" + name in target for name in find_placeholders(source)), key


@pytest.mark.parametrize("language", LANGUAGES)
def test_bold_delimiters_are_closed(language):
    """Markdown does not close ** between punctuation and a letter, as in **注意：**这里."""
    for key, message in load_messages(language).items():
        for bold in re.finditer(r"\*\*(.+?)\*\*(.?)", re.sub(r"`[^`]*`", "", message)):
            assert not (bold[1][-1] in "。，：；！？）”" and bold[2].isalnum()), key
